"""Teaching aids: data sets, checks, exercises and figures."""

from . import datasets
from .checks import Exercise, check
from .pictures import Picture, colour, figure, show
from .plots import bars, rank_chart, ranking
from .trees import draw_tree

__all__ = [
    "Exercise",
    "Picture",
    "bars",
    "check",
    "colour",
    "datasets",
    "draw_tree",
    "figure",
    "rank_chart",
    "ranking",
    "show",
]
