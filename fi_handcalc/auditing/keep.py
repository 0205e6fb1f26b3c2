"""Choose a smaller set of features that the folds show to be nearly as good as all of them."""

import numpy as np

from ..methods.retraining import NOTHING, Dropped, Fold, Refits
from ..nodes import Array
from .costs import paired_cost

SHARE_OF_LEAD = 0.05
SHARE_OF_LOSS = 0.25


def margins(full: Array, constant: Array) -> Array:
    """How much score a smaller set may lose, given the mean scores of two reference models.

    A share of the full model's lead over a constant prediction suits any score. For a very
    accurate model that could multiply the loss, so a share of the loss caps it.
    """
    cap = np.where(full < 0, SHARE_OF_LOSS * -full, np.inf)
    return np.minimum(SHARE_OF_LEAD * (full - constant), cap).clip(min=0)


def candidates(strength: Array, needed: Array, costly_groups: list[list[int]]) -> list[int]:
    """The features that may go, weakest first. Some feature stays, as does one of each group."""
    stays = needed.copy()
    for group in [*costly_groups, list(range(len(strength)))]:
        if not stays[group].any():
            stays[group[np.argmax(strength[group])]] = True
    return [i for i in np.argsort(strength, kind="stable").tolist() if not stays[i]]


def most_trials(n_candidates: int) -> int:
    return n_candidates.bit_length() + 1


def choose_dropped(refits: Refits, folds: list[Fold], order: list[int], margin: Array) -> Dropped:
    """Drop all of `order` if that is safe, or else find by halving how many of the first can go.

    Each trial retrains without the whole set, so weak features that matter together are seen.
    """
    full = refits.scores([NOTHING], folds)[0]

    def is_safe(count: int) -> bool:
        without = refits.scores([frozenset(order[:count])], folds)[0]
        cost = paired_cost(full, without, folds)
        # Each trial is another chance for a harmful set to look harmless.
        worst = paired_cost(full, without, folds, most_trials(len(order))).high[0]
        # A segment's upper bound is too wide ever to pass, so its mean has to.
        in_segments = cost.mean[1:] > np.maximum(margin[1:], margin[0])
        return worst <= margin[0] and not cost.shown.any() and not in_segments.any()

    if margin[0] == 0:  # the model is no better than a constant, so nothing can be told apart
        return NOTHING
    safe, unsafe, count = 0, len(order) + 1, len(order)
    while unsafe - safe > 1:
        safe, unsafe = (count, unsafe) if is_safe(count) else (safe, count)
        count = (safe + unsafe) // 2
    return frozenset(order[:safe])
