"""How large an effect is, and how far a library's own rounding can move it."""

import numpy as np

from ..model.ensemble import Ensemble
from ..model.nodes import Array

FLOAT32_ROUNDING = 1e-5
REPLAY_ROUNDING = 1e-4  # gains come from float32 gradients, and their sums nearly cancel
MOST_ROUNDING = 1e-3  # no larger difference agrees, whatever rounding could explain


def slip(model: Ensemble) -> float:
    """Each addition that the library makes can be off by half of its last digit."""
    return float(np.finfo(model.response.dtype).eps) / 2


def of_margins(model: Ensemble, margin: Array) -> Array:
    """How far the library's own margins can be off, for each output."""
    intercept = _finite(model.intercept)
    outputs_per_tree = model.nodes.value.shape[1]
    trees_per_output = model.n_trees * outputs_per_tree / model.n_outputs
    largest_sum = np.abs(_finite(margin) - intercept).max(axis=0)
    of_trees = trees_per_output * largest_sum

    # The intercept is a logarithm, or else exact unless a round has several trees.
    parallel_trees = trees_per_output / (model.rounds or 1)
    size = np.abs(intercept)
    of_logarithm = 4 * np.clip(size, 1, 100)
    of_parallel_trees = (parallel_trees - 1) * size
    of_intercept = of_logarithm + of_parallel_trees
    if model.response.link == "logistic":  # it may be stored as a probability close to 1
        of_intercept += 4 * np.exp(np.minimum(intercept, 20))
    return slip(model) * (of_trees + of_intercept)


def of_scores(model: Ensemble, margin: Array, largest_importance: float) -> float:
    """A score depends on how margins differ, and their rounding on how large they are."""
    margin = _finite(margin)
    largest_margin = max(np.abs(margin).max(), 1)
    error = slip(model) * np.sqrt(model.rounds or 1) * largest_margin
    spread = margin.std(axis=0).max()
    rounding = 0.0
    if spread > 0:
        rounding += 10 * error / spread * largest_importance
    if model.response.classifies:  # log loss is itself summed in float32
        rounding += 8 * error
    return rounding


def half_range(margin: Array) -> Array:
    """For each output, half of the most that two rows' margins differ by."""
    margin = _finite(margin)
    return (margin.max(axis=0) - margin.min(axis=0)) / 2


def widest_tree(model: Ensemble) -> Array:
    """For each output, half of the most that one tree's leaves differ by."""
    nodes = model.nodes
    leaf_values = np.where(nodes.is_leaf[:, None], model.leaf_values, np.nan)
    # A tree's nodes run from its root to the next root. fmax and fmin pass over the NaNs.
    highest = np.fmax.reduceat(leaf_values, nodes.roots)
    lowest = np.fmin.reduceat(leaf_values, nodes.roots)
    half_spans = (highest - lowest) / 2  # (trees, outputs of one tree)

    widest = np.zeros(model.n_outputs)
    for offset in range(half_spans.shape[1]):
        np.maximum.at(widest, model.tree_output + offset, half_spans[:, offset])
    return widest


def _finite(margin: Array) -> Array:
    """With 0 for the margin of a class that training never saw, which is -inf."""
    return np.where(np.isfinite(margin), margin, 0)
