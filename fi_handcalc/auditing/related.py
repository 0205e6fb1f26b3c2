"""Find the features that are so closely related that they may stand in for each other."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from ..libraries import library_of
from ..model.nodes import Array
from ..retraining import Columns, Problem

THRESHOLD = 0.7  # clusters merge while their features' mean association is at least this
MAX_ROWS = 20_000  # enough to know an association to about 0.01
MIN_SHARED_ROWS = 20


def between_features(problem: Problem, rows: Array, features: list[Columns]) -> Array:
    """How closely each pair of features goes together, on a sample of these rows."""
    declared: set[int] = set()
    if library := library_of(problem.estimator):
        declared = library.refit.categorical(problem.estimator, problem.names, problem.fit_options)
    sample = np.random.RandomState(problem.seed).permutation(rows)[:MAX_ROWS]
    of_columns = associations(problem.take(sample), declared)

    # A feature may have several columns. Each looks for its best match in the other feature, and
    # the feature that is matched less well decides.
    best_match = np.array([of_columns[:, list(own)].max(axis=1) for own in features])
    matched = np.array([best_match[:, list(own)].mean(axis=1) for own in features])
    return np.minimum(matched, matched.T)


def associations(X: Any, declared: set[int]) -> Array:
    """How closely each pair of columns goes together, from 0 to 1.

    A column is categorical if it does not hold numbers, or if its position is `declared`.
    """
    frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X).infer_objects()
    frame = frame.set_axis(range(frame.shape[1]), axis=1)
    codes = {
        i: pd.factorize(column, use_na_sentinel=False)[0]
        for i, column in frame.items()
        if i in declared or not pd.api.types.is_numeric_dtype(column)
    }
    numbers = frame.drop(columns=list(codes)).astype(float)
    result = np.zeros((frame.shape[1],) * 2)
    spearman = numbers.corr("spearman", min_periods=MIN_SHARED_ROWS)
    result[np.ix_(numbers.columns, numbers.columns)] = spearman.abs().fillna(0)
    for i, j in combinations(codes, 2):
        result[i, j] = result[j, i] = _cramers_v(codes[i], codes[j])
    for j, ranks in numbers.rank().items():
        for i in codes:
            result[i, j] = result[j, i] = _correlation_ratio(codes[i], ranks.to_numpy())
    np.fill_diagonal(result, 1)
    return result.clip(0, 1)


def cluster(association: Array) -> list[list[int]]:
    """The groups of two or more features, by average linkage, in order of their first one."""
    if len(association) < 2:
        return []
    tree = hierarchy.linkage(squareform(1 - association, checks=False), "average")
    labels = hierarchy.fcluster(tree, 1 - THRESHOLD, "distance")
    members = (np.flatnonzero(labels == label).tolist() for label in pd.unique(labels))
    return [group for group in members if len(group) > 1]


def _cramers_v(a: Array, b: Array) -> float:
    """Cramér's V, less the part that chance gives to columns with many levels."""
    n, per_a, per_b = len(a), np.bincount(a), np.bincount(b)
    cells, counts = np.unique(a * len(per_b) + b, return_counts=True)
    phi2 = (counts**2 / per_a[cells // len(per_b)] / per_b[cells % len(per_b)]).sum() - 1
    free = np.array([len(per_a), len(per_b)]) - 1
    most = (free - free**2 / (n - 1)).min()
    return float(np.sqrt(max(phi2 - free.prod() / (n - 1), 0) / most)) if most > 0 else 0.0


def _correlation_ratio(codes: Array, ranks: Array) -> float:
    """The root of the share of the ranks' variance that the levels explain, less chance."""
    known = ~np.isnan(ranks)
    codes, ranks = pd.factorize(codes[known])[0], ranks[known]
    counts = np.bincount(codes)
    if len(ranks) - len(counts) < MIN_SHARED_ROWS or np.ptp(ranks) == 0:
        return 0.0
    residuals = ranks - (np.bincount(codes, ranks) / counts)[codes]
    within = (residuals**2).sum() / (len(ranks) - len(counts))
    return float(np.sqrt(max(1 - within / ranks.var(ddof=1), 0)))
