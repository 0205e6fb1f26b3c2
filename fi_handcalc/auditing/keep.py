"""Choose a smaller set of features that is shown to be nearly as good as all of them.

Only the inner folds are used here, so that the held-out rows can give an honest score.
"""

from dataclasses import dataclass

import numpy as np

from ..model.nodes import Array
from ..retraining import NOTHING, Columns, Fold, Refits
from .costs import ALPHA, Cost, holm_threshold
from .findings import Findings
from .scores import RowScores
from .shuffles import reliance

SHARE_OF_LEAD = 0.05
SHARE_OF_LOSS = 0.25
REPEATS = 2  # shuffles that only put the candidates in order


@dataclass(frozen=True)
class Choice:
    dropped: set[int]
    allowance: float  # how much score the smaller set was allowed to lose
    full_score: float  # of all the features, in the inner folds


def lead(refits: Refits, scores: RowScores, folds: list[Fold]) -> Cost:
    """How much better the model scores than a constant prediction."""
    return scores.drop_cost(refits, [frozenset(range(refits.problem.X.shape[1]))], folds)


def choose(
    refits: Refits,
    scores: RowScores,
    folds: list[Fold],
    features: list[Columns],
    related: list[list[int]],
    protected: set[int],
) -> Choice:
    """Drop every candidate if that is safe, or else find by halving how many of them can go.

    Each trial retrains without the whole set, so weak features that matter together are seen.
    """
    full = scores.means(refits.problem, scores.without(refits, [NOTHING], folds), folds).mean[0]
    ahead = lead(refits, scores, folds)
    if not ahead.low()[0, 0] > 0:  # no better than a constant, so nothing can be told apart
        return Choice(set(), 0.0, float(full[0]))
    allowance = _allowance(full, ahead.mean[0])
    shuffle = reliance(refits, scores, features, folds, REPEATS).cost
    order = [i for i in _candidates(shuffle, related) if i not in protected]
    most_trials = len(order).bit_length() + 1

    def is_safe(count: int) -> bool:
        columns = NOTHING.union(*(features[i] for i in order[:count]))
        cost = scores.drop_cost(refits, [columns], folds).widened()
        # Each trial is another chance for a harmful set to look harmless.
        within_allowance = cost.high(ALPHA / most_trials)[0, 0] <= allowance[0]
        shows_a_cost = (cost.low() > 0).any()
        # A segment's upper bound is too wide ever to pass, so its mean has to.
        harms_a_segment = (cost.mean[0] > np.fmax(allowance, allowance[0])).any()
        return bool(within_allowance and not shows_a_cost and not harms_a_segment)

    safe, unsafe, count = 0, len(order) + 1, len(order)
    while unsafe - safe > 1:
        if is_safe(count):
            safe = count
        else:
            unsafe = count
        count = (safe + unsafe) // 2
    return Choice(set(order[:safe]), float(allowance[0]), float(full[0]))


def _allowance(full: Array, ahead: Array) -> Array:
    """A share of the model's lead over a constant prediction suits any score.

    For a very accurate model that could multiply the loss, so a share of the loss caps it.
    """
    cap = np.where(full < 0, SHARE_OF_LOSS * -full, np.inf)
    return np.minimum(SHARE_OF_LEAD * ahead, cap).clip(min=0)


def _candidates(shuffle: Cost, related: list[list[int]]) -> list[int]:
    """The features that may go, weakest first.

    First come those that the model is not shown to rely on, and then those that have a stronger
    relative. The strongest feature always stays.
    """
    strength = shuffle.mean[:, 0]
    relied_on = shuffle.p_value < holm_threshold(shuffle.p_value)
    spare = set()
    for group in related:
        spare |= set(group) - {_strongest(group, strength)}
    weakest_first = np.argsort(strength, kind="stable").tolist()[:-1]
    idle = [i for i in weakest_first if not relied_on[i].any()]
    return idle + [i for i in weakest_first if relied_on[i].any() and i in spare]


def put_back(dropped: set[int], findings: Findings, related: list[list[int]]) -> set[int]:
    """What has to stay after all: each needed feature, and one of each group that costs."""
    back = {i for i in dropped if findings.costs[i].any()}
    n_features = len(findings.costs) - len(related)
    for row, group in enumerate(related, start=n_features):
        if findings.costs[row].any() and set(group) <= dropped - back:
            back.add(_strongest(group, findings.shuffle.cost.mean[:, 0]))
    return back


def _strongest(group: list[int], strength: Array) -> int:
    return group[int(np.argmax(strength[group]))]
