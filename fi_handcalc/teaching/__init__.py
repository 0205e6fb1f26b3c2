"""Teaching aids: data sets, checks, exercises and figures."""

from . import datasets
from .checks import check, claim
from .exercises import exercise
from .marking import Exercise, FunctionExercise
from .pictures import Picture, colour, figure, show, show_pyplot
from .plots import bars, rank_chart, ranking
from .trees import draw_tree

__all__ = [
    "Exercise",
    "FunctionExercise",
    "Picture",
    "bars",
    "check",
    "claim",
    "colour",
    "datasets",
    "draw_tree",
    "exercise",
    "figure",
    "rank_chart",
    "ranking",
    "show",
    "show_pyplot",
]
