"""Which features are replaceable, and which others can stand in for each."""

from functools import partial

import numpy as np

from ..model.nodes import Array
from ..retraining import NOTHING, Fold, Refits
from .findings import Findings
from .shuffles import movement
from .splitting import Plan

# A stand-in's movement grows by this share of what it was, in all folds or all but one. Together
# the stand-ins have to take over this share of the dropped feature's movement.
TAKEN_OVER = 0.25


def find_stand_ins(
    refits: Refits, plan: Plan, folds: list[Fold], found: Findings
) -> dict[int, list[int]]:
    """The stand-ins of each replaceable feature."""
    stand_ins = {}
    for cluster in found.clusters:
        for feature in cluster:
            if _relatives_cover(found, feature, found.entry_of(cluster)):
                stand_ins[feature] = [other for other in cluster if other != feature]

    # Stand-ins that no correlation gives away: see what a retrained model leans on instead.
    cheap_to_drop = found.relied_on & (found.drop.high() < _cost_if_irreplaceable(found))
    job = partial(movement, plan, found.features.columns)
    for feature, columns in enumerate(found.features.columns):
        is_settled = found.needed[feature].any() or feature in stand_ins
        if cheap_to_drop[feature].any() and not is_settled:
            before, after = np.array(refits.each(job, [NOTHING, columns], folds))
            if others := _taking_over(feature, before, after):
                stand_ins[feature] = others
    return stand_ins


def _cost_if_irreplaceable(found: Findings) -> Array:
    """About what dropping would cost if nothing stood in.

    A shuffle costs twice that: the model loses the true value and is misled by a false one too.
    """
    return found.shuffle.cost.mean / 2


def _relatives_cover(found: Findings, feature: int, cluster_entry: int) -> bool:
    """Whether a cluster matters, and this member alone is known to cost less than half as much."""
    if found.needed[feature].any():
        return False
    feature_is_relied_on = found.relied_on[feature].any()
    if found.needed[cluster_entry].any():
        matters_in_scope = found.needed[cluster_entry]
        cluster_cost = found.drop.mean[cluster_entry]
    elif found.relied_on[cluster_entry].any() and not feature_is_relied_on:
        matters_in_scope = found.relied_on[cluster_entry]
        cluster_cost = _cost_if_irreplaceable(found)[cluster_entry]
    else:
        return False
    if not found.was_retrained(feature):
        return not feature_is_relied_on
    costs_under_half = found.drop.high()[feature] < cluster_cost / 2
    return bool((costs_under_half & matters_in_scope).any())


def _taking_over(dropped: int, before: Array, after: Array) -> list[int]:
    """The features that the model leans on more once one is gone. Movements: (folds, features)."""
    n_folds = len(before)
    folds_with_a_rise = (after > (1 + TAKEN_OVER) * before).sum(axis=0)
    rises_steadily = folds_with_a_rise >= max(n_folds - 1, 2)
    rise = np.where(rises_steadily, (after - before).mean(axis=0), 0)
    if rise.sum() <= TAKEN_OVER * before[:, dropped].mean():
        return []
    # Unrelated features gain a little too, from the splits that were freed. So besides the one
    # that gains most, a stand-in has to gain a fair part of that, and to double its movement.
    first, *others = np.argsort(-rise).tolist()
    enough = np.maximum(TAKEN_OVER * rise[first], before.mean(axis=0))
    return [first] + [other for other in others if rise[other] >= enough[other]]
