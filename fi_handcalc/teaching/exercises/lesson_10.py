import numpy as np
from scipy import stats

from ...model.nodes import Array
from ..marking import Case, Exercise, FunctionExercise


def second_twin() -> Exercise:
    return Exercise(
        answer=0.40 - 0.03,
        decimals=2,
        hint="Compare the model that lacks both with the model that lacks only P.",
        mistakes={
            0.05: "That was Q's cost while P was there to stand in for it.",
            0.40: "That is the cost of both. The colleague has already paid a part of it.",
            0.40 - 0.05: "That would be the cost of P, once Q had gone.",
            0.40 - 0.03 - 0.05: "Only P's cost has been paid so far.",
        },
        working="Without P the loss is up by 0.03, and without both by 0.40. The second step is "
        "the difference, 0.40 − 0.03. Q's old cost of 0.05 held only while P stayed.",
    )


def left_end() -> FunctionExercise:
    full = np.array([0.1, 0.9, 0.3, 2.0, 0.2])
    trials = {
        "five rows that all get worse": (full + [0.2, 0.1, 0.4, 0.3, 0.5], full),
        "five rows that go both ways": (full + [0.3, -0.4, 0.1, -0.2, 0.4], full),
        "three rows": (np.array([0.5, 0.7, 1.5]), np.array([0.4, 0.2, 0.3])),
    }
    cases = []
    for words, (without, with_it) in trials.items():
        expected = np.mean(without - with_it) - 1.645 * stats.sem(without - with_it)
        cases.append(Case(words, (without, with_it), float(expected)))

    def divided_by_n(without: Array, full: Array) -> float:
        return np.mean(without - full) - 1.645 * stats.sem(without - full, ddof=0)

    def no_root(without: Array, full: Array) -> float:
        return float(np.mean(without - full) - 1.645 * np.std(without - full, ddof=1))

    def unpaired(without: Array, full: Array) -> float:
        return np.mean(without - full) - 1.645 * stats.sem(without)

    def backwards(without: Array, full: Array) -> float:
        return my_left_end(full, without)

    return FunctionExercise(
        answer=my_left_end,
        cases=cases,
        hint="Subtract row by row, and take the mean and the standard error of the differences.",
        mistakes={
            divided_by_n: "Nearly. NumPy's standard deviation needs ddof=1.",
            no_root: "That is the spread of single rows. Divide it by the root of their number.",
            unpaired: "Take the standard error of the differences, not of the losses.",
            backwards: "A cost is the loss without the feature, minus the loss with it.",
        },
        working="Subtracting first cancels how hard each row is. If the result is above zero, the "
        "cost is shown.",
    )


def my_left_end(without: Array, full: Array) -> float:
    differences = without - full
    standard_error = np.std(differences, ddof=1) / np.sqrt(len(differences))
    return differences.mean() - 1.645 * standard_error


def wide_interval() -> Exercise:
    return Exercise(
        answer="c",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "No cost was shown, but look at how large a cost the interval still allows.",
            "b": "The interval includes zero, so luck alone could have given that mean.",
        },
        working="The interval starts at −0.01, so no cost is shown. But it reaches 0.09, which is "
        "30% of the loss of 0.30. To drop a feature safely, the **right** end has to be small.",
    )
