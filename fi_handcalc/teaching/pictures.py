"""The course's look: one type size, a colour for each feature, and PNG figures with alt text."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from io import BytesIO
from itertools import cycle
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
RED, SKY, GREY, BLACK = "#D55E00", "#56B4E9", "#8C8C8C", "#222222"
PALETTE = (BLUE, ORANGE, GREEN, PINK, RED, SKY)
_WORN_BY = {
    BLUE: "A f52 area member spend_this_year species",
    ORANGE: "B f36 rooms pages_per_visit flipper_length_mm",
    GREEN: "C f27 age discount bill_length_mm",
    PINK: "f29 ward items_viewed sex",
    RED: "days_since_login island",
    SKY: "f12 bill_depth_mm",
    GREY: "D noise noise_2 noise_10 noise_1000 year",
}
_COLOURS = {feature: shade for shade, features in _WORN_BY.items() for feature in features.split()}
_JAPANESE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "IPAexGothic")


def fonts() -> dict[str, str]:
    """The file of each font to use: matplotlib's own, then any that is installed for Japanese."""
    wanted = ("DejaVu Sans", *_JAPANESE_FONTS)
    installed = set(font_manager.get_font_names())
    return {name: str(font_manager.findfont(name)) for name in wanted if name in installed}


def colour(feature: Any) -> str:
    """The colour that a feature has throughout the course."""
    return _COLOURS.get(feature) or PALETTE[zlib.crc32(str(feature).encode()) % len(PALETTE)]


def colours(features: Iterable[Any]) -> list[str]:
    """Colours for one chart. Features from outside the course take the palette in turn."""
    return [_COLOURS.get(name, spare) for name, spare in zip(features, cycle(PALETTE))]


@dataclass(frozen=True)
class Picture:
    """A PNG that displays itself in a notebook, at half its pixel width so that it is sharp."""

    png: bytes = field(repr=False)
    alt: str

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        width = int.from_bytes(self.png[16:20]) // 2  # from the PNG's header
        return self.png, {"alt": self.alt, "width": min(width, 800)}

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"


def figure(columns: int = 1, *, size: tuple[float, float] = (8, 3.8), **options: Any) -> Any:
    """A figure and its axes, like ``plt.subplots(1, columns)``, in the course's style."""
    fig = Figure(figsize=size, layout="constrained")
    axes = fig.subplots(1, columns, **options)
    for ax in fig.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=12)
        for label in (ax.xaxis.label, ax.yaxis.label, ax.title):
            label.set_fontsize(12)
    return fig, axes


def show(fig: Figure, title: str, *, alt: str | None = None) -> Picture:
    """Finish a figure. `title` states its finding; `alt` describes it for a screen reader."""
    fig.suptitle(title, fontsize=14, fontweight="bold", x=0.01, ha="left")
    families = list(fonts())
    for text in fig.findobj(Text):
        text.set_fontfamily(families)
        text.set_parse_math(False)  # a name with two dollar signs is still only a name
    png = BytesIO()
    fig.savefig(png, format="png", dpi=180, facecolor="white", metadata={"Software": None})
    return Picture(png.getvalue(), alt or title)
