"""The two tests: does the model rely on a feature, and is it worse when retrained without it?"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..model.nodes import Array
from ..retraining import NOTHING, Columns, Fold, Refits
from .costs import ALPHA, Cost, holm_threshold
from .scores import RowScores
from .shuffles import Reliance, movement, reliance

# Retraining without every feature would make ten times the columns cost a hundred times as much.
MOST_RETRAINED = 30
FEWEST_RETRAINED = 12
SMALL_TABLE = 2000  # rows up to which MOST_RETRAINED features are always retrained without

# A stand-in's movement grows by this share of what it was, in all folds or all but one. Together
# the stand-ins have to take over this share of the dropped feature's movement.
TAKEN_OVER = 0.25


@dataclass(frozen=True)
class Findings:
    """Arrays have a row for each feature and then each group of related features.

    Those with two axes have a column for all the rows and then one for each segment.
    """

    shuffle: Reliance
    relied_on: Array
    drop: Cost  # NaN where the model was not retrained
    low: Array
    high: Array
    costs: Array  # where dropping was shown to cost
    helps: Array  # where dropping was shown to improve the score over all the rows
    stand_ins: dict[int, list[int]]  # for each replaceable feature


def find(
    refits: Refits,
    scores: RowScores,
    folds: list[Fold],
    features: list[Columns],
    related: list[list[int]],
    asked_for: list[int],
) -> Findings:
    """Test each feature, and each group of `related` ones. Those `asked_for` are never skipped."""
    n = len(features)
    sets = features + [NOTHING.union(*(features[i] for i in group)) for group in related]

    shuffle = reliance(refits, scores, sets, folds)
    relied_on = shuffle.cost.p_value < holm_threshold(shuffle.cost.p_value)

    retrained = {*asked_for, *_worth_retraining(shuffle, relied_on[:n], len(refits.problem.y))}
    retrained |= {n + k for k, group in enumerate(related) if retrained.intersection(group)}
    chosen = sorted(retrained)
    measured = scores.drop_cost(refits, [sets[i] for i in chosen], folds)
    parts = np.full((3, *relied_on.shape), np.nan)
    parts[:, chosen] = measured.mean, measured.error, measured.freedom
    drop = Cost(*parts)

    # Only what the model relies on can be needed, so only those tests share the 5% of doubt.
    threshold = holm_threshold(drop.p_value[relied_on])
    costs = relied_on & (drop.p_value < threshold)
    strictest = ALPHA / np.isfinite(shuffle.cost.mean).sum()
    doubt = np.where(relied_on, threshold, strictest)
    low, high = drop.low(doubt), drop.high(doubt)

    helps = drop.high(strictest)[:, 0] < 0
    found = Findings(shuffle, relied_on, drop, low, high, costs, helps, stand_ins={})

    for k, group in enumerate(related):
        for i in group:
            if _relatives_cover(found, i, n + k):
                found.stand_ins[i] = [other for other in group if other != i]

    # Stand-ins that no correlation gives away: see what a retrained model leans on instead.
    cheap = relied_on & (drop.high() < _if_irreplaceable(found))
    job = partial(movement, scores.plan, features)
    for i in range(n):
        if cheap[i].any() and not costs[i].any() and i not in found.stand_ins:
            before, after = np.array(refits.each(job, [NOTHING, features[i]], folds))
            if others := _taking_over(i, before, after):
                found.stand_ins[i] = others
    return found


def _if_irreplaceable(found: Findings) -> Array:
    """About what dropping would cost if nothing stood in.

    A shuffle costs twice that: the model loses the true value and is misled by a false one too.
    """
    return found.shuffle.cost.mean / 2


def _relatives_cover(found: Findings, i: int, group: int) -> bool:
    """Whether a group matters, and this member alone is known to cost less than half as much."""
    if found.costs[i].any():
        return False
    if found.costs[group].any():
        where, of_group = found.costs[group], found.drop.mean[group]
    elif found.relied_on[group].any() and not found.relied_on[i].any():
        where, of_group = found.relied_on[group], _if_irreplaceable(found)[group]
    else:
        return False
    if np.isnan(found.drop.mean[i, 0]):  # it was not retrained without
        return not found.relied_on[i].any()
    return bool((found.drop.high()[i] < of_group / 2)[where].any())


def how_many_retrained(n_rows: int) -> int:
    return MOST_RETRAINED if n_rows <= SMALL_TABLE else FEWEST_RETRAINED


def _worth_retraining(shuffle: Reliance, relied_on: Array, n_rows: int) -> list[int]:
    """The features that the model relies on, and then those that move its predictions most."""
    is_relied_on = relied_on.any(axis=1)
    order = np.lexsort((-shuffle.movement[: len(relied_on)], ~is_relied_on))
    count = np.clip(is_relied_on.sum(), how_many_retrained(n_rows), MOST_RETRAINED)
    return order[:count].tolist()


def _taking_over(dropped: int, before: Array, after: Array) -> list[int]:
    """The features that the model leans on more once one is gone. Movements: (folds, features)."""
    folds_with_a_rise = (after > (1 + TAKEN_OVER) * before).sum(axis=0)
    steady = folds_with_a_rise >= max(len(before) - 1, 2)
    rise = np.where(steady, (after - before).mean(axis=0), 0)
    if rise.sum() <= TAKEN_OVER * before[:, dropped].mean():
        return []
    # Unrelated features gain a little too, from the splits that were freed. So besides the one
    # that gains most, a stand-in has to gain a fair part of that, and to double its movement.
    first, *others = np.argsort(-rise).tolist()
    enough = np.maximum(TAKEN_OVER * rise[first], before.mean(axis=0))
    return [first] + [i for i in others if rise[i] >= enough[i]]
