"""`audit`: the steps in order."""

from typing import Any

import numpy as np
import pandas as pd

from ..methods.scorers import Scorer
from ..retraining import NOTHING, Columns, Fold, Problem, Refits, SmallFolds, quietly
from ..retraining.fold_scores import fold_score
from ..retraining.inputs import row_labels
from ..retraining.small_folds import filled
from . import keep, misread, notes, splitting, tables
from .findings import find, how_many_retrained
from .inputs import check_table, features_of
from .measures import measure
from .related import between_features, cluster
from .report import Report
from .scores import RowScores
from .verdicts import Judge
from .words import ScoreWords, listed


@quietly()
def audit(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    cv: Any = 5,
    groups: Any = None,
    segments: Any = None,
    sample_weight: Any = None,
    feature_groups: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> Report:
    """Say which features a model needs, which others can replace, and which smaller set will do.

    Each feature is shuffled, and then dropped and the model retrained, in cross-validation on all
    the rows. The smaller set is chosen without the last fold's test rows, which then score it.

    Parameters
    ----------
    estimator
        Any scikit-learn-compatible classifier or regressor, or a Pipeline or search that holds
        one, fitted or not. It is never changed.
    X, y
        The features (pandas, polars, an array or a sparse matrix) and the target. X may have up
        to 2,000 columns and 100 million cells.
    scoring
        A scorer or its name. By default mean squared error, or log loss. A classifier that beats
        a constant by AUC and not by log loss is scored by AUC, and the report says so.
    cv
        A splitter, a list of (train, test) positions, or a number of folds. These keep each of
        `groups` together; or else follow time, if X has a time index; or else are shuffled.
    groups
        A label for each row, for rows that belong together, such as one patient's visits.
    segments
        A label for each row. Costs are also tested within each segment of 25 rows or more.
    sample_weight
        A weight for each row, used both to fit and to score.
    feature_groups
        Columns that stay or go together, as in ``{"weather": ["rain", "wind"]}``. Each such set
        is one feature of the report, and so is each column that is in none.
    n_jobs
        How many fits run at once, each on one thread. By default, what an enclosing
        ``joblib.parallel_config`` says, or else as many as the estimator has threads.
    random_state
        Seeds the folds, the shuffles, and a scikit-learn estimator that has no seed of its own.

    Returns
    -------
    Report
        Print it, show it in a notebook, or call its ``save("audit.html")``.

    Examples
    --------
    >>> import fi_handcalc as fi
    >>> from lightgbm import LGBMClassifier
    >>> from fi_handcalc.teaching.datasets import true_twins
    >>> report = fi.audit(LGBMClassifier(n_estimators=30), *true_twins(), random_state=0)
    >>> report.table["verdict"].tolist()
    ['replaceable', 'replaceable', 'needed', 'no_evidence']
    """
    problem = Problem(
        estimator,
        X,
        y,
        scoring=scoring,
        groups=groups,
        sample_weight=sample_weight,
        random_state=random_state,
    )
    check_table(problem)
    named, asked_for = features_of(problem, feature_groups)
    names, features = list(named), list(named.values())
    if segments is not None:
        segments = row_labels(segments, problem.X, "segments")
    plan = splitting.plan(problem, cv)
    association = between_features(problem, plan.folds[-1].train, features)
    related = cluster(association)

    n_sets = min(len(features), how_many_retrained(len(problem.y))) + len(related) + 5
    with Refits(problem, n_jobs).running(n_sets * len(plan.folds), "audit") as refits:
        # Make sure that the folds' models are like the user's, and that the score suits them.
        small = SmallFolds(refits, refits.fit_on_all_rows(plan.inner[-1]), features)
        folds, missed = small.mended(plan.folds)
        inner, missed_inside = small.mended(plan.inner)
        switched = scoring is None and _switch_to_auc(refits, plan, inner)
        scores = RowScores(plan, segments)

        found = find(refits, scores, folds, features, related, asked_for)
        full = scores.means(problem, scores.without(refits, [NOTHING], folds), folds).mean[0]
        by_fold = measure(refits, folds, named, found.shuffle.by_fold)

        as_text = misread.quantities_as_text(problem, features)
        protected = missed | missed_inside | as_text
        choice = keep.choose(refits, scores, inner, features, related, protected)
        put_back = keep.put_back(choice.dropped, found, related)
        dropped = choice.dropped - put_back
        last = folds[-1]
        if inner is not plan.inner and folds is plan.folds:
            last = filled(problem, last)
        sets = [NOTHING, _columns(features, dropped), _columns(features, choice.dropped)]
        full_score, keep_score, first_score = np.ravel(refits.each(fold_score, sets, [last]))

    words = ScoreWords(problem.scorer.name)
    segment_names = pd.Index(scores.labels).astype(str).tolist()
    judged = Judge(found, names, related, segment_names, words, full, missed, dropped).table()
    was_filled = folds is not plan.folds or inner is not plan.inner
    remarks = notes.on_model(estimator, problem, small, was_filled)
    if missed | missed_inside:
        remarks.append(
            f"{listed([names[i] for i in sorted(missed | missed_inside)])} stayed without a trial, "
            "since the model of all the rows makes more use of that than the folds' models could."
        )
    if put_back:
        remarks.append(
            f"{listed([names[i] for i in sorted(put_back)])} stayed only because of a cost that "
            "showed on all the rows, the held-out ones included. The set that was chosen with no "
            f"sight of those scored {words.value(first_score)} on them."
        )
    tested = {label: k for k, label in enumerate(scores.labels, start=1) if np.isfinite(full[k])}
    every_segment = [] if segments is None else segments.categories.tolist()
    gone = _columns(features, dropped)
    return Report(
        table=tables.of_features(judged, by_fold, found),
        groups=tables.of_groups(names, related, association, found),
        segments=tables.of_segments(names, tested, found),
        by_fold=by_fold,
        keep=problem.columns_left(gone),
        margin=choice.allowance,
        allowed_percent=100 * choice.allowance / (abs(choice.full_score) or 1),
        cv_score=float(full[0]),
        full_score=float(full_score),
        keep_score=float(keep_score),
        scoring=problem.scorer.name or "the given scorer",
        held_out=last.test,
        untested_segments=[label for label in every_segment if label not in tested],
        n_fits=refits.n_fits,
        method=[plan.description, notes.on_score(problem, words, switched)],
        notes=remarks,
        held_as_text=[names[i] for i in sorted(as_text) if judged["verdict"].iloc[i] != "needed"],
        subject=notes.on_subject(problem, y),
        words=words,
    )


def _columns(features: list[Columns], numbers: set[int]) -> Columns:
    return NOTHING.union(*(features[i] for i in numbers))


def _switch_to_auc(refits: Refits, plan: splitting.Plan, folds: list[Fold]) -> bool:
    """Score by AUC from here on if that shows the model's lead, and log loss does not.

    A classifier that has learned its rows by heart is so sure of its few mistakes that it loses
    to a constant by log loss. Any feature that makes it less sure would then seem to help.
    """
    problem = refits.problem

    def leads() -> bool:
        return bool(keep.lead(refits, RowScores(plan, None), folds).low()[0, 0] > 0)

    if not problem.classifies or leads():
        return False
    n_classes = len(np.unique(problem.y))
    if any(len(np.unique(problem.y[fold.test])) < n_classes for fold in plan.folds + folds):
        return False  # a fold that lacks a class has no AUC
    log_loss, several = problem.scorer, problem.classes is not None and len(problem.classes) > 2
    problem.scorer = Scorer("roc_auc_ovr" if several else "roc_auc")
    if leads():
        return True
    problem.scorer = log_loss
    return False
