"""The rankings, from the models that the folds have already trained."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..errors import HandCalcError
from ..libraries import LIBRARIES, library_of
from ..libraries.loading import load
from ..methods.counting import importances
from ..methods.shap import shap_values
from ..model.nodes import Array
from ..retraining import Columns, Fold, Refits


def measure(
    refits: Refits, folds: list[Fold], features: dict[str, Columns], shuffled: Array
) -> pd.DataFrame:
    """A row for each fold and feature, and a column for each measure that the model has."""
    of_trees: list[dict[str, list[float]]] = [{} for _ in folds]
    if library_of(refits.problem.estimator):
        with suppress(HandCalcError):  # trees that cannot be read, such as linear ones
            of_trees = [
                _of_trees(refits.models[fold], refits.problem.take(fold.test), features)
                for fold in folds
            ]
    index = pd.Index(list(features), name="feature")
    tables = {
        number: pd.DataFrame(own | {"permutation": shuffled[number, : len(features)]}, index)
        for number, own in enumerate(of_trees)
    }
    return pd.concat(tables, names=["fold"])


def _of_trees(model: Any, X: Any, features: dict[str, Columns]) -> dict[str, list[float]]:
    """A feature of several columns gets the sum of their counts, gains and SHAP values."""
    ensemble = load(model)
    counted = importances(ensemble)
    gain = LIBRARIES[ensemble.library].main_measure
    shap = np.asarray(shap_values(ensemble, X).values)
    members = [sorted(columns) for columns in features.values()]
    return {
        "split_count": [float(counted["split_count"].iloc[own].sum()) for own in members],
        gain: [counted[gain].iloc[own].sum() for own in members],
        "shap": [abs(shap[:, own].sum(axis=1)).mean(axis=0).sum() for own in members],
    }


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
