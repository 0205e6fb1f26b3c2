"""Each answer is found by running the very code that its solution shows."""

from textwrap import dedent
from typing import Any

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import fi_handcalc as fi

from ..marking import Exercise, WrittenExercise
from ..subscribers import subscribers
from .models import LIGHTGBM

STILL_LEAKS = "Is the column of exercise 1 still in the table that you passed? Pass only the six."
TOO_GOOD = """
    shuffled = fi.permutation_importance(model, X_val, y_val, scoring="roc_auc", random_state=0)
    print(shuffled.importances_mean)
    full_price = X["last_bill"].isin([1000, 2000, 8000])
    print(pd.crosstab(full_price, y))
"""
HONEST = """
    honest = fit([name for name in X if name != "last_bill"])
    print(auc(honest))
"""
MEMORISED = """
    honest = fit([name for name in X if name != "last_bill"])
    both = pd.DataFrame({"splits": fi.importances(honest)["split_count"]})
    for side, rows in {"training": (X_train, y_train), "validation": (X_val, y_val)}.items():
        result = fi.permutation_importance(honest, *rows, scoring="roc_auc", random_state=0)
        both[side] = result.importances_mean
    print(both)
"""
BOTH = """
    clean = X.drop(columns=["last_bill", "account"])
    groups = [*clean, ["visits_30d", "visits_4w"]]
    costs = fi.drop_column_importance(
        fit(list(clean)), clean, y, scoring="roc_auc", feature_groups=groups, random_state=0
    ).importances_mean
    print(costs)
"""
PROPOSAL = """
    clean = X.drop(columns=["last_bill", "account"])
    groups = ["plan", "calls", "visits_4w", ["plan", "calls", "visits_4w"]]
    costs = fi.drop_column_importance(
        fit(list(clean)), clean, y, scoring="roc_auc", feature_groups=groups, random_state=0
    ).importances_mean
    print(costs)
"""
SEGMENT = """
    from sklearn.model_selection import cross_val_predict

    clean, business = X.drop(columns=["last_bill", "account"]), X["plan"] == "business"
    scores = pd.DataFrame()
    for dropped in ["nothing", *clean.columns.drop("plan")]:
        kept = clean.drop(columns=dropped, errors="ignore")
        p = cross_val_predict(fit(list(kept)), kept, y, method="predict_proba")[:, 1]
        scores.loc[dropped, "everyone"] = roc_auc_score(y, p)
        scores.loc[dropped, "business"] = roc_auc_score(y[business], p[business])
    print(scores)
"""


def too_good() -> Exercise:
    found = _run(TOO_GOOD)
    importance, odd_bill = found["shuffled"].importances_mean, ~found["full_price"]
    return Exercise(
        answer=importance.idxmax(),
        by_hand="last_bill",
        hint="Shuffle each column in the validation rows. When was the leader's value written?",
        mistakes={
            "account": "It has many splits, but does the validation score rest on it?",
            "visits_30d": "It was counted before 1 June, so the service will have it in time.",
        },
        working=f"Shuffling it costs {importance.max():.2f} of AUC, and no other column costs more "
        f"than {importance.drop('last_bill').max():.2f}. Of the {odd_bill.sum():,} subscribers "
        f"whose bill is not a full monthly fee, {found['y'][odd_bill].mean():.0%} left. On 1 July "
        "the most recent bill is June's, which charges a leaver only for the days used. It is a "
        f"leak.{_shown(TOO_GOOD)}",
    )


def honest_score() -> Exercise:
    found = _run(HONEST)
    auc, honest = found["auc"], found["honest"]
    seen = honest.predict_proba(found["X_train"][honest.feature_name_])[:, 1]
    return Exercise(
        answer=auc(honest),
        decimals=2,
        tolerance=0.01,  # the order of the columns, for one, moves it a little
        share=True,
        hint="Pass `fit` every column but the one of exercise 1, and pass that model to `auc`.",
        mistakes={
            auc(found["model"]): "That is the colleague's score. Train again without the column.",
            roc_auc_score(found["y_train"], seen): "That is the score on the training rows.",
        },
        working=f"It is far below the colleague's {auc(found['model']):.2f}, but this score will "
        f"still be there on the first day of the month.{_shown(HONEST)}",
    )


def memorised() -> Exercise:
    both = _run(MEMORISED)["both"]
    name = both["validation"].idxmin()
    splits, training, validation = both.loc[name]
    return Exercise(
        answer=name,
        by_hand="account",
        hint="Look for a column that matters on the training rows, and not on the validation rows.",
        mistakes={
            "last_bill": "That was exercise 1. Train again without it.",
            "days_late": "It does help a little on the validation rows. Keep it in mind.",
            "months": "It has many splits, but shuffling it hurts on the validation rows too.",
        },
        working=f"It has {splits:.0f} splits, and shuffling it costs {training:.3f} of AUC on the "
        f"training rows. On the validation rows it costs {validation:z.3f}. A column with another "
        "value in every row is the extreme of cardinality bias, and there is nothing for "
        f"marketing to look into.{_shown(MEMORISED)}",
    )


def both() -> Exercise:
    costs = _run(BOTH)["costs"]
    singly = costs[["visits_30d", "visits_4w"]]
    return Exercise(
        answer=costs.iloc[-1],
        decimals=2,
        tolerance=0.08,  # the question leaves the folds open
        hint="`corr` shows which two are twins. Name them as one group in `feature_groups`. One "
        "split into training and validation rows is too noisy, so use all the rows.",
        mistakes={
            singly.sum(): "That adds up their separate costs. Drop the two together.",
            _with_the_leak(list(singly.index)): STILL_LEAKS,
        },
        working="The two counts of visits are twins. Dropping either costs at most "
        f"{singly.max():z.3f}, because the other stands in for it, and dropping both costs more "
        f"than dropping any other column. So one may go, but not both.{_shown(BOTH)}",
    )


def proposal() -> Exercise:
    costs = _run(PROPOSAL)["costs"]
    return Exercise(
        answer=costs.iloc[-1],
        decimals=2,
        tolerance=0.08,  # the question leaves the folds open
        hint="Name the three as one group in `feature_groups`, on the same six columns.",
        mistakes={_with_the_leak(["plan", "calls", "visits_4w"]): STILL_LEAKS},
        working=f"By itself `plan` costs {costs['plan']:.3f} and `calls` {costs['calls']:.3f}. "
        "They were low in the colleague's chart only because it counts splits, and they have few "
        f"values. Of the three, only `visits_4w` may go.{_shown(PROPOSAL)}",
    )


def segment() -> Exercise:
    scores = _run(SEGMENT)["scores"]
    name = scores["business"].idxmin()
    full, without = scores.loc["nothing"], scores.loc[name]
    return Exercise(
        answer=name,
        by_hand="days_late",
        hint="Drop each column in turn, and score the business accounts by themselves.",
        mistakes={
            "plan": "The model needs it to know who they are. What tells it which will leave?",
            "calls": "It matters overall. Score the business accounts by themselves.",
        },
        working=f"Without it, the AUC over everyone goes only from {full['everyone']:.2f} to "
        f"{without['everyone']:.2f}. Among business accounts it goes from {full['business']:.2f} "
        f"to {without['business']:.2f}. They are about one subscriber in 25, so they hardly show "
        "in any average. It is an interaction with `plan`, as in lesson 12. `fi.audit` with "
        f"`segments=X['plan']` tests the same.{_shown(SEGMENT)}",
    )


def advice() -> WrittenExercise:
    return WrittenExercise(
        mentions={
            "last_bill": "the column of exercise 1",
            "account": "the column of exercise 3",
            "visits": "the pair of exercise 4",
            "plan": "the first column of exercise 5 that must stay",
            "calls": "the second column of exercise 5 that must stay",
            "days_late": "the column of exercise 6",
        },
        working="One good answer:\n\n> Please remove `last_bill`, which is written after a "
        "subscriber has left and will not be there when we predict, and `account`, which only "
        "helps the model to memorise; an honest AUC is about "
        f"{honest_score().answer:.2f}. You may drop either `visits_4w` or `visits_30d`, since they "
        "count nearly the same thing, but not both. Keep `plan` and `calls`, which look small "
        "only because the chart counts splits, and keep `days_late`, which is what tells us that "
        "a business account is about to leave.\n\nCheck your own: does it give the lower score, "
        "keep one of the twins, and avoid saying that any column causes people to leave?",
    )


def _run(code: str) -> dict[str, Any]:
    """Run a solution with the names that the lesson defines, and return all its names."""
    X, y = subscribers(seed=0)
    X_train, X_val, y_train, y_val = train_test_split(X, y, random_state=0)

    def fit(columns: list[str]) -> Any:
        return LGBMClassifier(n_estimators=60, **LIGHTGBM).fit(X_train[columns], y_train)

    def auc(model: Any) -> float:
        return roc_auc_score(y_val, model.predict_proba(X_val[model.feature_name_])[:, 1])

    names = {"fi": fi, "pd": pd, "roc_auc_score": roc_auc_score, "print": lambda *_: None}
    names |= {"X": X, "X_train": X_train, "X_val": X_val, "fit": fit, "auc": auc}
    names |= {"y": y, "y_train": y_train, "y_val": y_val, "model": fit(list(X))}
    exec(dedent(code), names)
    return names


def _with_the_leak(group: list[str]) -> float:
    found = _run("")
    costs = fi.drop_column_importance(
        *(found[name] for name in ("model", "X", "y")),
        scoring="roc_auc",
        feature_groups=[group],
        random_state=0,
    )
    return costs.importances_mean.iloc[0]


def _shown(code: str) -> str:
    return f"\n\n```python{dedent(code)}```"
