"""Choose a smaller set of features that is shown to be nearly as good as all of them.

Only the inner folds are used here, so that the held-out rows can give an honest score.
"""

from dataclasses import dataclass

import numpy as np

from ..model.nodes import Array
from ..retraining import Fold, Refits
from .costs import ALPHA, OVERALL, Cost
from .features import Features
from .findings import Findings
from .scores import RowScores, is_clear
from .shuffles import Reliance, reliance

SHARE_OF_LEAD = 0.05
SHARE_OF_LOSS = 0.25
REPEATS = 2  # shuffles that only put the candidates in order


@dataclass(frozen=True)
class Choice:
    dropped: set[int]
    allowance: float  # how much score the smaller set was allowed to lose
    full_score: float  # of all the features, in the inner folds


def choose(
    refits: Refits,
    scores: RowScores,
    folds: list[Fold],
    features: Features,
    clusters: list[list[int]],
    protected: set[int],
) -> Choice:
    """Drop every candidate if that is safe, or else find by halving how many of them can go.

    Each trial retrains without the whole set, so weak features that matter together are seen.
    """
    full_score = scores.full_score(refits, folds)
    lead = scores.lead(refits, folds)
    if not is_clear(lead):  # then no two sets can be told apart
        return Choice(set(), 0.0, float(full_score[OVERALL]))
    allowance = _allowance(full_score, lead.mean[0])
    shuffle = reliance(refits, scores, features.columns, folds, REPEATS)
    candidates = [feature for feature in _candidates(shuffle, clusters) if feature not in protected]

    # Each trial is another chance for a harmful set to look harmless, so they share the doubt.
    most_halvings = len(candidates).bit_length()
    doubt = ALPHA / (1 + most_halvings)

    # The answer lies between two numbers of candidates, which each trial brings closer.
    most_safe = 0
    fewest_unsafe = len(candidates) + 1
    count = len(candidates)
    while fewest_unsafe - most_safe > 1:
        cost = scores.drop_cost(refits, [features.columns_of(candidates[:count])], folds)
        if _is_safe(cost.widened(), allowance, doubt):
            most_safe = count
        else:
            fewest_unsafe = count
        count = (most_safe + fewest_unsafe) // 2
    dropped = set(candidates[:most_safe])
    return Choice(dropped, float(allowance[OVERALL]), float(full_score[OVERALL]))


def _is_safe(cost: Cost, allowance: Array, doubt: float) -> bool:
    """Whether a trial passes. `cost` has a single entry: the whole set that was dropped."""
    within_allowance = cost.high(doubt)[0, OVERALL] <= allowance[OVERALL]
    shows_a_cost = (cost.low() > 0).any()
    # A segment's upper bound is too wide ever to pass, so its mean has to.
    allowed_in_scope = np.fmax(allowance, allowance[OVERALL])
    harms_a_segment = (cost.mean[0] > allowed_in_scope).any()
    return bool(within_allowance and not shows_a_cost and not harms_a_segment)


def _allowance(full_score: Array, lead: Array) -> Array:
    """For each scope, a share of the model's lead over a constant, which suits any score.

    For a very accurate model that could multiply the loss, so a share of the loss caps it.
    """
    is_loss = full_score < 0  # scikit-learn negates a loss
    cap = np.where(is_loss, SHARE_OF_LOSS * -full_score, np.inf)
    return np.minimum(SHARE_OF_LEAD * lead, cap).clip(min=0)


def _candidates(shuffle: Reliance, clusters: list[list[int]]) -> list[int]:
    """The features that may go, weakest first.

    First come those that the model is not shown to rely on, and then those that have a stronger
    relative. The strongest feature always stays.
    """
    strength = shuffle.cost.mean[:, OVERALL]
    relied_on = shuffle.relied_on()
    has_stronger_relative = set()
    for cluster in clusters:
        has_stronger_relative |= set(cluster) - {_strongest(cluster, strength)}

    weakest_first = np.argsort(strength, kind="stable").tolist()
    idle, spare = [], []
    for feature in weakest_first[:-1]:
        if not relied_on[feature].any():
            idle.append(feature)
        elif feature in has_stronger_relative:
            spare.append(feature)
    return idle + spare


def put_back(dropped: set[int], found: Findings) -> set[int]:
    """What has to stay after all: each needed feature, and one of each needed cluster."""
    back = {feature for feature in dropped if found.needed[feature].any()}
    strength = found.shuffle.cost.mean[:, OVERALL]
    for cluster in found.clusters:
        all_would_go = set(cluster) <= dropped - back
        if all_would_go and found.needed[found.entry_of(cluster)].any():
            back.add(_strongest(cluster, strength))
    return back


def _strongest(cluster: list[int], strength: Array) -> int:
    return cluster[int(np.argmax(strength[cluster]))]
