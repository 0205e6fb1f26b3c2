"""The result of an audit, as tables, as text and as HTML."""

import base64
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..nodes import Array
from .costs import ALPHA
from .groups import THRESHOLD
from .splitting import MIN_SEGMENT_ROWS
from .verdicts import listed

if TYPE_CHECKING:
    from ..teaching.plots import Picture

_GROUP_RULE = (
    "Features form a group when their mean association (rank correlation, or its counterpart "
    f"for categories) is at least {THRESHOLD}."
)


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What `audit` found. A cost is a fall in the score, so a positive one is a loss."""

    table: pd.DataFrame  # a row for each feature
    groups: pd.DataFrame  # a row for each group of stand-ins
    segments: pd.DataFrame  # a row for each tested segment and each feature or group
    by_fold: pd.DataFrame  # the four measures, a row for each fold and feature
    keep: list[Any]
    margin: float  # the score that `keep` was allowed to lose
    full_score: float  # of all the features, on the held-out rows
    keep_score: float  # of `keep`, on the held-out rows
    scoring: str
    held_out: Array  # the positions of the rows that took no part in any choice
    untested_segments: list[Any]
    n_fits: int

    @property
    def measures(self) -> pd.DataFrame:
        """The four measures, averaged over the folds."""
        return self.table[self.by_fold.columns]

    @property
    def ranks(self) -> pd.DataFrame:
        """Each feature's place by each measure. 1 is the most important."""
        ranks = self.table[[f"{name}_rank" for name in self.by_fold]]
        return ranks.set_axis(self.by_fold.columns, axis=1)

    @property
    def sentences(self) -> list[str]:
        """Each feature's verdict in words."""
        return self.table["reason"].tolist()

    @property
    def summary(self) -> list[str]:
        """What to keep, how well that scored, and any warnings, in words."""
        n, dropped = len(self.table), self.table.index[~self.table["keep"]].tolist()
        scored = f"On {len(self.held_out):,} held-out rows that took no part in the choice"
        if dropped:
            lines = [
                f"Keep {len(self.keep)} of {n} features: {listed(self.keep)}.",
                f"In the folds, dropping {listed(dropped)} cost less than the margin of "
                f"{self.margin:.3g}, with {1 - ALPHA:.0%} confidence.",
                f"{scored}, the kept features score {self.keep_score:.4g} and all features "
                f"{self.full_score:.4g} ({self.scoring}; higher is better).",
            ]
            if self.full_score - self.keep_score > self.margin:
                lines.append(
                    "That gap is wider than the margin. One split is noisy, but check on more "
                    "data before dropping anything."
                )
        else:
            why = f"no smaller set was shown to stay within the margin of {self.margin:.3g}"
            if self.margin == 0:
                why = "the model does no better than a constant prediction, so improve it first"
            lines = [
                f"Keep every feature: {why}.",
                f"{scored}, they score {self.full_score:.4g} ({self.scoring}; higher is better).",
            ]
        if self.untested_segments:
            lines.append(
                f"Segments not tested: {listed(self.untested_segments)}. A segment needs "
                f"{MIN_SEGMENT_ROWS} test rows and a defined score in every fold."
            )
        return lines

    def chart(self) -> "Picture":
        """How each feature's rank changes from one measure to the next."""
        from ..teaching.plots import rank_chart

        return rank_chart(self.measures, title="Rank of each feature by four measures")

    def __repr__(self) -> str:
        table = self.table[["verdict", "keep"]].join(self.ranks.add_suffix("_rank"))
        table = table.assign(cost=_intervals(self.table)).rename_axis(None)
        groups = [
            f"{label}: {listed(members)}; cost {cost}"
            for label, members, cost in zip(
                self.groups.index, self.groups["features"], _intervals(self.groups), strict=True
            )
        ]
        parts = [[self._title()], [table.to_string()], groups, self.sentences, self.summary]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def _repr_html_(self) -> str:
        decision = self.table[["verdict", "keep", "group"]].assign(cost=_intervals(self.table))
        measures = {
            name: [
                f"{mean:.3g} ± {std:.2g} (rank {rank})"
                for mean, std, rank in self.table[[name, f"{name}_std", f"{name}_rank"]].itertuples(
                    index=False
                )
            ]
            for name in self.by_fold
        }
        chart = self.chart()
        png = base64.b64encode(chart.png).decode()
        parts = [
            _tag("h3", self._title()),
            *(_tag("p", line) for line in self.summary),
            _table("Verdicts, and the cost of dropping each feature with its interval", decision),
            f"<ul>{''.join(_tag('li', sentence) for sentence in self.sentences)}</ul>",
            _tag("p", _GROUP_RULE + ("" if len(self.groups) else " There is no such group.")),
        ]
        if len(self.groups):
            groups = {
                "features": [", ".join(members) for members in self.groups["features"]],
                "association": self.groups["association"].map("{:.2f}".format),
                "cost": _intervals(self.groups),
            }
            parts.append(_table("The cost of dropping each group", pd.DataFrame(groups)))
        if len(self.segments):
            segments = self.segments[["costs"]].assign(cost=_intervals(self.segments))
            parts.append(_table("The cost within each segment", segments))
        parts += [
            _table(
                "Four measures: mean ± standard deviation over the folds",
                pd.DataFrame(measures, index=self.table.index),
            ),
            f'<img src="data:image/png;base64,{png}" alt="{escape(chart.alt)}" '
            'style="max-width:100%">',
        ]
        # The classes stop MathJax from reading what lies between two $ in names as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _title(self) -> str:
        return f"Audit of {len(self.table)} features, from {self.n_fits} fits"


def _intervals(table: pd.DataFrame) -> list[str]:
    rows = table[["cost", "cost_low", "cost_high"]].itertuples(index=False)
    return [f"{mean:.3g} ({low:.3g} to {high:.3g})" for mean, low, high in rows]


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(caption: str, table: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        html = table.reset_index().to_html(index=False, border=0, escape=True)
    return html.replace("<thead>", f"{_tag('caption', caption)}<thead>", 1)
