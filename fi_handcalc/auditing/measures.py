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
from ..retraining import Fold, Refits
from .features import Features
from .shuffles import Reliance


def measure(
    refits: Refits, folds: list[Fold], features: Features, shuffle: Reliance
) -> pd.DataFrame:
    """A row for each fold and feature, and a column for each measure that the model has."""
    index = pd.Index(features.names, name="feature")
    tables = {}
    for number, of_trees in enumerate(_of_each_fold(refits, folds, features)):
        permutation = shuffle.by_fold[number, : len(features)]  # without the clusters
        tables[number] = pd.DataFrame(of_trees | {"permutation": permutation}, index)
    return pd.concat(tables, names=["fold"])


def _of_each_fold(
    refits: Refits, folds: list[Fold], features: Features
) -> list[dict[str, list[float]]]:
    """The measures that are read from the trees: for every fold, or else for none."""
    problem = refits.problem
    if library_of(problem.estimator):
        with suppress(HandCalcError):  # trees that cannot be read, such as linear ones
            return [
                _of_trees(refits.models[fold], problem.take(fold.test), features) for fold in folds
            ]
    return [{} for _ in folds]


def _of_trees(model: Any, X: Any, features: Features) -> dict[str, list[float]]:
    """A feature of several columns gets the sum of their counts, gains and SHAP values."""
    ensemble = load(model)
    counted = importances(ensemble)
    gain = LIBRARIES[ensemble.library].main_measure
    shap = np.asarray(shap_values(ensemble, X).values)  # (rows, columns), and maybe outputs

    measures: dict[str, list[float]] = {"split_count": [], gain: [], "shap": []}
    for columns in features.columns:
        positions = sorted(columns)
        measures["split_count"].append(float(counted["split_count"].iloc[positions].sum()))
        measures[gain].append(counted[gain].iloc[positions].sum())
        shap_of_feature = shap[:, positions].sum(axis=1)
        mean_size = abs(shap_of_feature).mean(axis=0)  # for each output
        measures["shap"].append(mean_size.sum())
    return measures


def summarise(by_fold: pd.DataFrame) -> pd.DataFrame:
    """Each measure's mean and standard deviation over the folds, and the rank of that mean."""
    by_feature = by_fold.groupby("feature", sort=False)
    mean, std = by_feature.mean(), by_feature.std()
    columns = {}
    for name in by_fold:
        columns[name] = mean[name]
        columns[f"{name}_std"] = std[name]
        columns[f"{name}_rank"] = mean[name].rank(ascending=False, method="min").astype(int)
    return pd.DataFrame(columns)
