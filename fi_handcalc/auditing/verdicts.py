"""Turn the findings into a verdict and a sentence for each feature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..model.nodes import Array
from .findings import Findings
from .words import ScoreWords, listed


def group_label(number: int) -> str:
    return f"group {number + 1}"


@dataclass(frozen=True)
class Judge:
    found: Findings
    names: list[str]
    related: list[list[int]]
    segments: list[str]
    words: ScoreWords
    full_score: Array  # over all the rows, and in each segment
    missed: set[int]  # the features that the folds had too few rows to use
    dropped: set[int]  # the features that the smaller set goes without

    def table(self) -> pd.DataFrame:
        group_of = {i: number for number, group in enumerate(self.related) for i in group}
        rows = []
        for i in range(len(self.names)):
            number = group_of.get(i)
            verdict, reason = self._verdict(i, number)
            if self.found.helps[i]:
                gain = self.words.change(self.found.drop.mean[i, 0], self.full_score[0])
                reason += f" Dropping it helps: that {gain}."
            rows.append(
                {
                    "verdict": verdict,
                    "keep": i not in self.dropped,
                    "group": "" if number is None else group_label(number),
                    "stand_ins": [self.names[j] for j in self.found.stand_ins.get(i, [])],
                    "reason": reason,
                    "helps": bool(self.found.helps[i]),
                }
            )
        return pd.DataFrame(rows, index=pd.Index(self.names, name="feature"))

    def _verdict(self, i: int, group_number: int | None) -> tuple[str, str]:
        found, name = self.found, self.names[i]
        if found.costs[i].any():
            return "needed", f"{name} is needed: dropping it {self._dropping(i)}."

        relatives, group = [], i  # a feature with no relatives is its own group
        if group_number is not None:
            relatives = [j for j in self.related[group_number] if j != i]
            group = len(self.names) + group_number

        if i in found.stand_ins:
            stand_ins = listed([self.names[j] for j in found.stand_ins[i]], most=5)
            opening = f"{name} is replaceable: {stand_ins} can stand in"
            if found.stand_ins[i] == relatives and found.costs[group].any():
                return "replaceable", f"{opening}, but dropping them all {self._dropping(group)}."
            if not found.relied_on[i].any():
                return "replaceable", f"{opening}. Shuffling them all {self._shuffling(group)}."
            return "replaceable", (
                f"{opening}. Shuffling it {self._shuffling(i)}, but a model that is trained "
                "without it leans on the others, and makes up for most of that."
            )

        if found.relied_on[i].any():
            doubt = "These rows cannot tell whether a new model could do without it."
            if i in self.dropped:
                doubt = "Even so, a new model does nearly as well without it."
            elif np.isnan(found.drop.mean[i, 0]):
                doubt = "No model was trained without it; name it in feature_groups to try that."
            elif found.helps[i]:
                doubt = "A new model can do without it."
            return "relied_on", f"{name} is relied on: shuffling it {self._shuffling(i)}. {doubt}"
        if found.relied_on[group].any():
            return "relied_on", (
                f"{name} is relied on together with {listed([self.names[j] for j in relatives])}: "
                f"shuffling them all {self._shuffling(group)}. Its own part in that is not known."
            )

        if i in self.missed:
            return "no_evidence", (
                f"{name} could not be tested: the model of all the rows uses it, but the folds "
                "had too few rows to do so. It is kept."
            )
        if found.helps[i]:
            return "no_evidence", f"There is no evidence that the model gains from {name}."
        return "no_evidence", (
            f"There is no evidence that the model gains from {name}. "
            "That is not proof that it is useless."
        )

    def _dropping(self, row: int) -> str:
        return self._changes(self.found.drop.mean[row], self.found.costs[row])

    def _shuffling(self, row: int) -> str:
        return self._changes(self.found.shuffle.cost.mean[row], self.found.relied_on[row])

    def _changes(self, costs: Array, shown: Array) -> str:
        """As in "raises the log loss by 3% overall and by 80% in segment dormant"."""
        places = [" overall" if self.segments else ""]
        places += [f" in segment {label}" for label in self.segments]
        first, *others = np.flatnonzero(shown)
        parts = [self.words.change(costs[first], self.full_score[first]) + places[first]]
        parts += [
            f"by {self.words.amount(costs[k], self.full_score[k])}{places[k]}" for k in others
        ]
        return listed(parts)
