"""Which columns make up each feature of the report."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..errors import HandCalcError
from ..retraining import NOTHING, Columns, Problem


@dataclass(frozen=True)
class Features:
    """A feature's number is its place in these lists."""

    names: list[str]
    columns: list[Columns]
    asked_for: list[int]  # those that the user named in `feature_groups`

    def __len__(self) -> int:
        return len(self.names)

    def names_of(self, features: Iterable[int]) -> list[str]:
        return [self.names[feature] for feature in features]

    def columns_of(self, features: Iterable[int]) -> Columns:
        """All the columns of some features, as one set."""
        return NOTHING.union(*(self.columns[feature] for feature in features))


def features_of(problem: Problem, feature_groups: Any) -> Features:
    """First the user's feature groups, and then each column that is in none of them."""
    named = {} if feature_groups is None else problem.features(feature_groups)
    taken = NOTHING
    for name, columns in named.items():
        if shared := taken & columns:
            raise HandCalcError(
                f"{problem.names[min(shared)]!r} is in {name!r} and in another of feature_groups, "
                "so it could not go with one and stay with the other. Put it in only one, or "
                "compare such sets with drop_column_importance."
            )
        taken |= columns

    others = {}
    for name, columns in problem.features().items():
        if columns.isdisjoint(taken):
            others[name] = columns
    if clash := named.keys() & others.keys():
        raise HandCalcError(f"{min(clash)!r} names both a feature group and a column. Rename one.")

    every = named | others
    return Features(list(every), list(every.values()), asked_for=list(range(len(named))))
