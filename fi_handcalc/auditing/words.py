"""Put scores, costs and lists into words that need no knowledge of scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_NAMES = {
    "neg_root_mean_squared_error": "root mean squared error",
    "neg_brier_score": "Brier score",
    "roc_auc": "AUC",
    "roc_auc_ovr": "AUC",
    "roc_auc_ovo": "AUC",
    "r2": "R²",
    "f1": "F1",
}


@dataclass(frozen=True)
class ScoreWords:
    """How to speak of one score. scikit-learn negates a loss; people do not."""

    scoring: str | None  # scikit-learn's name, if it has one

    @property
    def is_loss(self) -> bool:
        return str(self.scoring).startswith("neg_")

    @property
    def name(self) -> str:
        if self.scoring is None:
            return "score"
        plain = self.scoring.removeprefix("neg_").replace("_", " ")
        return _NAMES.get(self.scoring, plain)

    def value(self, score: float) -> str:
        return number(-score if self.is_loss else score, digits=4)

    def amount(self, cost: float, full_score: float) -> str:
        """A change in a loss as a percentage of the loss, and in any other score as it is."""
        if self.is_loss and full_score != 0:
            return percent(cost / abs(full_score))
        return number(cost)

    def change(self, cost: float, full_score: float) -> str:
        """As in "raises the log loss by 12%" or "lowers the AUC by 0.03"."""
        if self.is_loss:
            verb = "raises" if cost > 0 else "lowers"
        else:
            verb = "lowers" if cost > 0 else "raises"
        return f"{verb} the {self.name} by {self.amount(abs(cost), full_score)}"


def number(value: float, digits: int = 3) -> str:
    """A number to a few digits, with no exponent: 10,100 or 0.00123."""
    if value == 0 or not np.isfinite(value):
        return f"{value:z.0f}"
    power_of_ten = int(np.floor(np.log10(abs(value))))
    decimals = np.clip(digits - 1 - power_of_ten, 0, 15)
    return f"{value:z,.{decimals}f}"


def percent(share: float) -> str:
    """As in 12%, 1.2% or 0.01%. The limits are where rounding reaches 10% and 0.1%."""
    if abs(share) >= 0.0995:
        return f"{share:,.0%}"
    if abs(share) >= 0.00095 or share == 0:
        return f"{share:z.1%}"
    return f"{share:z.2%}"


def cluster_label(number: int) -> str:
    return f"group {number + 1}"


def listed(items: Sequence[Any], most: int = 12) -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most} more")
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"
