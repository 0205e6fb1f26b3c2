"""Drop a feature, retrain, and score on the same folds."""

from typing import Any

import pandas as pd
from sklearn.utils import Bunch

from .retraining import NOTHING, Problem, Refits
from .shared import importance_result, resolve_groups


def drop_column_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    cv: Any = 5,
    groups: Any = None,
    feature_groups: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> Bunch:
    """Measure how far the cross-validated score falls when a model is retrained without a feature.

    Parameters
    ----------
    estimator
        A scikit-learn-compatible classifier or regressor. Only its settings are used.
    scoring
        A scorer or its name. By default, negative log loss or negative squared error.
    cv
        A splitter, a list of (train, test) positions, or a number of shuffled folds. These are
        stratified for a classifier, and keep each of `groups` together.
    groups
        A label for each row, for rows that must stay on one side of a split.
    feature_groups
        Features to drop together: a dict from a label to features, or a list of lists.
    n_jobs
        How many fits run at once, each on one thread. By default, what an enclosing
        ``joblib.parallel_config`` says, or else as many as the estimator has threads.
    random_state
        Seeds the folds, and a scikit-learn estimator that has no seed of its own.

    Returns
    -------
    ``importances`` (a row for each feature and a column for each fold), ``importances_mean``
    and ``importances_std``. A positive number means that the model is worse without the feature.

    Examples
    --------
    >>> import fi_handcalc as fi
    >>> from sklearn.linear_model import LinearRegression
    >>> X = pd.DataFrame({"cause": [0, 1, 2, 3, 4, 5], "noise": [1, 0, 0, 1, 1, 0]})
    >>> result = fi.drop_column_importance(LinearRegression(), X, 2 * X.cause, cv=3, random_state=0)
    >>> result.importances_mean.idxmax()
    'cause'
    """
    problem = Problem(estimator, X, y, scoring, groups, random_state)
    units = resolve_groups(problem.names, feature_groups)
    sets = [NOTHING, *map(frozenset, units.values())]
    folds = problem.folds(cv)
    with Refits(problem, n_jobs).running(len(set(sets)) * len(folds), "drop_column") as refits:
        scores = refits.scores(sets, folds)[:, :, 0]
    return importance_result(pd.DataFrame(scores[0] - scores[1:], index=list(units)))
