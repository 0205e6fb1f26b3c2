"""What dropping something costs, and how sure the folds can be of it."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from ..methods.retraining import NOTHING, Dropped, Fold, Refits
from ..nodes import Array

ALPHA = 0.05
_ROUNDING = 1e-9  # scores that differ by a smaller share of their size are the same score


@dataclass(frozen=True)
class Cost:
    """A mean fall in the score, and one-sided bounds on it."""

    mean: Array
    error: Array  # the standard error of the mean
    low: Array
    high: Array

    @property
    def shown(self) -> Array:
        """Where the folds show that there is a cost."""
        return self.low > 0


def paired_cost(full: Array, without: Array, folds: list[Fold], tests: int = 1) -> Cost:
    """Compare scores fold by fold. Their last two axes are (folds, all rows and each segment).

    Folds share most of their training rows, so their results agree more than fresh samples
    would. Nadeau and Bengio's correction adds test rows / training rows to the usual 1 / folds.
    ALPHA is divided between the `tests` (Bonferroni).
    """
    fall = full - without
    fall = np.where(np.abs(fall) <= _ROUNDING * np.abs(full), 0, fall)
    overlap = sum(len(f.test) for f in folds) / sum(len(f.train) for f in folds)
    error = np.sqrt((1 / len(folds) + overlap) * fall.var(axis=-2, ddof=1))
    reach = stats.t.isf(ALPHA / tests, len(folds) - 1) * error
    mean = fall.mean(axis=-2)
    return Cost(mean, error, mean - reach, mean + reach)


def costs_of(refits: Refits, sets: list[Dropped], folds: list[Fold], n_first: int) -> Cost:
    """Test dropping each set: (sets, all rows and each segment).

    Five folds pin down the error so loosely that they miss even large costs, and ten take twice
    as long. So only a set whose cost on the first `n_first` folds exceeds its standard error goes
    on to the rest. Stopping the others early can remove a false finding but never add one.
    """
    full = refits.scores([NOTHING], folds)[0]
    tests = len(sets) * int(np.isfinite(full).all(axis=0).sum())
    first = folds[:n_first]
    cost = paired_cost(full[:n_first], refits.scores(sets, first), first, tests)
    open_cases = np.flatnonzero((cost.mean > cost.error).any(axis=1))
    if len(open_cases):
        final = paired_cost(full, refits.scores([sets[i] for i in open_cases], folds), folds, tests)
        for name, part in vars(cost).items():
            part[open_cases] = getattr(final, name)
    for part in vars(cost).values():
        part[:, ~np.isfinite(full).all(axis=0)] = np.nan  # AUC in a segment of one class
    return cost
