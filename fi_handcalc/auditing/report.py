"""The result of an audit: its tables, and its decision in words."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import HandCalcError
from ..model.nodes import Array
from . import page
from .costs import ALPHA
from .scores import MIN_SEGMENT_ROWS
from .words import ScoreWords, listed, number, percent

if TYPE_CHECKING:
    from ..teaching.pictures import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What `audit` found. A cost is a fall in the score, so a positive one is a loss.

    Examples
    --------
    >>> from lightgbm import LGBMClassifier
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.true_twins()
    >>> report = fi.audit(LGBMClassifier(n_estimators=30, verbose=-1), X, y, random_state=0)
    >>> report.table.loc["C", "verdict"]
    'needed'
    >>> smaller = X[report.keep]
    """

    table: pd.DataFrame  #: a row for each feature, with its verdict, measures, cost and reason
    groups: pd.DataFrame  #: a row for each group of closely related features
    segments: pd.DataFrame  #: a row for each tested segment and each feature or group
    by_fold: pd.DataFrame  #: the measures, a row for each fold and feature
    keep: list[Any]  #: the columns of the smaller set, so that ``X[report.keep]`` works
    margin: float  #: the allowance, or how much score `keep` was allowed to lose
    allowed_percent: float  #: the allowance as a percentage of the full model's score or loss
    cv_score: float  #: the score of all the features, cross-validated on all the rows
    full_score: float  #: the score of all the features on the held-out rows
    keep_score: float  #: the score of `keep` on the held-out rows
    scoring: str  #: scikit-learn's name for the score
    held_out: Array  #: the positions of the rows that were set aside while `keep` was chosen
    untested_segments: list[Any]  #: the segments that were too small, or had no score
    n_fits: int  #: how many models were trained, constant predictions included
    method: list[str]  #: how the rows were split, what that assumes, and which score was used
    notes: list[str]  #: anything unusual in how the model was retrained
    held_as_text: list[str]  #: features of amounts or dates that the model got as labels
    subject: str  #: the kind of model, and the name of its target
    words: ScoreWords  #: how the report speaks of the score

    @property
    def measures(self) -> pd.DataFrame:
        """The measures, averaged over the folds. Without readable trees, only permutation."""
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
        """The decision, how it was reached, how well it scored and any warnings, in words."""
        return [*self.decision, *self.method, *self.evidence]

    @property
    def decision(self) -> list[str]:
        """What to keep, and which features got which verdict."""
        advice = self._advice()
        if self.held_as_text:
            advice += (
                f" Amounts or dates are held as text in {listed(self.held_as_text)}, which may "
                "hide their use from the model, so they stay. Turn them into numbers, and audit "
                "again."
            )
        if verdicts := self._verdict_lists():
            return [advice, " ".join(verdicts)]
        return [advice]

    def _advice(self) -> str:
        table = self.table
        kept = table.index[table["keep"]].tolist()
        dropped = table.index[~table["keep"]].tolist()
        if dropped:
            advice = (
                f"Keep {len(kept)} of {len(table)} features: {listed(kept)}. "
                f"You can drop {listed(dropped)}."
            )
            if self._lost_more_than_allowed():
                advice += " Check on more data first: the last test was less favourable."
            return advice
        if self._allowance == 0:
            return (
                "Keep every feature: as far as these rows show, the model does no better than a "
                "constant prediction, so improve it first."
            )
        advice = "Keep every feature: no smaller set was shown to do nearly as well."
        if idle := table.index[table["verdict"] == "no_evidence"].tolist():
            advice += f" No use was shown for {listed(idle)}, but these rows cannot rule one out."
        return advice

    def _verdict_lists(self) -> list[str]:
        """A sentence for each kind of finding, with its strongest features first."""
        table = self.table.sort_values("permutation", ascending=False, kind="stable")
        headings = {
            "Needed": table["verdict"] == "needed",
            "Replaceable by others": table["verdict"] == "replaceable",
            "Relied on": table["verdict"] == "relied_on",
            "The model is better without": table["helps"],
        }
        sentences = []
        for heading, applies in headings.items():
            if names := table.index[applies].tolist():
                sentences.append(f"{heading}: {listed(names, most=6)}.")
        return sentences

    @property
    def _allowance(self) -> float:
        """The field `margin`, by the name that cannot be taken for a raw prediction."""
        return self.margin

    def _lost_more_than_allowed(self) -> bool:
        return self.full_score - self.keep_score > self._allowance

    @property
    def evidence(self) -> list[str]:
        """What the smaller set was allowed to lose, how it scored, and any warnings."""
        words, share = self.words, percent(self.allowed_percent / 100)
        if words.is_loss:
            allowed = f"{share} more {words.name}"
        else:
            allowed = f"{number(self._allowance)} less {words.name} ({share} of it)"
        held_out = f"On {len(self.held_out):,} rows that were set aside, the {words.name} is"
        lines = []
        if self.table["keep"].all():
            if self._allowance > 0:
                lines.append(f"A smaller set was allowed {allowed}.")
            lines.append(f"{held_out} {words.value(self.full_score)}.")
        else:
            lines.append(
                f"The smaller set was allowed {allowed}. In cross-validation it stayed within "
                f"that, with {1 - ALPHA:.0%} confidence."
            )
            lines.append(
                f"{held_out} {words.value(self.keep_score)} with the kept features and "
                f"{words.value(self.full_score)} with all."
            )
            if self._lost_more_than_allowed():
                lines.append("That gap is wider than was allowed, though one split is noisy.")
        lines += self.notes
        if self.untested_segments:
            lines.append(
                f"Segments not tested: {listed(self.untested_segments)}. A segment needs "
                f"{MIN_SEGMENT_ROWS} test rows, from several groups or stretches of time if there "
                "are any, and a defined score."
            )
        return lines

    def cost_chart(self, top: int = 20) -> "Picture":
        """The cost of dropping each feature, with its interval. The picture has a ``save``."""
        from .chart import cost_chart

        return cost_chart(self, top)

    def chart(self) -> "Picture":
        """How each feature's rank changes from one measure to the next."""
        from ..teaching.plots import rank_chart

        return rank_chart(self.measures, title="Rank of each feature by each measure")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report as one HTML page that needs no other file. Returns its path."""
        path = Path(path).expanduser()
        if path.suffix.lower() not in (".html", ".htm"):
            raise HandCalcError(
                f"The report is a web page, so {path.name!r} has to end in .html. For a "
                "spreadsheet, use report.table.to_csv(...)."
            )
        path.write_text(page.document(self), encoding="utf-8")
        return path

    def __repr__(self) -> str:
        return page.text(self)

    def _repr_html_(self) -> str:
        return page.fragment(self)
