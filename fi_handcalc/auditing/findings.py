"""The two tests: does the model rely on a feature, and is it worse when retrained without it?"""

from dataclasses import dataclass

import numpy as np

from ..model.nodes import Array
from ..retraining import Columns, Fold, Refits
from .costs import ALPHA, OVERALL, Cost, holm_threshold
from .features import Features
from .scores import RowScores
from .shuffles import Reliance, reliance

# Retraining without every feature would make ten times the columns cost a hundred times as much.
MOST_RETRAINED = 30
FEWEST_RETRAINED = 12
SMALL_TABLE = 2000  # rows up to which MOST_RETRAINED features are always retrained without


@dataclass(frozen=True)
class Findings:
    """The arrays are (entries, scopes). A feature's entry is its number; the clusters follow."""

    features: Features
    clusters: list[list[int]]
    shuffle: Reliance
    relied_on: Array  # where shuffling was shown to cost
    drop: Cost  # NaN where the model was not retrained
    drop_low: Array
    drop_high: Array
    needed: Array  # where dropping was shown to cost too
    helps: Array  # for each entry, whether dropping it was shown to improve the overall score

    def entry_of(self, cluster: list[int]) -> int:
        return len(self.features) + self.clusters.index(cluster)

    def was_retrained(self, entry: int) -> bool:
        return not np.isnan(self.drop.mean[entry, OVERALL])


def find(
    refits: Refits,
    scores: RowScores,
    folds: list[Fold],
    features: Features,
    clusters: list[list[int]],
) -> Findings:
    """Test each feature and each cluster."""
    entries = features.columns + [features.columns_of(cluster) for cluster in clusters]

    shuffle = reliance(refits, scores, entries, folds)
    relied_on = shuffle.relied_on()

    retrained = _worth_retraining(features, clusters, shuffle, relied_on, len(refits.problem.y))
    drop = _drop_costs(refits, scores, folds, entries, retrained)
    # Only what the model relies on can be needed, so only those tests share the 5% of doubt.
    threshold = holm_threshold(drop.p_value[relied_on])
    needed = relied_on & (drop.p_value < threshold)

    # Anything else gets the smallest share of doubt that Holm's method could have given it.
    n_tests = np.isfinite(shuffle.cost.mean).sum()
    strictest = ALPHA / n_tests
    doubt = np.where(relied_on, threshold, strictest)
    return Findings(
        features=features,
        clusters=clusters,
        shuffle=shuffle,
        relied_on=relied_on,
        drop=drop,
        drop_low=drop.low(doubt),
        drop_high=drop.high(doubt),
        needed=needed,
        helps=drop.high(strictest)[:, OVERALL] < 0,
    )


def fewest_retrained(n_rows: int) -> int:
    return MOST_RETRAINED if n_rows <= SMALL_TABLE else FEWEST_RETRAINED


def _worth_retraining(
    features: Features, clusters: list[list[int]], shuffle: Reliance, relied_on: Array, n_rows: int
) -> list[int]:
    """The entries to retrain without.

    These are the features that the model relies on, and then those that move its predictions
    most. To them are added those that the user asked for, and the clusters of them all.
    """
    most_movement_first = np.argsort(-shuffle.movement[: len(features)], kind="stable").tolist()
    first = [feature for feature in most_movement_first if relied_on[feature].any()]
    others = [feature for feature in most_movement_first if not relied_on[feature].any()]
    count = np.clip(len(first), fewest_retrained(n_rows), MOST_RETRAINED)

    retrained = set((first + others)[:count] + features.asked_for)
    for entry, cluster in enumerate(clusters, start=len(features)):
        if retrained.intersection(cluster):
            retrained.add(entry)
    return sorted(retrained)


def _drop_costs(
    refits: Refits,
    scores: RowScores,
    folds: list[Fold],
    entries: list[Columns],
    retrained: list[int],
) -> Cost:
    """The cost of dropping each of the `retrained` entries, and NaN for all the others."""
    measured = scores.drop_cost(refits, [entries[entry] for entry in retrained], folds)
    drop = Cost.unknown(len(entries), scores.n_scopes)
    drop.mean[retrained] = measured.mean
    drop.error[retrained] = measured.error
    drop.freedom[retrained] = measured.freedom
    return drop
