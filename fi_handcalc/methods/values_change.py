"""CatBoost's PredictionValuesChange: how far apart are the leaves that a question separates?"""

import numpy as np

from ..model.ensemble import Ensemble
from ..model.nodes import Array, Nodes


def prediction_values_change(model: Ensemble, weight: Array) -> Array:
    """Each feature's share, out of 100. `weight` is the weight of training rows at each node."""
    nodes = model.nodes
    by_input = np.zeros(len(model.feature_names) + len(model.derived))
    for splits, scores in (_leaf_pairs if model.oblivious else _siblings)(nodes, weight):
        np.add.at(by_input, nodes.input[splits], scores)
    by_column = model.credit_columns(by_input)
    return 100 * by_column / (by_column.sum() or 1)


def _pair_score(value: Array, weight: Array, one: Array, other: Array) -> Array:
    """c₁c₂ / (c₁ + c₂) · (v₁ − v₂)², summed over the outputs."""
    both = weight[one] + weight[other]
    distance = ((value[one] - value[other]) ** 2).sum(axis=-1)
    return weight[one] * weight[other] / np.where(both > 0, both, 1) * distance


def _leaf_pairs(nodes: Nodes, weight: Array) -> list[tuple[Array, Array]]:
    """In an oblivious tree, a level scores each two leaves that differ only in its bit."""
    heights = np.maximum.reduceat(nodes.depth, nodes.roots)
    scored = []
    for height in np.unique(heights):
        roots, leaf = nodes.roots[heights == height], np.arange(1 << height)
        first_leaf = roots[:, None] + len(leaf) - 1
        for bit in range(height):
            off = first_leaf + leaf[leaf & (1 << bit) == 0]
            scores = _pair_score(nodes.value, weight, off, off + (1 << bit)).sum(axis=1)
            scored.append((roots + (1 << (height - 1 - bit)) - 1, scores))
    return scored


def _siblings(nodes: Nodes, weight: Array) -> list[tuple[Array, Array]]:
    """In any other tree, a split scores its two children, each at the mean of its leaves."""
    mean = nodes.sum_up(nodes.value * weight[:, None]) / np.where(weight > 0, weight, 1)[:, None]
    splits = np.flatnonzero(nodes.is_split)
    return [(splits, _pair_score(mean, weight, nodes.left[splits], nodes.right[splits]))]
