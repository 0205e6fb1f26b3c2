"""Turn the costs into a verdict and a sentence for each feature."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .costs import Cost


def verdicts(
    names: list[str], groups: list[list[int]], segments: list[Any], cost: Cost
) -> pd.DataFrame:
    """`cost` has a row for each feature and then each group; its first column is all rows."""

    def finding(row: int) -> str:
        shown = np.flatnonzero(cost.shown[row])
        places = ["overall", *(f"in segment {label}" for label in segments)]
        return listed([f"{cost.mean[row, i]:.3g} {places[i]}" for i in shown])

    group_of = {i: number for number, group in enumerate(groups) for i in group}
    rows = []
    for i, name in enumerate(names):
        number = group_of.get(i)
        others = [] if number is None else [names[j] for j in groups[number] if j != i]
        if cost.shown[i].any():
            verdict, reason = "needed", f"{name} is needed: dropping it costs {finding(i)}."
        elif number is not None and cost.shown[len(names) + number].any():
            verdict = "replaceable"
            reason = (
                f"{name} is replaceable: dropping it shows no cost while {listed(others)} can "
                f"stand in, but dropping the whole group costs {finding(len(names) + number)}."
            )
        else:
            verdict = "no_evidence"
            how = ", alone or with its group," if others else ""
            reason = (
                f"There is no evidence that dropping {name}{how} costs anything. "
                "That is not proof that it is useless."
            )
        group = "" if number is None else group_label(number)
        rows.append((verdict, group, others if verdict == "replaceable" else [], reason))
    columns = ["verdict", "group", "stand_ins", "reason"]
    return pd.DataFrame(rows, columns=columns, index=pd.Index(names, name="feature"))


def group_label(number: int) -> str:
    return f"group {number + 1}"


def listed(items: Sequence[Any], most: int = 12) -> str:
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
