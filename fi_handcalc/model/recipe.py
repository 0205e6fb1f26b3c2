"""How a model was trained, as far as `replay` needs to know and in no library's own words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .nodes import Array


@dataclass(frozen=True, eq=False)
class Recipe:
    """The training settings that decide each node's cover, gain and leaf value."""

    loss: str  # "squared", "logistic", "softmax" or "poisson"
    learning_rate: float
    l1: float
    l2: float  # the lessons' λ
    max_step: float  # 0 for no limit on a leaf's step
    hessian_factor: float = 1.0
    # A function of (prediction, y) that the library uses in place of the true hessian.
    hessian: Callable[[Array, Array], Array] | None = None
    positive_weight: float = 1.0
    balance_classes: bool = False  # weigh the rarer of two classes up to the other
    class_weight: Any = None  # as scikit-learn spells it
    start_from_labels: bool = False  # the start is inside the first trees, not in `intercept`
    extra_l2: Array | float = 0.0  # for each node, added to `l2` when it is scored as a child
    l1_in_capped_score: bool = True  # whether L1 still lowers a score under `max_step`
    min_cover: float = 0.0  # a lone root with less cover takes no step
    idle_stumps: bool = False  # a tree with no split holds 0, or in round 1 the best constant
