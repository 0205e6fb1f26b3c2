"""Permutation importance from what each shuffle does to the margins, in batches that fit."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from ..model.nodes import Array
from ..model.table import Needs
from ..progress import progress
from .reask import reask
from .rewalk import VERSIONS
from .rewalk_rows import rewalk
from .scores import QuickScore
from .threads import in_threads, row_chunks
from .walker import Forest, Walker

MARGINS_AT_ONCE = 2**25  # 256 MB
MARGINS_IN_CACHE = 2**16

Batch = dict[int, Array]  # for each of some groups, the places of the inputs that it moves


def falls_from_margins(
    walker: Walker,
    score: Callable[[Array], float],
    quick: QuickScore | None,
    groups: list[list[int]],
    shuffles: Iterator[Array],
    n_repeats: int,
) -> Array:
    """The fall in score, (groups, repeats). `score` and `quick` give one score from margins."""
    values = _exactly_summable(walker.forest)
    sums = walker.leaf_sums(values)
    intercept = walker.model.intercept
    baseline = score(sums + intercept)  # this also checks that the scorer and y fit the model
    if quick:
        baseline = quick((sums + intercept)[None])[0]

    def scores_after(changes: Array) -> Array:
        """The score of each set of changes, (sets, rows, outputs)."""
        changes += sums
        changes += intercept
        if not quick:  # a user's own scorer might not be safe to call from threads
            return np.array([score(margins) for margins in changes])
        sets_at_once = max(1, MARGINS_IN_CACHE // sums.size)
        parts = np.split(changes, range(sets_at_once, len(changes), sets_at_once))
        return np.concatenate(list(in_threads(quick, parts)))

    sets_that_fit = max(1, MARGINS_AT_ONCE // sums.size)
    repeats_at_once = min(n_repeats, VERSIONS - 1, sets_that_fit)
    batches = _batches(walker.forest, groups, sets_that_fit // repeats_at_once)
    falls = np.zeros((len(groups), n_repeats))  # a group that no tree uses keeps its 0
    total = len(sums) * n_repeats * sum(map(len, batches))
    with progress(total, "Shuffled rows", small=total < 10**5) as bar:
        for first in range(0, n_repeats, repeats_at_once):
            last = min(first + repeats_at_once, n_repeats)
            donors = list(islice(shuffles, last - first))
            for batch in batches:
                changes = _changes(walker, values, batch, donors, bar)
                scores = scores_after(changes.reshape(-1, *sums.shape))
                falls[list(batch), first:last] = baseline - scores.reshape(len(batch), -1)
                del changes  # before the next batch takes as much room
    return falls


def _exactly_summable(forest: Forest) -> Array:
    """Round the leaves, in the 15th digit of their total, so that no sum of them is rounded.

    Rows in the same leaves then tie exactly, whatever detours led there. AUC depends on ties.
    """
    largest_leaves = np.maximum.reduceat(np.abs(forest.values).max(axis=0), forest.roots)
    unit = 2 * np.spacing(largest_leaves.sum())
    return np.round(forest.summed_values / unit) * unit


def _batches(forest: Forest, groups: list[list[int]], most: int) -> list[Batch]:
    """Put the groups that move any input into batches. Those that share a walk share no input."""
    moved_by = _moved_by(forest.needs)
    batches: list[tuple[Batch, set[int]]] = []
    for group, columns in enumerate(groups):
        moved = {place for column in columns for place in moved_by.get(column, ())}
        if not moved:
            continue
        for batch, taken in batches:
            if len(batch) < most and (forest.questions or taken.isdisjoint(moved)):
                break
        else:
            batch, taken = {}, set()
            batches.append((batch, taken))
        batch[group] = np.array(sorted(moved))
        taken.update(moved)
    return [batch for batch, _ in batches]


def _moved_by(needs: Needs) -> dict[int, list[int]]:
    """For each needed column, the places of the inputs that change with it."""
    moved_by = {column: [place] for column, place in needs.place.items()}
    for place, derived in enumerate(needs.derived, start=len(needs.columns)):
        for column in derived.columns:
            moved_by[column].append(place)
    return moved_by


def _changes(walker: Walker, values: Array, batch: Batch, donors: list[Array], bar: Any) -> Array:
    """What shuffling each group adds to the margin, (groups, repeats, rows, outputs)."""
    forest, table = walker.forest, walker.table
    fill = (reask if forest.questions else rewalk)(forest, values, list(batch.values()))
    changes = np.empty((len(batch), len(donors), len(table), forest.n_outputs))

    def work(rows: slice) -> int:
        own = table.take(rows)
        fill(own, [table.take(donor[rows]) for donor in donors], changes, rows)
        return len(own)

    width = len(table.inputs) * (1 + len(donors))
    if forest.questions:  # the rows' leaves and readings are kept, in a byte or two each
        width += (len(forest.roots) + forest.n_readings * len(donors)) // 4
    steps_per_row = forest.steps_per_row * len(donors) * 4  # a shuffle concerns only some trees
    chunks = row_chunks(len(table), width, steps_per_row, 2048)
    for n_rows in in_threads(work, chunks):
        bar.update(n_rows * len(batch) * len(donors))
    return changes
