"""A report as plain text, as HTML for a notebook, and as a whole web page."""

import base64
import textwrap
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .related import THRESHOLD
from .words import listed, number

if TYPE_CHECKING:
    from .report import Report

_VERDICTS = {
    "needed": "A model that is trained without it is worse.",
    "replaceable": "Other features can do its work. It may go only while enough of them stay.",
    "relied on": "The model gains from it. Neither a need for it nor a stand-in was shown.",
    "no evidence": "No benefit was shown, which is not proof that there is none.",
}
_INTERVALS = (
    "Each cost is what is lost when that one feature is dropped and the model is trained again, so "
    "costs do not add up. The intervals allow for the number of features tested: a report has "
    "about a 5% chance of any false finding. The verdicts describe this model, not what causes "
    "the target."
)
_STYLE = """
.fi-audit { max-width: 56rem; line-height: 1.5; overflow-wrap: break-word }
.fi-audit .decision { border-left: 4px solid #0072B2; padding: 0.1rem 1rem; margin: 1rem 0 }
.fi-audit .decision p:first-child { font-size: 1.15em; font-weight: 600 }
.fi-audit img { max-width: 100%; width: 46rem }
.fi-audit .wide { overflow-x: auto }
.fi-audit table { border-collapse: collapse; table-layout: auto; margin: 0.5rem 0;
  font-size: 0.9em }
.fi-audit table th, .fi-audit table td { text-align: left; vertical-align: top;
  padding: 0.35rem 0.8rem 0.35rem 0; border-bottom: 1px solid #8884 }
.fi-audit .features td:is(:nth-child(3), :nth-child(4)) { white-space: nowrap }
.fi-audit .features td:last-child { min-width: 16rem }
.fi-audit tr { break-inside: avoid }
.fi-audit dt { font-weight: 600 }
"""
_PAGE_STYLE = """
body { font-family: system-ui, sans-serif; color: #222; background: white;
  max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem } h2 { font-size: 1.15rem; margin-top: 2rem }
"""


def text(report: "Report") -> str:
    table = report.table[["verdict", "keep"]].assign(cost=_intervals(report, report.table))
    table = table.join(report.ranks.add_suffix("_rank")).rename_axis(None)
    clusters = report.groups.assign(interval=_intervals(report, report.groups))
    cluster_lines = []
    for label, cluster in clusters.iterrows():
        cluster_lines.append(f"{label}: {listed(cluster['features'])}; cost {cluster['interval']}")
    parts = [
        _wrapped(report.summary),
        table.to_string(),
        _wrapped(cluster_lines),
        _wrapped(report.sentences),
    ]
    return "\n\n".join(part for part in parts if part)


def document(report: "Report") -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Feature audit</title><style>{_PAGE_STYLE}</style></head>\n"
        f"<body>{fragment(report, level=1)}</body></html>\n"
    )


def fragment(report: "Report", level: int = 3) -> str:
    """`level` is that of the first heading."""

    def heading(words: str) -> str:
        return _tag(f"h{level + 1}", words)

    parts = [
        _tag(f"h{level}", "Which features does the model need?"),
        _tag("p", f"The model: {report.subject}."),
        f'<div class="decision">{_paragraphs(report.decision)}</div>',
        _paragraphs(report.method),
        _chart(report),
        heading("How sure is this?"),
        _paragraphs([*report.evidence, _INTERVALS]),
        heading("Each feature"),
        f'<div class="features">{_table(_features(report))}</div>',
        _definitions(_VERDICTS),
    ]
    if len(report.groups):
        rule = (
            "These features go closely together: their mean association (rank correlation, or its "
            f"counterpart for categories) is at least {THRESHOLD}."
        )
        parts += [heading("Related features"), _tag("p", rule), _table(_clusters(report))]
    if len(report.segments):
        parts += [heading("Within each segment"), _table(_segments(report))]
    parts += [
        heading("Importance measures"),
        _tag("p", "For reference: mean ± standard deviation over the folds, and the rank."),
        _table(_measures(report)),
        _tag("p", f"Made by fi-handcalc, from {report.n_fits:,} fits."),
    ]
    # The last two classes stop MathJax from reading what lies between two $ in names as a formula.
    return (
        f'<div class="fi-audit tex2jax_ignore mathjax_ignore"><style>{_STYLE}</style>'
        f"{''.join(parts)}</div>"
    )


def _chart(report: "Report") -> str:
    """The picture is inside the page, so that the page needs no other file."""
    chart = report.cost_chart()
    encoded = base64.b64encode(chart.png).decode()
    return f'<img src="data:image/png;base64,{encoded}" alt="{escape(chart.alt)}">'


def _features(report: "Report") -> pd.DataFrame:
    """Needed features first, and within a verdict the costliest."""
    place = {verdict.replace(" ", "_"): i for i, verdict in enumerate(_VERDICTS)}
    table = report.table.assign(place=report.table["verdict"].map(place))
    table = table.sort_values(["place", "cost"], ascending=[True, False])
    return pd.DataFrame(
        {
            "feature": table.index,
            "decision": np.where(table["keep"], "keep", "drop"),
            "verdict": table["verdict"].str.replace("_", " "),
            "cost of dropping": _intervals(report, table),
            "why": table["reason"],
        }
    )


def _clusters(report: "Report") -> pd.DataFrame:
    clusters = report.groups
    return pd.DataFrame(
        {
            "group": clusters.index,
            "features": [", ".join(members) for members in clusters["features"]],
            "association": [f"{association:.2f}" for association in clusters["association"]],
            "cost of dropping all": _intervals(report, clusters),
        }
    )


def _segments(report: "Report") -> pd.DataFrame:
    segments = report.segments.dropna(subset="cost")
    return pd.DataFrame(
        {
            "segment": segments.index.get_level_values("segment").astype(str),
            "dropped": segments.index.get_level_values("dropped"),
            "shown to cost": np.where(segments["costs"], "yes", "no"),
            f"cost in {report.words.name}": _formatted(segments, number),
        }
    )


def _measures(report: "Report") -> pd.DataFrame:
    columns = {"feature": list(report.table.index)}
    for name in report.by_fold:
        rows = report.table[[name, f"{name}_std", f"{name}_rank"]].itertuples(index=False)
        columns[name.replace("_", " ")] = [
            f"{number(mean)} ± {number(std, 2)} (rank {rank})" for mean, std, rank in rows
        ]
    return pd.DataFrame(columns)


def _intervals(report: "Report", table: pd.DataFrame) -> list[str]:
    """Each cost with its interval, as a percentage if the score is a loss."""
    return _formatted(table, lambda cost: report.words.amount(cost, report.cv_score))


def _formatted(table: pd.DataFrame, amount: Callable[[float], str]) -> list[str]:
    cells = []
    for mean, low, high in table[["cost", "cost_low", "cost_high"]].itertuples(index=False):
        if np.isnan(mean):
            cells.append("not retrained")
        else:
            cells.append(f"{amount(mean)} ({amount(low)} to {amount(high)})")
    return cells


def _wrapped(lines: list[str]) -> str:
    return "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)


def _tag(name: str, words: str) -> str:
    return f"<{name}>{escape(words)}</{name}>"


def _paragraphs(lines: list[str]) -> str:
    return "".join(_tag("p", line) for line in lines)


def _definitions(meanings: dict[str, str]) -> str:
    items = ""
    for term, meaning in meanings.items():
        items += _tag("dt", term) + _tag("dd", meaning)
    return f"<dl>{items}</dl>"


def _table(table: pd.DataFrame) -> str:
    head = "".join(_tag("th", name) for name in table)
    rows = []
    for row in table.itertuples(index=False):
        cells = "".join(_tag("td", str(cell)) for cell in row)
        rows.append(f"<tr>{cells}</tr>")
    contents = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    return f'<div class="wide"><table>{contents}</table></div>'
