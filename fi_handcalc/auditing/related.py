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
    best_match = np.zeros((len(features), len(of_columns)))  # in each feature, for each column
    for feature, columns in enumerate(features):
        best_match[feature] = of_columns[:, list(columns)].max(axis=1)
    matched = np.zeros((len(features), len(features)))  # each feature, by each other one
    for feature, columns in enumerate(features):
        matched[feature] = best_match[:, list(columns)].mean(axis=1)
    return np.minimum(matched, matched.T)


def associations(X: Any, declared: set[int]) -> Array:
    """How closely each pair of columns goes together, from 0 to 1.

    A column is categorical if it does not hold numbers, or if its position is `declared`.
    """
    frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X).infer_objects()
    n_columns = frame.shape[1]
    frame = frame.set_axis(range(n_columns), axis=1)
    codes = {}  # of each categorical column. A gap is a level like any other.
    for position, column in frame.items():
        if position in declared or not pd.api.types.is_numeric_dtype(column):
            codes[position], _ = pd.factorize(column, use_na_sentinel=False)
    numeric = frame.drop(columns=list(codes)).astype(float)

    result = np.zeros((n_columns, n_columns))
    # Two numeric columns
    spearman = numeric.corr("spearman", min_periods=MIN_SHARED_ROWS)
    result[np.ix_(numeric.columns, numeric.columns)] = spearman.abs().fillna(0)
    # Two categorical columns
    for i, j in combinations(codes, 2):
        result[i, j] = result[j, i] = _cramers_v(codes[i], codes[j])
    # One of each
    for j, ranks in numeric.rank().items():
        for i in codes:
            result[i, j] = result[j, i] = _correlation_ratio(codes[i], ranks.to_numpy())
    np.fill_diagonal(result, 1)
    return result.clip(0, 1)


def find_clusters(association: Array) -> list[list[int]]:
    """The clusters of two or more features, by average linkage, in order of their first one."""
    if len(association) < 2:
        return []
    distances = squareform(1 - association, checks=False)  # each pair once, as scipy wants them
    tree = hierarchy.linkage(distances, "average")
    cluster_of = hierarchy.fcluster(tree, 1 - THRESHOLD, "distance")
    clusters = []
    for number in pd.unique(cluster_of):
        members = np.flatnonzero(cluster_of == number).tolist()
        if len(members) > 1:
            clusters.append(members)
    return clusters


def mean_within(cluster: list[int], association: Array) -> float:
    """The mean association of a cluster's pairs of features."""
    return float(np.mean([association[pair] for pair in combinations(cluster, 2)]))


def _cramers_v(a: Array, b: Array) -> float:
    """Cramér's V of two columns of codes, less the part that chance gives to many levels."""
    n_rows = len(a)
    rows_per_a, rows_per_b = np.bincount(a), np.bincount(b)
    # Count the pairs of levels that occur. A full table of all the pairs could be huge.
    pairs, rows_per_pair = np.unique(a * len(rows_per_b) + b, return_counts=True)
    a_of_pair, b_of_pair = np.divmod(pairs, len(rows_per_b))
    # φ² is the chi-squared statistic divided by the number of rows.
    phi2 = (rows_per_pair**2 / rows_per_a[a_of_pair] / rows_per_b[b_of_pair]).sum() - 1

    free_a, free_b = len(rows_per_a) - 1, len(rows_per_b) - 1
    by_chance = free_a * free_b / (n_rows - 1)
    largest_possible = min(free_a - free_a**2 / (n_rows - 1), free_b - free_b**2 / (n_rows - 1))
    if largest_possible <= 0:  # a column has one level, or a level for each row
        return 0.0
    return float(np.sqrt(max(phi2 - by_chance, 0) / largest_possible))


def _correlation_ratio(codes: Array, ranks: Array) -> float:
    """The root of the share of the ranks' variance that the levels explain, less chance."""
    known = ~np.isnan(ranks)
    ranks = ranks[known]
    codes, _ = pd.factorize(codes[known])  # anew, so that every level has a row
    rows_per_level = np.bincount(codes)
    freedom = len(ranks) - len(rows_per_level)
    if freedom < MIN_SHARED_ROWS or np.ptp(ranks) == 0:
        return 0.0
    level_means = np.bincount(codes, ranks) / rows_per_level
    residuals = ranks - level_means[codes]
    variance_within = (residuals**2).sum() / freedom
    explained = 1 - variance_within / ranks.var(ddof=1)
    return float(np.sqrt(max(explained, 0)))
