"""The course's look: one type size, a colour for each feature, and PNG figures with alt text."""

import re
import textwrap
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from io import BytesIO
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry
from matplotlib.text import Text

from ..errors import HandCalcError
from ..model.nodes import Array
from ..translation.prose import width

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
RED, SKY, GREY, BLACK = "#D55E00", "#56B4E9", "#8C8C8C", "#222222"
PALETTE = (BLUE, ORANGE, GREEN, PINK, RED, SKY)
_WORN_BY = {
    BLUE: "A f52 area member spend_this_year species",
    ORANGE: "B f36 rooms pages_per_visit flipper_length_mm",
    GREEN: "C f27 age discount bill_length_mm",
    PINK: "f29 ward floor items_viewed sex",
    RED: "days_since_login island",
    SKY: "f12 lift bill_depth_mm",
    GREY: "D noise year",
}
_COLOURS = {feature: shade for shade, features in _WORN_BY.items() for feature in features.split()}
LABEL_WIDTH, LABEL_LINES, TITLE_WIDTH = 24, 3, 72


@cache
def fonts() -> dict[str, str]:
    """The file of each font to use: matplotlib's own, and then one for Japanese."""
    # Importing matplotlib_fontja would change the font of the user's own charts too.
    package = metadata.distribution("matplotlib-fontja")
    japanese = str(package.locate_file("matplotlib_fontja/fonts/ipaexg.ttf"))
    for weight in (400, 700):  # it has no bold, and matplotlib would warn of that in each title
        entry = FontEntry(fname=japanese, name="IPAexGothic", weight=weight, size="scalable")
        font_manager.fontManager.ttflist.append(entry)
    return {"DejaVu Sans": str(font_manager.findfont("DejaVu Sans")), "IPAexGothic": japanese}


def wrapped(text: Any, columns: int) -> list[str]:
    """Lines that are about `columns` Latin letters wide."""
    text = " ".join(str(text).split())
    letters = columns * len(text) // max(width(text), 1)
    lines = textwrap.wrap(text.replace("_", "_ "), max(letters, 1))  # a line may end at a _
    return [line.replace("_ ", "_") for line in lines] or [""]


def labels(names: Iterable[Any]) -> list[str]:
    """Names for an axis: wrapped, shortened in the middle if very long, and all different."""
    result, seen = [], Counter[str]()
    for name in names:
        lines = wrapped(name, LABEL_WIDTH)
        if len(lines) > LABEL_LINES:
            lines = [lines[0] + "…", *lines[1 - LABEL_LINES :]]
        label = "\n".join(lines)
        seen[label] += 1
        result.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return result


def row_height(label: str, least: float) -> float:
    """The inches that a chart's row needs for the lines of its label."""
    return max(least, 0.12 + 0.2 * (label.count("\n") + 1))


def stacked_rows(names: list[str], least: float) -> tuple[Array, float]:
    """The middle of each label's row, in inches from the top, and the height of them all."""
    heights = np.array([row_height(name, least) for name in names])
    return heights.cumsum() - heights / 2, heights.sum()


def colour(feature: Any) -> str:
    """The colour that a feature has throughout the course.

    Parameters
    ----------
    feature
        A feature's name. One from outside the course gets a colour from the same palette.

    Returns
    -------
    str
        The colour, in hexadecimal.

    Examples
    --------
    >>> from fi_handcalc.teaching import colour
    >>> colour("A")
    '#0072B2'
    """
    return _worn_by(feature) or PALETTE[zlib.crc32(str(feature).encode()) % len(PALETTE)]


def colours(features: Iterable[Any]) -> list[str]:
    """Colours for one chart. Features from outside the course take the palette in turn."""
    return [_worn_by(name) or spare for name, spare in zip(features, cycle(PALETTE))]


def _worn_by(feature: Any) -> str | None:
    return _COLOURS.get(re.sub(r"_\d+$", "", str(feature)))  # ward_3 wears the ward's colour


@dataclass(frozen=True)
class Picture:
    """A PNG that displays itself in a notebook, at half its pixel width so that it is sharp.

    Parameters
    ----------
    png
        The bytes of the image.
    alt
        What a screen reader says.

    Examples
    --------
    >>> from fi_handcalc.teaching import figure, show
    >>> fig, ax = figure()
    >>> picture = show(fig, "Nothing yet")
    >>> picture.alt
    'Nothing yet'
    >>> picture.png[1:4]
    b'PNG'
    """

    png: bytes = field(repr=False)
    alt: str

    def save(self, path: str | Path) -> None:
        """Write the picture to a .png file."""
        if Path(path).suffix.lower() != ".png":
            raise HandCalcError(f"The picture is a PNG. End the name {str(path)!r} in .png.")
        Path(path).write_bytes(self.png)

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        pixels = int.from_bytes(self.png[16:20])  # from the PNG's header
        return self.png, {"alt": self.alt, "width": min(pixels // 2, 800)}

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"


def figure(columns: int = 1, *, size: tuple[float, float] = (8, 3.8), **options: Any) -> Any:
    """A figure and its axes, like ``plt.subplots(1, columns)``, in the course's style.

    Parameters
    ----------
    columns
        How many axes to set side by side.
    size
        The width and height, in inches.
    options
        Passed to ``Figure.subplots``, such as ``sharey=True``.

    Returns
    -------
    tuple
        The figure, and its axes: one, or an array of them. Finish it with `show`.

    Examples
    --------
    >>> from fi_handcalc.teaching import figure
    >>> fig, (left, right) = figure(2, sharey=True)
    >>> len(fig.axes)
    2
    """
    fig = Figure(figsize=size, layout="constrained")
    axes = fig.subplots(1, columns, **options)
    for ax in fig.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=12)
        for label in (ax.xaxis.label, ax.yaxis.label, ax.title):
            label.set_fontsize(12)
    return fig, axes


def show(fig: Figure, title: str, *, alt: str | None = None) -> Picture:
    """Finish a figure.

    Parameters
    ----------
    fig
        A figure from `figure`.
    title
        The finding, written above the picture.
    alt
        What a screen reader says after the title.

    Returns
    -------
    Picture
        It shows itself in a notebook.

    Examples
    --------
    >>> from fi_handcalc.teaching import figure, show
    >>> fig, ax = figure()
    >>> lines = ax.plot([1, 2, 4])
    >>> show(fig, "It doubles", alt="A rising line.")
    <Figure: It doubles. A rising line.>
    """
    for text in fig.findobj(Text):
        text.set_parse_math(False)  # a name with two dollar signs is still only a name
    return _finished(fig, title, alt, x=0.01)


def show_pyplot(title: str, *, alt: str | None = None) -> Picture:
    """Finish the figure that another package, such as shap, has drawn with pyplot.

    Parameters
    ----------
    title, alt
        As for `show`.

    Returns
    -------
    Picture
        The figure, which pyplot then no longer holds.

    Examples
    --------
    >>> from matplotlib import pyplot
    >>> from fi_handcalc.teaching import show_pyplot
    >>> _ = pyplot.plot([1, 2, 4])
    >>> show_pyplot("It doubles")
    <Figure: It doubles>
    """
    from matplotlib import pyplot

    fig = pyplot.gcf()
    pyplot.close(fig)
    drawn, (across, up) = fig.get_tightbbox(), fig.get_size_inches()
    return _finished(fig, title, alt, x=drawn.x0 / across, y=drawn.y1 / up + 0.02, va="bottom")


def _finished(fig: Figure, title: str, alt: str | None, **place: Any) -> Picture:
    heading = "\n".join(wrapped(title, TITLE_WIDTH))
    weight = "bold" if width(title) == len(title) else "normal"  # the Japanese font has no bold
    fig.suptitle(heading, fontsize=14, fontweight=weight, ha="left", parse_math=False, **place)
    for text in fig.findobj(Text):
        text.set_fontfamily(list(fonts()))
    png = BytesIO()
    options: dict[str, Any] = {"dpi": 180, "facecolor": "white", "metadata": {"Software": None}}
    fig.savefig(png, format="png", bbox_inches="tight", **options)  # grows to fit every label
    return Picture(png.getvalue(), described(title, alt))


def described(title: str | None, alt: str | None) -> str:
    """A figure's alt text: its title, and then the rest."""
    return ". ".join(filter(None, [title, alt]))
