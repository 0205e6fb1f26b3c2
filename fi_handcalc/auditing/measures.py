"""The four rankings, from the models that the folds have already trained."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import inspection

from ..methods.counting import importances
from ..methods.permutation import permutation_importance
from ..methods.retraining import Fold, Problem
from ..methods.shap import shap_values
from ..readers import load

REPEATS = 5


def measure(problem: Problem, model: Any, fold: Fold) -> pd.DataFrame:
    """A row for each feature and a column for each measure. SHAP and shuffling use test rows."""
    ensemble, X, y = load(model), problem.take(fold.test), problem.y[fold.test]
    counted = importances(ensemble)
    gain = "total_gain" if "total_gain" in counted else "prediction_values_change"
    shap = np.abs(np.asarray(shap_values(ensemble, X).values)).mean(axis=0)
    options: dict[str, Any] = {
        "scoring": problem.scoring,
        "n_repeats": REPEATS,
        "random_state": problem.seed,
    }
    if problem.classes is not None and len(np.unique(y)) < len(problem.classes):
        options["scoring"] = problem.scorer  # it knows the classes that these rows lack
    is_function = callable(problem.scoring) and not hasattr(problem.scoring, "_score_func")
    if is_function and not sparse.issparse(X):
        # A plain function may ask anything of the estimator, so it has to be given the real one.
        shuffled = inspection.permutation_importance(model, X, y, **options)
    else:
        shuffled = permutation_importance(ensemble, X, y, **options)
    columns = {
        "split_count": counted["split_count"].to_numpy(dtype=float),
        gain: counted[gain].to_numpy(),
        "shap": shap.reshape(len(shap), -1).sum(axis=1),
        "permutation": np.asarray(shuffled.importances_mean),
    }
    return pd.DataFrame(columns, index=pd.Index(problem.names, name="feature"))


def summarise(by_fold: pd.DataFrame) -> pd.DataFrame:
    """Each measure's mean and standard deviation over the folds, and the rank of that mean."""
    folds = by_fold.groupby("feature", sort=False)
    mean, std = folds.mean(), folds.std()
    columns = {}
    for name in by_fold:
        columns[name] = mean[name]
        columns[f"{name}_std"] = std[name]
        columns[f"{name}_rank"] = mean[name].rank(ascending=False, method="min").astype(int)
    return pd.DataFrame(columns)
