"""The chart of costs with their intervals."""

from typing import TYPE_CHECKING

import pandas as pd

from ..teaching.pictures import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Picture,
    figure,
    labels,
    show,
    stacked_rows,
)
from .words import listed, number

if TYPE_CHECKING:
    from .report import Report

# Each kind has its own marker too, so that the chart can be read without its colours.
_STYLES = {
    "needed": (BLUE, "o"),
    "replaceable": (ORANGE, "D"),
    "relied on": (GREEN, "^"),
    "no evidence": (GREY, "x"),
    "related features together": (BLACK, "s"),
}


def cost_chart(report: "Report", top: int) -> Picture:
    """A row for each of the `top` costs. Features with a positive verdict are the last to go."""
    features = report.table.assign(kind=report.table["verdict"].str.replace("_", " "))
    groups = report.groups[report.groups["costs"]].assign(kind="related features together")
    groups.index = pd.Index([listed(members, most=4) for members in groups["features"]])
    measured = pd.concat([features, groups]).dropna(subset="cost")
    measured["found"] = measured["kind"] != "no evidence"
    rows = measured.sort_values(["found", "cost"], ascending=False).head(top)
    rows = rows.sort_values("cost", ascending=False)

    words = report.words
    scale, label = 1.0, f"fall in {words.name} when dropped"
    if words.is_loss and report.cv_score != 0:
        scale, label = 100 / abs(report.cv_score), f"rise in {words.name} when dropped (%)"

    names = labels(rows.index)
    rows["place"], height = stacked_rows(names, least=0.32)
    fig, ax = figure(size=(8, 1.9 + height))
    for kind, (shade, marker) in _STYLES.items():
        own = rows[rows["kind"] == kind]
        if len(own):
            places = own["place"]
            ax.hlines(places, scale * own["cost_low"], scale * own["cost_high"], shade, lw=2.5)
            ax.plot(scale * own["cost"], places, marker, color=shade, markersize=8, label=kind)
    ax.axvline(0, color="lightgrey", zorder=0)
    ax.set_yticks(rows["place"], names)
    ax.set(xlabel=label, ylim=(height, 0))
    ax.xaxis.set_major_formatter("{x:z,.10g}")
    close = {"handlelength": 1.2, "handletextpad": 0.2, "columnspacing": 1}
    fig.legend(loc="outside lower center", ncols=5, frameon=False, fontsize=12, **close)

    title = "What it costs to drop each feature and retrain"
    n_shown = (rows["kind"] != "related features together").sum()
    if n_shown < len(features):
        title += f" ({n_shown} of {len(features)})"
    described = [f"{name} {number(scale * row.cost)} ({row.kind})" for name, row in rows.iterrows()]
    return show(fig, title, alt=f"The {label}, with intervals: {listed(described)}.")
