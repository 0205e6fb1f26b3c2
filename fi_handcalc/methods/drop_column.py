"""Drop a feature, retrain, and score on the same folds."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from ..model.nodes import Array
from ..retraining import (
    NOTHING,
    Columns,
    Fold,
    Problem,
    Refits,
    SmallFolds,
    fold_score,
    make_folds,
    quietly,
)
from .results import importance_result


@quietly()
def drop_column_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    cv: Any = 5,
    groups: Any = None,
    sample_weight: Any = None,
    feature_groups: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> Bunch:
    """Measure how far the cross-validated score falls when a model is retrained without a feature.

    Parameters
    ----------
    estimator
        A scikit-learn-compatible classifier or regressor, or a Pipeline or search that holds one.
        It is never changed. If it is fitted, its copies take the number of rounds at which it
        stopped, and the categorical columns that its `fit` was given.
    X, y
        The features (pandas, polars, an array or a sparse matrix) and the target.
    scoring
        A scorer or its name. By default, negative log loss or negative squared error. Log loss
        counts each row as the estimator's class weights do.
    cv
        A splitter, a list of (train, test) positions, or a number of folds. These keep each of
        `groups` together; or else follow time, if X has a time index; or else are shuffled.
    groups
        A label for each row, for rows that must stay on one side of a split.
    sample_weight
        A weight for each row, used both to fit and to score.
    feature_groups
        Features to drop together: a dict from a label to features, or a list of lists.
    n_jobs
        How many fits run at once, each on one thread. By default, what an enclosing
        ``joblib.parallel_config`` says, or else as many as the estimator has threads.
    random_state
        Seeds the folds, and a scikit-learn estimator that has no seed of its own.

    Returns
    -------
    sklearn.utils.Bunch
        ``importances`` (a row for each feature and a column for each fold), ``importances_mean``
        and ``importances_std``. A positive number means that the model is worse without it.

    Examples
    --------
    >>> import pandas as pd
    >>> import fi_handcalc as fi
    >>> from sklearn.linear_model import LinearRegression
    >>> X = pd.DataFrame({"cause": [0, 1, 2, 3, 4, 5], "noise": [1, 0, 0, 1, 1, 0]})
    >>> result = fi.drop_column_importance(LinearRegression(), X, 2 * X.cause, cv=3, random_state=0)
    >>> result.importances_mean.idxmax()
    'cause'
    """
    problem = Problem(
        estimator,
        X,
        y,
        scoring=scoring,
        groups=groups,
        sample_weight=sample_weight,
        random_state=random_state,
    )
    features = problem.features(feature_groups)
    sets = [NOTHING, *features.values()]
    folds = make_folds(problem, cv)
    with Refits(problem, n_jobs).running(len(set(sets)) * len(folds), "drop_column") as refits:
        whole = refits.fit_on_all_rows(folds[-1])
        folds, _ = SmallFolds(refits, whole, sets[1:]).mended(folds)
        costs = costs_of_dropping(refits, sets[1:], folds)
    return importance_result(pd.DataFrame(costs, index=list(features)))


def costs_of_dropping(refits: Refits, features: list[Columns], folds: list[Fold]) -> Array:
    """Each fold's score with every feature, less its score without one: (features, folds)."""
    scores = np.array(refits.each(fold_score, [NOTHING, *features], folds))
    return scores[0] - scores[1:]
