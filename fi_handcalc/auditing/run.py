"""`audit`: the steps in order."""

from typing import Any

import numpy as np
import pandas as pd

from ..data import per_row
from ..errors import HandCalcError
from ..methods.retraining import NOTHING, Problem, Refits, varies
from ..nodes import Array
from ..readers.sources import library_of
from . import keep
from .costs import Cost, costs_of
from .groups import MAX_ROWS, associations, cluster, declared_categories
from .measures import measure, summarise
from .report import Report
from .splitting import nested_folds, reshuffled, with_segments
from .verdicts import group_label, verdicts


def audit(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    cv: Any = 5,
    groups: Any = None,
    segments: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> Report:
    """Rank the features four ways, retrain without each, and say which the model needs.

    The last split of `cv` is set aside. Everything is measured and chosen by cross-validation
    within its training rows, and its test rows only score the result.

    Parameters
    ----------
    estimator
        An XGBoost, LightGBM or CatBoost classifier or regressor. Only its settings are used.
    segments
        A label for each row. Costs are also tested within each segment that is large enough.
    scoring, cv, groups, n_jobs, random_state
        As for `drop_column_importance`.

    Examples
    --------
    >>> import fi_handcalc as fi
    >>> from lightgbm import LGBMClassifier
    >>> from fi_handcalc.teaching.datasets import true_twins
    >>> report = fi.audit(LGBMClassifier(n_estimators=30), *true_twins(), random_state=0)
    >>> report.table["verdict"].tolist()
    ['replaceable', 'replaceable', 'needed', 'no_evidence']
    """
    problem = _problem(estimator, X, y, scoring, groups, random_state)
    names, n = problem.names, len(problem.names)
    outer, folds = nested_folds(problem, cv)
    n_first = len(folds)
    folds += reshuffled(problem, cv, outer, folds)
    labels: list[Any] = []
    if segments is not None:
        segments = per_row(segments, len(problem.y), "segments")
        if segments.ndim != 1:
            raise HandCalcError("segments has several columns. Pass one label for each row.")
        folds, labels = with_segments(folds, segments)

    sample = np.random.RandomState(problem.seed).permutation(outer.train)[:MAX_ROWS]
    association = associations(problem.take(sample), declared_categories(problem.estimator, names))
    clusters = cluster(association)
    units = [frozenset([i]) for i in range(n)] + [frozenset(group) for group in clusters]

    most_fits = (2 + len(units) + keep.most_trials(n - 1)) * len(folds) + 2
    with Refits(problem, n_jobs).running(most_fits, "audit") as refits:
        first = folds[:n_first]
        refits.scores([NOTHING], first, keep_models=True)
        by_fold = pd.concat(
            {i: measure(problem, refits.done[NOTHING, f][1], f) for i, f in enumerate(first)},
            names=["fold"],
        )
        measures = summarise(by_fold)

        cost = costs_of(refits, units, folds, n_first)
        costs = np.asarray(cost.shown.any(axis=1))

        costly_groups = [group for group, c in zip(clusters, costs[n:], strict=True) if c]
        order = keep.candidates(measures["shap"].to_numpy(), costs[:n], costly_groups)
        margin = keep.margins(*refits.scores([NOTHING, frozenset(range(n))], folds).mean(axis=1))
        dropped = keep.choose_dropped(refits, folds, order, margin)
        outer_scores = refits.scores([NOTHING, dropped], [outer])[:, 0, 0]

    decided = verdicts(names, clusters, labels, cost)
    decided.insert(1, "keep", [i not in dropped for i in range(n)])
    unit_names = names + [group_label(number) for number in range(len(clusters))]
    overall = _cost_table(cost, 0, unit_names)
    tested = {label: i for i, label in enumerate(labels, start=1) if np.isfinite(margin[i])}
    every_label = [] if segments is None else np.unique(segments).tolist()
    return Report(
        table=pd.concat(
            [decided.iloc[:, :2], measures, overall[:n].drop(columns="costs"), decided.iloc[:, 2:]],
            axis=1,
        ).rename_axis("feature"),
        groups=_group_table(names, clusters, association, overall[n:], costs[n:]),
        segments=_segment_table(cost, tested, unit_names),
        by_fold=by_fold,
        keep=[column for i, column in enumerate(problem.columns) if i not in dropped],
        margin=float(margin[0]),
        full_score=float(outer_scores[0]),
        keep_score=float(outer_scores[1]),
        scoring=problem.scoring if isinstance(problem.scoring, str) else "the given scorer",
        held_out=outer.test,
        untested_segments=[label for label in every_label if label not in tested],
        n_fits=len(refits.done),
    )


def _problem(estimator: Any, X: Any, y: Any, *options: Any) -> Problem:
    if not library_of(estimator):
        raise HandCalcError(
            f"The audit reads the trees of XGBoost, LightGBM and CatBoost estimators, and this is "
            f"a {type(estimator).__name__}. drop_column_importance takes any estimator."
        )
    problem = Problem(estimator, X, y, *options)
    if not varies(problem.X):
        raise HandCalcError("Every column of X is constant. Pass columns that vary.")
    if (problem.y == problem.y[0]).all():
        raise HandCalcError("y has only one value. Pass a target that varies.")
    return problem


def _cost_table(cost: Cost, scope: int, names: list[str]) -> pd.DataFrame:
    parts = {"cost": cost.mean, "cost_low": cost.low, "cost_high": cost.high, "costs": cost.shown}
    return pd.DataFrame({name: part[:, scope] for name, part in parts.items()}, index=names)


def _group_table(
    names: list[str], groups: list[list[int]], association: Array, cost: pd.DataFrame, costs: Array
) -> pd.DataFrame:
    pairs = [association[np.ix_(g, g)][np.triu_indices(len(g), 1)] for g in groups]
    members = {
        "features": [[names[i] for i in group] for group in groups],
        "association": [pair.mean() for pair in pairs],
    }
    table = pd.DataFrame(members, index=cost.index).join(cost.assign(costs=costs))
    return table.rename_axis("group")


def _segment_table(cost: Cost, tested: dict[Any, int], names: list[str]) -> pd.DataFrame:
    tables = {label: _cost_table(cost, scope, names) for label, scope in tested.items()}
    return pd.concat(tables or {"": _cost_table(cost, 0, names)[:0]}, names=["segment", "dropped"])
