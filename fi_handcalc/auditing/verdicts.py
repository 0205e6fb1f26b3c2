"""Turn the findings into a verdict and a sentence for each feature."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..model.nodes import Array
from .costs import OVERALL
from .findings import Findings
from .words import ScoreWords, cluster_label, listed


@dataclass(frozen=True, kw_only=True)
class Judge:
    found: Findings
    stand_ins: dict[int, list[int]]  # for each replaceable feature
    missed: set[int]  # the features that the folds had too few rows to use
    dropped: set[int]  # the features that the smaller set goes without
    segment_names: list[str]
    words: ScoreWords
    full_score: Array  # in each scope

    def table(self) -> pd.DataFrame:
        found, features = self.found, self.found.features
        label_of = {}
        for number, cluster in enumerate(found.clusters):
            for feature in cluster:
                label_of[feature] = cluster_label(number)

        rows = []
        for feature in range(len(features)):
            verdict, reason = self._verdict(feature)
            if found.helps[feature]:
                cost = found.drop.mean[feature, OVERALL]
                change = self.words.change(cost, self.full_score[OVERALL])
                reason += f" Dropping it helps: that {change}."
            rows.append(
                {
                    "verdict": verdict,
                    "keep": feature not in self.dropped,
                    "group": label_of.get(feature, ""),
                    "stand_ins": features.names_of(self.stand_ins.get(feature, [])),
                    "reason": reason,
                    "helps": bool(found.helps[feature]),
                }
            )
        return pd.DataFrame(rows, index=pd.Index(features.names, name="feature"))

    def _verdict(self, feature: int) -> tuple[str, str]:
        """The first verdict that applies, and the reason for it."""
        found, name = self.found, self.found.features.names[feature]
        if found.needed[feature].any():
            return "needed", f"{name} is needed: dropping it {self._dropping(feature)}."
        if feature in self.stand_ins:
            return "replaceable", f"{name} is replaceable: {self._why_replaceable(feature)}"
        if found.relied_on[feature].any():
            return "relied_on", (
                f"{name} is relied on: shuffling it {self._shuffling(feature)}. "
                f"{self._why_not_needed(feature)}"
            )
        relatives, cluster_entry = self._cluster_of(feature)
        if found.relied_on[cluster_entry].any():
            return "relied_on", (
                f"{name} is relied on together with {listed(found.features.names_of(relatives))}: "
                f"shuffling them all {self._shuffling(cluster_entry)}. "
                "Its own part in that is not known."
            )
        if feature in self.missed:
            return "no_evidence", (
                f"{name} could not be tested: the model of all the rows uses it, but the folds "
                "had too few rows to do so. It is kept."
            )
        reason = f"There is no evidence that the model gains from {name}."
        if not found.helps[feature]:
            reason += " That is not proof that it is useless."
        return "no_evidence", reason

    def _cluster_of(self, feature: int) -> tuple[list[int], int]:
        """A feature's relatives, and their cluster's entry. With none, it stands for itself."""
        for cluster in self.found.clusters:
            if feature in cluster:
                relatives = [other for other in cluster if other != feature]
                return relatives, self.found.entry_of(cluster)
        return [], feature

    def _why_replaceable(self, feature: int) -> str:
        found, stand_ins = self.found, self.stand_ins[feature]
        relatives, cluster_entry = self._cluster_of(feature)
        opening = f"{listed(found.features.names_of(stand_ins), most=5)} can stand in"
        if stand_ins == relatives and found.needed[cluster_entry].any():
            return f"{opening}, but dropping them all {self._dropping(cluster_entry)}."
        if not found.relied_on[feature].any():
            return f"{opening}. Shuffling them all {self._shuffling(cluster_entry)}."
        return (
            f"{opening}. Shuffling it {self._shuffling(feature)}, but a model that is trained "
            "without it leans on the others, and makes up for most of that."
        )

    def _why_not_needed(self, feature: int) -> str:
        if feature in self.dropped:
            return "Even so, a new model does nearly as well without it."
        if not self.found.was_retrained(feature):
            return "No model was trained without it; name it in feature_groups to try that."
        if self.found.helps[feature]:
            return "A new model can do without it."
        return "These rows cannot tell whether a new model could do without it."

    def _dropping(self, entry: int) -> str:
        return self._changes(self.found.drop.mean[entry], self.found.needed[entry])

    def _shuffling(self, entry: int) -> str:
        return self._changes(self.found.shuffle.cost.mean[entry], self.found.relied_on[entry])

    def _changes(self, costs: Array, shown: Array) -> str:
        """As in "raises the log loss by 3% overall and by 80% in segment dormant"."""
        parts: list[str] = []
        for scope in np.flatnonzero(shown).tolist():
            cost, full_score = costs[scope], self.full_score[scope]
            if parts:  # only the first part has the verb
                change = f"by {self.words.amount(cost, full_score)}"
            else:
                change = self.words.change(cost, full_score)
            parts.append(change + self._where(scope))
        return listed(parts)

    def _where(self, scope: int) -> str:
        if scope != OVERALL:
            return f" in segment {self.segment_names[scope - 1]}"
        return " overall" if self.segment_names else ""
