from itertools import permutations
from math import factorial

import lightgbm
import numpy as np
import pytest
from models import assert_close, data, every_library, fitted

import fi_handcalc as fi


def expected_margin(model, x, known):
    """Follow the row at splits on known features; elsewhere average by training weight."""
    nodes = model.nodes
    weight = nodes.cover if nodes.rows is None else nodes.rows

    def value(node):
        left, right, feature = nodes.left[node], nodes.right[node], nodes.input[node]
        if left < 0:
            return nodes.value[node, 0]
        if feature in known:
            missing = np.isnan(x[feature])
            goes_left = nodes.missing_left[node] if missing else x[feature] <= nodes.cut[node]
            return value(left if goes_left else right)
        both = weight[left] + weight[right]
        return (weight[left] * value(left) + weight[right] * value(right)) / both if both else 0

    return model.intercept[0] + sum(value(root) for root in nodes.roots)


@every_library
def test_equal_to_shapley_values_over_all_orders(library):
    deep = {"lightgbm": {"num_leaves": 20}}.get(library, {"max_depth": 5})
    deep = {"depth": 5} if library == "catboost" else deep
    source, X, _ = fitted(library, "binary", gaps=True, **deep)
    model, rows = fi.load(source), X.to_numpy(np.float32)[:4]
    result = fi.shap_values(model, rows)
    for x, values, base in zip(rows.astype(float), result.values, result.base_values, strict=True):
        brute = np.zeros(4)
        for order in permutations(range(4)):
            brute[list(order)] += np.diff([expected_margin(model, x, order[:i]) for i in range(5)])
        assert_close(values, brute / factorial(4), 1e-6)
        assert base == pytest.approx(expected_margin(model, x, ()), abs=1e-6)


def test_stable_sixty_levels_deep():
    """Against exact fractions, since the libraries' own sums lose digits at this depth."""
    from fractions import Fraction

    X, y = np.eye(64), 1.3 ** np.arange(64)
    params = {"num_leaves": 64, "min_data_in_leaf": 1, "min_data_in_bin": 1, "verbose": -1}
    model = fi.load(lightgbm.train(params, lightgbm.Dataset(X, y), 1))
    nodes, x = model.nodes, X[5]
    assert nodes.depth.max() >= 60
    exact = [Fraction(0)] * 64
    for leaf in np.flatnonzero(nodes.is_leaf):
        path, node = [], leaf
        while (up := nodes.parent[node]) >= 0:
            follows = (x[nodes.input[up]] <= nodes.cut[up]) == (nodes.left[up] == node)
            path.append((nodes.input[up], int(follows), int(nodes.rows[node]), int(nodes.rows[up])))
            node = up
        for feature, o, rows, total in path:
            by_size, scale = [1], total  # whole-number weights of the coalitions of each size
            for other, o2, rows2, total2 in path:
                if other != feature:
                    pairs = zip([*by_size, 0], [0, *by_size], strict=True)
                    by_size, scale = [a * rows2 + b * o2 * total2 for a, b in pairs], scale * total2
            d = len(path)
            orders = sum(w * factorial(s) * factorial(d - 1 - s) for s, w in enumerate(by_size))
            share = Fraction((o * total - rows) * orders, scale * factorial(d))
            exact[feature] += Fraction(nodes.value[leaf, 0]) * share
    assert_close(fi.shap_values(model, [x]).values[0], [float(v) for v in exact], 1e-11)


@every_library
def test_many_rows_give_what_few_do(library):
    model = fi.load(fitted(library, "multiclass", categories=True)[0])
    X = data(categories=True)[0]
    many = X.iloc[np.tile(np.arange(len(X)), 120)]
    result = fi.shap_values(model, many)
    assert result.values.shape == (len(many), 7, 3) and result.base_values.shape == (len(many), 3)
    assert_close(result.values[-len(X) :], fi.shap_values(model, X).values, 1e-12)


def test_shap_can_plot_the_result():
    shap = pytest.importorskip("shap")
    model, X, _ = fitted("lightgbm")
    ours, theirs = fi.shap_values(model, X).to_explanation(), shap.TreeExplainer(model)(X)
    assert ours.feature_names == theirs.feature_names
    for part in ("values", "base_values", "data"):
        assert_close(getattr(ours[3], part), getattr(theirs[3], part), 1e-10)
