"""The chart of costs with their intervals."""

from typing import TYPE_CHECKING

import pandas as pd

from ..teaching.pictures import BLACK, BLUE, GREEN, GREY, ORANGE, Picture, figure, labels, show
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
    most_lines = max(name.count("\n") + 1 for name in names)
    fig, ax = figure(size=(8, 1.9 + (0.12 + 0.2 * most_lines) * len(rows)))
    for kind, (shade, marker) in _STYLES.items():
        places = [i for i, own in enumerate(rows["kind"]) if own == kind]
        if places:
            own = rows.iloc[places]
            ax.hlines(places, scale * own["cost_low"], scale * own["cost_high"], shade, lw=2.5)
            ax.plot(scale * own["cost"], places, marker, color=shade, markersize=8, label=kind)
    ax.axvline(0, color="lightgrey", zorder=0)
    ax.set_yticks(range(len(rows)), names)
    ax.set(xlabel=label, ylim=(len(rows) - 0.4, -0.6))
    ax.xaxis.set_major_formatter("{x:z,.10g}")
    fig.legend(
        loc="outside lower center", ncols=5, frameon=False, handletextpad=0.1, columnspacing=1
    )

    title = "What it costs to drop each feature and retrain"
    n_shown = (rows["kind"] != "related features together").sum()
    if n_shown < len(features):
        title += f" ({n_shown} of {len(features)})"
    described = [f"{name} {number(scale * row.cost)} ({row.kind})" for name, row in rows.iterrows()]
    return show(fig, title, alt=f"The {label}, with intervals: {listed(described)}.")
