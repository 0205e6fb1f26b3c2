"""Permutation importance with scikit-learn's very shuffles, walking only what they change."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import HandCalcError
from ..fast.rewalk import VERSIONS
from ..fast.rewalk_rows import shuffle_rows
from ..fast.threads import in_threads, row_chunks
from ..libraries.loading import load
from ..model.data import per_row, row_weights
from ..model.ensemble import Ensemble
from ..model.nodes import Array
from ..model.table import Table
from ..progress import progress
from .adapter import DataEstimator, MarginEstimator
from .classes import with_classes
from .feature_groups import resolve_groups
from .predict import Walker, predict_margin
from .results import importance_result
from .scorers import Scorer
from .scoring import MarginScorer
from .seeds import random_source

MARGINS_AT_ONCE = 2**25  # 256 MB

Batch = dict[int, tuple[set[int], list[int]]]  # for a group: its columns, and the inputs they move


def permutation_importance(
    model: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    random_state: Any = None,
    sample_weight: Any = None,
    feature_groups: Any = None,
) -> Any:
    """How far the score falls when a feature is shuffled.

    For the same `random_state`, the numbers are those of scikit-learn's function of this name.

    Parameters
    ----------
    model, X
        As for `predict_margin`.
    y
        The true values or labels. A model that stores no classes takes them from sorted `y`,
        if its predictions fit that order.
    scoring
        A scikit-learn scorer's name, the result of ``make_scorer``, or a function
        ``f(estimator, X, y)``. By default, accuracy for a classifier and R² for a regressor.
    feature_groups
        Features to shuffle together, as ``{"twins": ["A", "B"]}`` or ``[["A", "B"], "C"]``.
        The result then has a row for each group.
    n_repeats
        How many times each feature is shuffled.
    random_state
        Seeds the shuffles.
    sample_weight
        A weight for each row, used in the score.

    Returns
    -------
    sklearn.utils.Bunch
        ``importances`` (features, repeats), ``importances_mean`` and ``importances_std``, labelled
        by feature.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> X_new, y_new = datasets.rents(seed=1)
    >>> result = fi.permutation_importance(model, X_new, y_new, random_state=0)
    >>> result.importances_mean.idxmax()
    'area'
    """
    if not isinstance(n_repeats, Integral) or n_repeats < 1:
        raise HandCalcError(f"n_repeats is {n_repeats!r}. Pass a whole number, 1 or more.")
    source, model = model, load(model)
    walker = Walker(model, X)
    y, weight = per_row(y, X, "y"), row_weights(sample_weight, X)
    model = with_classes(walker, y)
    groups = resolve_groups(walker.table.names, feature_groups)
    columns = list(groups.values())
    scorer = Scorer(_default_score(model) if scoring is None else scoring)
    shuffles = _shuffles(len(y), random_state)
    if scorer.reads_only_predictions:
        score = MarginScorer(MarginEstimator(model, y), scorer, weight)
        falls = _falls_by_rewalking(score, walker, columns, shuffles, n_repeats)
    else:
        estimator = source
        if not hasattr(source, "fit") or model.intake.misread_by_library:
            estimator = DataEstimator(model, y, partial(predict_margin, model))
        score_of = partial(scorer, estimator, y=y, sample_weight=weight)
        donors = list(islice(shuffles, n_repeats))
        falls = _falls_by_predicting(score_of, walker.table.X, columns, donors)
    return importance_result(pd.DataFrame(falls, index=list(groups)))


def _default_score(model: Ensemble) -> str:
    if model.response.classifies:
        return "accuracy"
    if not model.response.predicts_y:
        raise HandCalcError(
            f"This model ({model.response.objective}) gives ranks or risks on a scale of its own, "
            "so R² against y would mean nothing. Pass a `scoring` that suits it, such as a "
            "function f(estimator, X, y) that averages sklearn.metrics.ndcg_score over the queries."
        )
    return "r2"


def _falls_by_rewalking(
    score: MarginScorer,
    walker: Walker,
    groups: list[list[int]],
    shuffles: Iterator[Array],
    n_repeats: int,
) -> Array:
    """The fall in score, (groups, repeats), from what each shuffle does to the margins."""
    model, table, n_rows = walker.model, walker.table, len(walker.table)
    values = _exactly_summable(model)
    sums = walker.leaf_sums(values)
    unshuffled = (sums + model.intercept)[None]
    score.with_scikit_learn(unshuffled)  # one call checks that the scorer and y fit the model
    baseline = score(unshuffled)[0]

    def scores_of(change: Array) -> Array:
        change += sums
        change += model.intercept
        return score(change)

    room = max(1, MARGINS_AT_ONCE // sums.size)
    step = min(n_repeats, VERSIONS - 1, room)
    batches = _batches(table, groups, room // step)
    falls = np.zeros((len(groups), n_repeats))  # a group that no tree uses keeps its 0
    total = n_rows * n_repeats * sum(map(len, batches))
    with progress(total, "Shuffled rows", small=total < 10**5) as bar:
        for first in range(0, n_repeats, step):
            donors = list(islice(shuffles, min(step, n_repeats - first)))
            for batch in batches:
                changes = _changes(walker, values, batch, donors, bar)
                # A user's own scorer might not be safe to call from threads.
                scores = list((in_threads if score.quick else map)(scores_of, list(changes)))
                falls[list(batch), first : first + step] = baseline - np.array(scores)
                del changes
    return falls


def _falls_by_predicting(
    score: Callable[[Any], float], X: Any, groups: list[list[int]], donors: list[Array]
) -> Array:
    """The plain way, for a scoring function that has to see the shuffled data itself."""
    baseline = score(X)
    falls = np.zeros((len(groups), len(donors)))
    with progress(falls.size, "Shuffles") as bar:
        for number, columns in enumerate(groups):
            for repeat, donor in enumerate(donors):
                falls[number, repeat] = baseline - score(_shuffled(X, columns, donor))
                bar.update()
    return falls


def _shuffled(X: Any, columns: list[int], donor: Array) -> Any:
    """A copy of `X` in which these columns hold the donors' values."""
    if sparse.issparse(X):
        moved = np.isin(np.arange(X.shape[1]), columns)
        shuffled = (X.multiply(~moved) + X[donor].multiply(moved)).tocsr()
        shuffled.eliminate_zeros()
        return shuffled
    shuffled = X.copy()
    for column in columns:
        if isinstance(X, pd.DataFrame):
            shuffled.isetitem(column, X.iloc[donor, column].set_axis(X.index))
        else:
            shuffled[:, column] = X[donor, column]
    return shuffled


def _shuffles(n_rows: int, random_state: Any) -> Iterator[Array]:
    """For each repeat, the row that each row takes its value from.

    scikit-learn gives every column the same seed, and shuffles the already shuffled column.
    """
    random = np.random.RandomState(random_source(random_state).randint(2**31))
    shuffle, donor = np.arange(n_rows), np.arange(n_rows)
    while True:
        random.shuffle(shuffle)
        donor = donor[shuffle]
        yield donor


def _exactly_summable(model: Ensemble) -> Array:
    """Round the leaves, in the 15th digit of their total, so that no sum of them is rounded.

    Rows in the same leaves then tie exactly, whatever detours led there. AUC depends on ties.
    """
    values = model.leaf_values
    largest = np.maximum.reduceat(np.abs(values).max(axis=1), model.nodes.roots).sum()
    unit = 2 * np.spacing(largest)
    return np.round(values / unit) * unit


def _batches(table: Table, groups: list[list[int]], most: int) -> list[Batch]:
    """Groups that move different inputs can share one walk."""
    moved_by = {column: [place] for column, place in table.place.items()}
    for place, derived in enumerate(table.derived, start=len(table.columns)):
        for column in derived.columns:
            moved_by[column].append(place)
    batches: list[tuple[Batch, set[int]]] = []
    for number, columns in enumerate(groups):
        if moved := {place for column in columns for place in moved_by.get(column, ())}:
            fitting = (b for b in batches if len(b[0]) < most and b[1].isdisjoint(moved))
            if (home := next(fitting, None)) is None:
                batches.append(home := ({}, set()))
            home[0][number] = set(columns), sorted(moved)
            home[1].update(moved)
    return [batch for batch, _ in batches]


def _changes(walker: Walker, values: Array, batch: Batch, donors: list[Array], bar: Any) -> Array:
    """What shuffling each group adds to the margin, (groups, repeats, rows, outputs)."""
    model, table = walker.model, walker.table
    n_columns, n_versions = len(table.columns), 1 + len(donors)
    group_of = np.zeros(len(table.inputs), np.uint32)
    for number, (_, moved) in enumerate(batch.values(), start=1):
        group_of[moved] = number
    result = np.empty((len(batch), len(donors), len(table), model.n_outputs))
    height = max(int(model.nodes.depth.max()), 1)

    def work(rows: slice) -> int:
        n_rows = rows.stop - rows.start
        versions = np.empty((n_versions, n_rows, len(table.inputs)))
        versions[0] = table.take(rows)
        for version, donor in zip(versions[1:], donors, strict=True):
            version[:, :n_columns] = table.take_columns(donor[rows])
        for columns, moved in batch.values() if table.derived else ():
            for place in (place for place in moved if place >= n_columns):
                derived = table.derived[place - n_columns]
                parts = (
                    versions[1:, :, table.place[c]].ravel()
                    if c in columns
                    else np.tile(versions[0, :, table.place[c]], len(donors))
                    for c in derived.columns
                )
                versions[1:, :, place] = derived.compute(*parts).reshape(len(donors), n_rows)
        shuffle_rows(
            walker.rules, walker.bits, values, walker.roots, model.tree_output,
            height, group_of, versions, result, rows.start,
        )  # fmt: skip
        return n_rows

    for done in in_threads(work, row_chunks(len(table), len(table.inputs) * n_versions, 2048)):
        bar.update(done * len(batch) * len(donors))
    return result
