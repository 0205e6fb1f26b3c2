"""A mean difference between the rows' scores, how sure it is, and which of many are real."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from ..model.nodes import Array

ALPHA = 0.05
OVERALL = 0  # the scope of all the rows. The segments' scopes follow it.

# Each row is tested in one fold and trains the models of the others, so two rows that happen to
# agree vouch for each other twice. For a useless feature that adds to the variance of a shuffle's
# cost, by about 40% in simulations. benchmarks/audit_errors.py counts the false findings left.
SHARED_ROWS = 1.5


@dataclass(frozen=True)
class Cost:
    """A mean fall in the score. Each array is (entries, scopes)."""

    mean: Array
    error: Array  # the standard error of the mean
    freedom: Array  # its degrees of freedom

    @staticmethod
    def unknown(n_entries: int, n_scopes: int) -> "Cost":
        """All NaN, to be filled in."""
        shape = (n_entries, n_scopes)
        return Cost(np.full(shape, np.nan), np.full(shape, np.nan), np.full(shape, np.nan))

    def widened(self) -> "Cost":
        """With the error that allows for `SHARED_ROWS`."""
        return Cost(self.mean, self.error * np.sqrt(SHARED_ROWS), self.freedom)

    def low(self, doubt: float | Array = ALPHA) -> Array:
        """The cost is at least this, but for a chance of `doubt`."""
        return self.mean - stats.t.isf(doubt, self.freedom) * self.error

    def high(self, doubt: float | Array = ALPHA) -> Array:
        """The cost is at most this, but for a chance of `doubt`."""
        return self.mean + stats.t.isf(doubt, self.freedom) * self.error

    @property
    def p_value(self) -> Array:
        """The chance of so large a mean if there were no cost. NaN where nothing was measured."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(self.mean == 0, 0, self.mean / self.error)
        return stats.t.sf(t, self.freedom)


def mean_and_error(differences: Array, weight: Array, bundle: Array) -> tuple[float, float, float]:
    """The weighted mean, its standard error and the degrees of freedom. NaNs are left out.

    Rows of one bundle may err together, so each bundle's deviations are added up before they are
    squared. With a bundle for each row this is the usual standard deviation over the root of n.
    """
    known = ~np.isnan(differences) & (weight > 0)
    differences, weight, bundle = differences[known], weight[known], bundle[known]
    n_bundles = np.count_nonzero(np.bincount(bundle))
    if n_bundles < 2:
        return np.nan, np.nan, np.nan
    mean = np.average(differences, weights=weight)
    totals = np.bincount(bundle, weight * (differences - mean))
    variance = n_bundles / (n_bundles - 1) * np.sum(totals**2) / weight.sum() ** 2
    return float(mean), float(np.sqrt(variance)), float(n_bundles - 1)


def steady(differences: Array, bundle: Array) -> bool:
    """Whether nine bundles in ten agree on the sign of the difference."""
    totals = np.bincount(bundle, np.nan_to_num(differences))
    totals = totals[np.unique(bundle)]  # only the bundles that these rows are in
    share_agreeing = max(np.mean(totals > 0), np.mean(totals < 0))
    return bool(share_agreeing >= 0.9)


def holm_threshold(p_values: Array) -> float:
    """The p-value below which a finding counts, so that any false one has a chance of ALPHA.

    Holm's method shares ALPHA equally between the tests. Whenever one passes, the rest share it
    anew.
    """
    in_order = np.sort(p_values[~np.isnan(p_values)])
    for passed, p_value in enumerate(in_order):
        threshold = ALPHA / (len(in_order) - passed)
        if p_value >= threshold:
            return threshold
    return ALPHA
