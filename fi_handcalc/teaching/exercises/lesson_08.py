import numpy as np
import pandas as pd

from ...methods.permutation import permutation_importance
from ...model.nodes import Array
from ..marking import Case, Exercise, FunctionExercise
from .models import abcd_model


def all_columns() -> Exercise:
    model, X, y = abcd_model()
    measured = permutation_importance(
        model, X, y, scoring="roc_auc", n_repeats=150, random_state=0, feature_groups=[list(X)]
    )
    return Exercise(
        answer=0.974 - 0.5,
        by_hand=measured.importances_mean.iloc[0],
        decimals=2,
        tolerance=0.003,  # 0.48 is as good an estimate as 0.47
        share=True,
        hint="With all columns shuffled, the predictions are unrelated to the labels. What is AUC?",
        mistakes={
            0.5: "That is where AUC ends up. The question asks how far it drops.",
            0.5 - 0.974: "That is the right size. An importance is the drop, a positive number.",
            0.974: "A useless model does not score 0. What does a coin score?",
        },
        working="Each row gets another row's prediction, which says nothing about its own label. "
        "So AUC drops to that of a coin: 0.974 − 0.5.",
    )


def shuffle() -> FunctionExercise:
    plain = pd.DataFrame({"A": [1, 2, 3, 4], "B": [10, 20, 30, 40], "C": [5, 6, 7, 8]})
    order = np.array([2, 0, 3, 1])
    trials = {
        "one column": (plain, ["C"]),
        "two columns together": (plain, ["A", "B"]),
        "validation rows, whose index is not 0, 1, 2, …": (plain.set_axis([7, 2, 9, 4]), ["A"]),
    }
    cases = []
    for words, (table, columns) in trials.items():
        expected = table.assign(**{name: table[name].to_numpy()[order] for name in columns})
        cases.append(Case(words, (table, columns, order), expected))

    def realigned(table: pd.DataFrame, columns: list[str], order: Array) -> pd.DataFrame:
        return table

    def whole_rows(table: pd.DataFrame, columns: list[str], order: Array) -> pd.DataFrame:
        return table.iloc[order]

    def renumbered(table: pd.DataFrame, columns: list[str], order: Array) -> pd.DataFrame:
        return table.assign(**table[columns].iloc[order].reset_index(drop=True))

    def backwards(table: pd.DataFrame, columns: list[str], order: Array) -> pd.DataFrame:
        return my_shuffle(table, columns, np.argsort(order))

    return FunctionExercise(
        answer=my_shuffle,
        cases=cases,
        hint="Copy the table, and set each listed column to its `.to_numpy()`, indexed by `order`.",
        mistakes={
            realigned: "Nothing moved: pandas put each value back by its index. Use .to_numpy().",
            whole_rows: "That moves whole rows. The columns that are not listed must stay.",
            renumbered: "pandas matches by index, which need not be 0, 1, 2. Use .to_numpy().",
            backwards: "A row takes its value from `order`, and does not send it there.",
        },
        working="One order serves every listed column, so pairs stay together. `.to_numpy()` "
        "matters: given a Series, pandas would line the values up by index and undo the shuffle.",
    )


def my_shuffle(table: pd.DataFrame, columns: list[str], order: Array) -> pd.DataFrame:
    shuffled = table.copy()
    for column in columns:
        shuffled[column] = table[column].to_numpy()[order]
    return shuffled


def negative() -> Exercise:
    return Exercise(
        answer="c",
        hint='Answer "a", "b" or "c".',
        mistakes={
            "a": "The sign is that of a change in the score, and says nothing about direction.",
            "b": "A twin that the model relies on shows on both kinds of rows, as B did.",
        },
        working="This is D's pattern. Shuffling hurts on the rows that the model memorised. On new "
        "rows the feature is no help, so a shuffle is as likely to raise the score as to lower it.",
    )
