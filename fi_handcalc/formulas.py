"""The course's formulas, spelled as in the lessons. `replay` and `importances` use these very ones.

A row has a gradient g and a hessian h. G and H are their sums over a node's rows, and `lam` is
the penalty λ. Each formula takes numbers, or arrays of them.

>>> step(G=-6, H=2, lam=1), score(G=-6, H=2, lam=1)
(2.0, 12.0)
"""

from typing import Any

import numpy as np

Numbers = Any  # a number, or an array of them


# Lesson 03: where gain comes from


def squared_error_derivatives(prediction: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
    """The gradient is the row's error. Each hessian is 1, so H counts the rows."""
    g = prediction - y
    h = np.ones_like(g)
    return g, h


def log_loss_derivatives(p: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
    """`p` is the predicted probability that y is 1. A row that is sure has a small hessian."""
    g = p - y
    h = p * (1 - p)
    return g, h


def step(G: Numbers, H: Numbers, lam: Numbers) -> Numbers:
    """The best change to a node's margins. A leaf holds this times the learning rate."""
    return -G / (H + lam)


def score(G: Numbers, H: Numbers, lam: Numbers) -> Numbers:
    """Twice the fall in loss that the node's step promises."""
    return G**2 / (H + lam)


def gain(score_yes: Numbers, score_no: Numbers, score_together: Numbers) -> Numbers:
    """How much more the two sides of a split score apart than together."""
    return score_yes + score_no - score_together


# Lesson 05: PredictionValuesChange


def pair_score(c1: Numbers, v1: Numbers, c2: Numbers, v2: Numbers) -> Numbers:
    """How far apart two leaves are, given the weight c and the value v of each."""
    both = np.where(c1 + c2 > 0, c1 + c2, 1)  # two empty leaves score 0, and not 0 / 0
    return c1 * c2 / both * (v1 - v2) ** 2
