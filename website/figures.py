"""The figures that respond to the reader.

Each runs its lesson's own code, and draws a view for every setting of its controls. The page only
chooses which view to show.
"""

import re
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from types import SimpleNamespace
from typing import Any

from nbformat import NotebookNode

from fi_handcalc.teaching import colour, ranking

from .edition import Edition, raw


@dataclass(frozen=True)
class Control:
    name: str
    options: list[Any]
    start: Any
    slider: bool = False


# The controls, and for each of their settings what the figure's template is given.
Views = tuple[list[Control], dict[tuple[Any, ...], dict[str, Any]]]


def threshold(lesson: SimpleNamespace) -> Views:
    pixels = ["f52", "f28", "f45"]  # the lesson's winner, its runner-up, and a poor one
    thresholds = [value + 0.5 for value in range(16)]
    views: dict[tuple[Any, ...], dict[str, Any]] = {}
    for pixel in pixels:
        curve = {}
        for value in thresholds:
            yes = (lesson.X[pixel] < value).to_numpy()
            sums = [(g.sum(), len(g)) for g in (lesson.g[yes], lesson.g[~yes], lesson.g)]
            curve[value] = lesson.gain(*sums[0], *sums[1])
            groups = [{"G": G, "H": H, "score": lesson.score(G, H)} for G, H in sums]
            views[pixel, value] = {"groups": groups, "gain": curve[value], "curve": curve}
    top = max(view["gain"] for view in views.values())
    for view in views.values():
        view["top"] = top
    controls = [
        Control("pixel", pixels, "f52"),
        Control("threshold", thresholds, 12.5, slider=True),
    ]
    return controls, views


def orders(lesson: SimpleNamespace) -> Views:
    views, ends = {}, []
    for name in lesson.orders.index:
        order = name.split(" → ")
        estimates = [lesson.estimate(lesson.flat, order[:n]) for n in range(len(order) + 1)]
        ends += estimates
        views[name,] = {"credits": lesson.credits(lesson.flat, order), "estimates": estimates}
    for view in views.values():
        view |= {"low": min(ends), "high": max(ends), "flat": lesson.flat}
    names = lesson.orders.index.tolist()
    return [Control("order", names, names[0])], views


def twins(lesson: SimpleNamespace) -> Views:
    kinds = {"recipe": lesson.recipe, "true_twins": lesson.true_twins}
    noises, seeds = [0.01, 0.1, 0.3, 1], list(range(10, 30))
    views = {}
    for kind, make in kinds.items():
        for noise in noises:
            tables = {seed: lesson.experiment(*make(seed, noise)) for seed in seeds}
            flips = {
                seed: table["gain"]["B"] > table["gain"]["A"] for seed, table in tables.items()
            }
            for seed, table in tables.items():
                views[kind, noise, seed] = {
                    "table": table,
                    "rankings": table.apply(ranking),
                    "flips": flips,
                }
    controls = [
        Control("kind", list(kinds), "recipe"),
        Control("noise", noises, 0.1, slider=True),
        Control("seed", seeds, 21, slider=True),
    ]
    return controls, views


# For a lesson: its figure, the last cell that it needs run, and the cell that it follows.
FIGURES: dict[str, tuple[Callable[[SimpleNamespace], Views], str, str]] = {
    "03": (threshold, "gain", "importance"),
    "07": (orders, "all-orders", "to-all-orders"),
    "09": (twins, "true-twins", "decides"),
}


def add_to(notebook: NotebookNode, english: NotebookNode, number: str, edition: Edition) -> None:
    """Add the lesson's figure, if it has one, to the text of its cell before any heading."""
    if number not in FIGURES:
        return
    make, last, anchor = FIGURES[number]
    ids = [cell.id for cell in notebook.cells]
    controls, views = make(_run(english.cells[: ids.index(last) + 1]))
    name, drawn = make.__name__, {}
    for setting, values in views.items():
        chosen = {control.name: option for control, option in zip(controls, setting, strict=True)}
        key = ",".join(str(each.options.index(chosen[each.name])) for each in controls)
        html = edition.render(f"{name}.html", colour=colour, **chosen, **values)
        drawn[key] = " ".join(html.split())
    figure = edition.render("figure.html", name=name, controls=controls, views=drawn)
    cell = notebook.cells[ids.index(anchor)]
    before, *after = re.split(r"(?m)^(?=#)", cell.source, maxsplit=1)
    cell.source = "\n\n".join([before, raw(figure), *after])


def _run(cells: list[NotebookNode]) -> SimpleNamespace:
    """The names that these cells define. Those that only draw or check are left out."""
    names: dict[str, Any] = {}
    for cell in cells:
        if cell.cell_type == "code" and not {"figure", "claims"} & {*cell.metadata.get("tags", [])}:
            with redirect_stdout(StringIO()):
                exec(cell.source, names)
    return SimpleNamespace(**names)
