"""An input that is looked up in a table, such as a category's target statistic."""

from dataclasses import dataclass
from typing import NamedTuple

from .nodes import Array

ITSELF, IS_ABOVE, IS_EQUAL = range(3)


class Element(NamedTuple):
    """A whole number from one column: the category itself, or a yes or no about its value."""

    column: int
    kind: int = ITSELF
    compared_with: float = 0.0
    if_missing: bool = False


@dataclass(frozen=True, eq=False)
class Combination:
    """A row's key is the sum of its elements times `weights`, wrapped round at 2**64."""

    elements: tuple[Element, ...]
    weights: tuple[int, ...]
    keys: Array  # those that the model knows


@dataclass(frozen=True, eq=False)
class Lookup:
    """Several lookups can share a combination, and then a row's key is searched for once."""

    combination: Combination
    values: Array  # float32: one for each key, and a last one for any other key
