"""What the methods share: progress, threads, groups of features and the result table."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from math import inf
from typing import Any, TypeVar

import pandas as pd
from tqdm import tqdm

from ..errors import HandCalcError

T = TypeVar("T")


def progress(total: int, description: str, *, small: bool = False) -> tqdm:
    """A bar that appears after a few seconds. A `small` job is slow only while it compiles."""
    return tqdm(total=total, desc=description, delay=inf if small else 4, leave=False)


def n_threads() -> int:
    import joblib
    import numba

    return min(numba.config.NUMBA_NUM_THREADS, joblib.cpu_count())  # type: ignore[attr-defined]


def row_chunks(n_rows: int, numbers_per_row: int, most_rows: int = 16_384) -> list[slice]:
    """Equal runs of rows: some for each thread, and none with more than 16 MB of numbers."""
    threads = n_threads()
    size = max(1, min(most_rows, 2**21 * 2 // max(threads, 2) // max(numbers_per_row, 1)))
    count = min(threads * -(-n_rows // (size * threads)), -(-n_rows // min(size, 64)))
    return [slice(n_rows * i // count, n_rows * (i + 1) // count) for i in range(count)]


def in_threads(work: Callable[[Any], T], parts: list[Any]) -> Iterator[T]:
    """`map`, on all cores."""
    if len(parts) == 1:
        yield work(parts[0])
        return
    pool = ThreadPoolExecutor(n_threads())
    try:
        yield from pool.map(work, parts)
    finally:
        pool.shutdown(cancel_futures=True)  # so that an interrupt does not wait for the rest


def random_source(random_state: Any) -> Any:
    """The RandomState that scikit-learn would make of this."""
    from sklearn.utils import check_random_state

    try:
        return check_random_state(random_state)
    except ValueError:
        raise HandCalcError(
            f"random_state={random_state!r} is no seed. Pass a whole number from 0 to 2**32 - 1."
        ) from None


def resolve_groups(names: list[str], feature_groups: Any) -> dict[str, list[int]]:
    """Each group's label and column positions. By default each feature is its own group."""
    if feature_groups is None:
        return {name: [i] for i, name in enumerate(names)}
    if isinstance(feature_groups, str) or not len(feature_groups):
        raise HandCalcError(
            "feature_groups must list groups, as in {'twins': ['A', 'B']} or [['A', 'B'], 'C']."
        )
    position = {name.replace(" ", "_"): i for i, name in enumerate(names)}
    position |= {name: i for i, name in enumerate(names)}

    def place(feature: Any) -> int:
        for spelling in (str(feature), str(feature).replace(" ", "_")):
            if spelling in position:
                return position[spelling]
        if pd.api.types.is_integer(feature) and 0 <= feature < len(names):
            if any(position.get(str(i), i) != i for i in range(len(names))):
                raise HandCalcError(
                    f"{feature} in feature_groups is ambiguous: no column has that label, but "
                    f"others are labelled by number. Name features by label: {names[:10]}."
                )
            return int(feature)
        raise HandCalcError(f"feature_groups names {feature!r}, which is not one of {names[:10]}.")

    labelled = isinstance(feature_groups, Mapping)
    groups: dict[str, list[int]] = {}
    for key in feature_groups:
        members = feature_groups[key] if labelled else key
        members = members if pd.api.types.is_list_like(members) else [members]
        columns = list(dict.fromkeys(map(place, members)))
        label = str(key) if labelled else " + ".join(names[column] for column in columns)
        if not columns or label in groups:
            raise HandCalcError(f"The feature group {label!r} is empty or given twice. Remove it.")
        groups[label] = columns
    return groups


def importance_result(importances: pd.DataFrame) -> Any:
    """scikit-learn's three fields, labelled by feature."""
    from sklearn.utils import Bunch

    return Bunch(
        importances_mean=importances.mean(axis=1, skipna=False),
        importances_std=importances.std(axis=1, ddof=0, skipna=False),
        importances=importances,
    )
