"""Permutation importance: shuffle a column, score again, and see how far the score falls.

See lesson 08. `falls_by_predicting` is the whole method. Where a scorer needs only predictions,
`falls_from_margins` gets the same numbers by asking only the trees that a shuffle concerns.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import HandCalcError
from ..fast.scores import quick_score
from ..fast.shuffling import falls_from_margins
from ..fast.walker import Walker
from ..libraries.loading import load
from ..model.data import per_row, row_weights
from ..model.ensemble import Ensemble
from ..model.nodes import Array
from ..progress import progress
from .adapter import DataEstimator, MarginEstimator
from .classes import with_classes
from .feature_groups import resolve_groups
from .predict import predict_margin
from .results import importance_result
from .scorers import Scorer
from .seeds import random_source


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
    source = model
    model = load(source)
    walker = Walker(model, X)
    y, weight = per_row(y, X, "y"), row_weights(sample_weight, X)
    model = with_classes(walker, y)
    groups = resolve_groups(walker.table.names, feature_groups)
    columns = list(groups.values())
    scorer = Scorer(_default_score(model) if scoring is None else scoring)
    donors = shuffles(len(y), random_state)

    if scorer.reads_only_predictions:
        last_step = MarginEstimator(model, y)
        score = partial(scorer, last_step, y=y, sample_weight=weight)
        quick = quick_score(scorer.name, last_step, weight)
        falls = falls_from_margins(walker, score, quick, columns, donors, n_repeats)
    else:  # a function of the user's own may look at the estimator and at the shuffled data
        estimator = source
        if not hasattr(source, "fit") or model.intake.misread_by_library:
            estimator = DataEstimator(model, y, partial(predict_margin, model))
        score = partial(scorer, estimator, y=y, sample_weight=weight)
        falls = falls_by_predicting(score, walker.table.X, columns, list(islice(donors, n_repeats)))
    return importance_result(pd.DataFrame(falls, index=list(groups)))


def falls_by_predicting(
    score: Callable[[Any], float], X: Any, groups: list[list[int]], donors: list[Array]
) -> Array:
    """The fall in score, (groups, repeats), when each group of columns is shuffled."""
    baseline = score(X)
    falls = np.zeros((len(groups), len(donors)))
    with progress(falls.size, "Shuffles") as bar:
        for group, columns in enumerate(groups):
            for repeat, donor in enumerate(donors):
                falls[group, repeat] = baseline - score(_shuffled(X, columns, donor))
                bar.update()
    return falls


def shuffles(n_rows: int, random_state: Any) -> Iterator[Array]:
    """For each repeat, the row that each row takes its value from: its donor.

    scikit-learn gives every column the same seed, and shuffles the already shuffled column.
    """
    seed = random_source(random_state).randint(2**31)
    random = np.random.RandomState(seed)
    shuffle, donor = np.arange(n_rows), np.arange(n_rows)
    while True:
        random.shuffle(shuffle)
        donor = donor[shuffle]
        yield donor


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
