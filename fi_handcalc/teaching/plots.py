"""Importance bars, and a chart of ranks across measures."""

import numpy as np
import pandas as pd

from ..translation.catalogues import say
from .pictures import (
    BLACK,
    Picture,
    colours,
    figure,
    labels,
    row_height,
    show,
    stacked_rows,
    wrapped,
)

BAR_ROW = 0.42  # inches


def ranking(importance: pd.Series) -> str:
    """The features from most to least important.

    Parameters
    ----------
    importance
        A number for each feature.

    Returns
    -------
    str
        The names, with ``>`` between them, or ``=`` where they tie.

    Examples
    --------
    >>> import pandas as pd
    >>> from fi_handcalc.teaching import ranking
    >>> ranking(pd.Series({"A": 9, "B": 1, "C": 5, "D": 1}))
    'A > C > B = D'
    """
    tiers = [" = ".join(map(str, tied.index)) for _, tied in importance.groupby(importance)]
    return " > ".join(reversed(tiers))


def bars(
    table: pd.DataFrame | pd.Series,
    *,
    title: str,
    alt: str | None = None,
    top: int = 12,
    one_scale: bool = False,
) -> Picture:
    """Draw a panel of bars for each measure.

    Parameters
    ----------
    table
        A row for each feature, and a column for each measure.
    title
        The finding, written above the picture.
    alt
        What a screen reader says after the title. By default, the rankings.
    top
        How many features to draw, by their mean rank.
    one_scale
        Whether all panels share a scale. That suits measures in the same units.

    Returns
    -------
    Picture
        It shows itself in a notebook.

    Examples
    --------
    >>> import pandas as pd
    >>> from fi_handcalc.teaching import bars
    >>> table = pd.DataFrame({"splits": [3, 9], "gain": [80, 20]}, index=["area", "age"])
    >>> bars(table, title="They disagree")
    <Figure: They disagree. splits: age > area; gain: area > age.>
    """
    table = _leading(pd.DataFrame(table), top)
    names = labels(table.index)
    places, height = stacked_rows(names, least=BAR_ROW)
    fig, axes = figure(table.shape[1], size=(8, 1.35 + height), sharey=True, squeeze=False)
    for ax, (measure, values) in zip(axes[0], table.items(), strict=True):
        drawn = ax.barh(places, values, height=0.8 * BAR_ROW, color=colours(table.index))
        largest = np.nanmax(np.abs(table if one_scale else values)) or 1
        decimals = 0 if (values % 1 == 0).all() else max(0, 2 - int(np.floor(np.log10(largest))))
        texts = ax.bar_label(drawn, [""] * len(values), padding=3, fontsize=12)
        for label, value in zip(texts, values, strict=True):
            label.set(text=f"{value:z,.{decimals}f}", ha="left", position=(3, 0))
            label.xy = (max(value, 0), label.xy[1])
        room = 1.05 + 0.13 * table.shape[1]
        ax.set(xticks=[], xlim=(min(0, 1.1 * values.min()), room * largest))
        ax.set_xlabel(_heading(measure, table))
        ax.spines[["left", "bottom"]].set_visible(False)
        ax.axvline(0, color=BLACK, linewidth=0.8, clip_on=False)  # a negative bar starts here too
        ax.tick_params(length=0)
    axes[0, 0].set_yticks(places, names)
    axes[0, 0].invert_yaxis()
    return show(fig, title, alt=alt or _orders(table))


def rank_chart(
    table: pd.DataFrame, *, title: str, alt: str | None = None, top: int = 12
) -> Picture:
    """Draw a line for each feature through its rank under each measure.

    Parameters
    ----------
    table
        A row for each feature, and a column for each measure.
    title
        The finding, written above the picture.
    alt
        What a screen reader says after the title. By default, the rankings.
    top
        How many features to draw, by their mean rank.

    Returns
    -------
    Picture
        It shows itself in a notebook.

    Examples
    --------
    >>> import pandas as pd
    >>> from fi_handcalc.teaching import rank_chart
    >>> table = pd.DataFrame({"splits": [3, 9], "gain": [80, 20]}, index=["area", "age"])
    >>> rank_chart(table, title="They disagree")
    <Figure: They disagree. splits: age > area; gain: area > age.>
    """
    shown = _leading(table, top)
    ranks = table.rank(ascending=False, method="min", na_option="bottom").loc[shown.index]
    heights = shown.rank(ascending=False, method="first", na_option="bottom")  # ties stand apart
    names = labels(shown.index)
    tallest = max(row_height(name, least=0.48) for name in names)  # any name may take any row
    fig, ax = figure(size=(8, 1.35 + tallest * len(names)))
    steps = np.arange(table.shape[1])
    for (name, height), shade in zip(heights.iterrows(), colours(shown.index), strict=True):
        ax.plot(steps, height, "o-", color=shade, linewidth=3, markersize=21, clip_on=False)
        for step, y, rank in zip(steps, height, ranks.loc[name], strict=True):
            ax.text(step, y, f"{rank:.0f}", ha="center", va="center_baseline", color="white",
                    fontsize=12, fontweight="bold")  # fmt: skip
    ax.set_xticks(steps, [_heading(measure, table) for measure in table.columns])
    ax.set_yticks(heights.iloc[:, 0], names)
    ax.set(xlim=(-0.2, steps[-1] + 0.2), ylim=(len(shown) + 0.5, 0.5))
    ax.set_xlabel(say("rank under each measure (1 is the most important)"))
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.tick_params(length=0)
    if max(map(len, names)) <= 12:
        right = ax.secondary_yaxis("right")
        right.set_yticks(heights.iloc[:, -1], names)
        right.tick_params(length=0, labelsize=12, labelcolor=BLACK)
        right.spines["right"].set_visible(False)
    return show(fig, title, alt=alt or _orders(shown))


def _leading(table: pd.DataFrame, top: int) -> pd.DataFrame:
    """The `top` rows by their mean rank, in the table's own order."""
    mean_rank = table.rank(ascending=False, na_option="bottom").mean(axis=1)
    return table[mean_rank.rank(method="first") <= top]


def _heading(measure: object, table: pd.DataFrame) -> str:
    return "\n".join(wrapped(measure, max(56 // table.shape[1], 12)))


def _orders(table: pd.DataFrame) -> str:
    return "; ".join(f"{measure}: {ranking(values)}" for measure, values in table.items()) + "."
