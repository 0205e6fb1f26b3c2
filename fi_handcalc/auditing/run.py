"""`audit`: the steps in order."""

from typing import Any

import numpy as np
import pandas as pd

from ..model.nodes import Array
from ..retraining import NOTHING, Problem, Refits, SmallFolds, fold_score, quietly
from ..retraining.inputs import row_labels
from ..retraining.small_folds import filled
from . import keep, misread, notes, splitting, tables
from .costs import OVERALL
from .features import features_of
from .findings import fewest_retrained, find
from .inputs import check_table
from .measures import measure
from .related import between_features, find_clusters
from .report import Report
from .scores import RowScores
from .stand_ins import find_stand_ins
from .switch_to_auc import switch_to_auc
from .verdicts import Judge
from .words import ScoreWords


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
    features = features_of(problem, feature_groups)
    if segments is not None:
        segments = row_labels(segments, problem.X, "segments")
    plan = splitting.plan(problem, cv)
    association = between_features(problem, plan.folds[-1].train, features.columns)
    clusters = find_clusters(association)

    expected_fits = _expected_fits(len(problem.y), len(features), len(clusters), len(plan.folds))
    with Refits(problem, n_jobs).running(expected_fits, "audit") as refits:
        # 1. Make sure that the folds' models are like the user's, and that the score suits them.
        whole_model = refits.fit_on_all_rows(plan.inner[-1])
        small = SmallFolds(refits, whole_model, features.columns)
        folds, missed = small.mended(plan.folds)
        inner_folds, missed_by_inner = small.mended(plan.inner)
        folds_were_filled = folds is not plan.folds
        inner_were_filled = inner_folds is not plan.inner
        switched = scoring is None and switch_to_auc(refits, plan, inner_folds)
        scores = RowScores(plan, segments)

        # 2. Test and measure each feature, on all the rows.
        found = find(refits, scores, folds, features, clusters)
        stand_ins = find_stand_ins(refits, plan, folds, found)
        cv_score = scores.full_score(refits, folds)
        by_fold = measure(refits, folds, features, found.shuffle)

        # 3. Choose what to keep, without the held-out rows.
        as_text = misread.quantities_as_text(problem, features.columns)
        ever_missed = missed | missed_by_inner
        choice = keep.choose(refits, scores, inner_folds, features, clusters, ever_missed | as_text)
        put_back = keep.put_back(choice.dropped, found)
        dropped = choice.dropped - put_back

        # 4. Score that choice on the held-out rows.
        last_fold = folds[-1]
        if inner_were_filled and not folds_were_filled:  # train as the choice's models did
            last_fold = filled(problem, last_fold)
        sets = [NOTHING, features.columns_of(dropped), features.columns_of(choice.dropped)]
        held_out_scores = np.ravel(refits.each(fold_score, sets, [last_fold]))
        full_score, keep_score, score_before_put_back = held_out_scores

    # 5. Put it all into words and tables.
    words = ScoreWords(problem.scorer.name)
    judged = Judge(
        found=found,
        stand_ins=stand_ins,
        missed=missed,
        dropped=dropped,
        segment_names=pd.Index(scores.segment_labels).astype(str).tolist(),
        words=words,
        full_score=cv_score,
    ).table()

    remarks = notes.on_model(estimator, problem, small, folds_were_filled or inner_were_filled)
    if ever_missed:
        remarks.append(notes.on_missed(features.names_of(sorted(ever_missed))))
    if put_back:
        names = features.names_of(sorted(put_back))
        remarks.append(notes.on_put_back(names, words.value(score_before_put_back)))

    tested_segments = _tested_segments(scores, cv_score)
    every_segment = [] if segments is None else segments.categories.tolist()
    # A feature that is needed even as text has no use that is hidden from the model.
    hidden_as_text = [feature for feature in sorted(as_text) if not found.needed[feature].any()]
    return Report(
        table=tables.of_features(judged, by_fold, found),
        groups=tables.of_clusters(found, association),
        segments=tables.of_segments(found, tested_segments),
        by_fold=by_fold,
        keep=problem.columns_left(features.columns_of(dropped)),
        margin=choice.allowance,
        allowed_percent=100 * choice.allowance / (abs(choice.full_score) or 1),
        cv_score=float(cv_score[OVERALL]),
        full_score=float(full_score),
        keep_score=float(keep_score),
        scoring=problem.scorer.name or "the given scorer",
        held_out=last_fold.test,
        untested_segments=[label for label in every_segment if label not in tested_segments],
        n_fits=refits.n_fits,
        method=[plan.description, notes.on_score(problem, words, switched)],
        notes=remarks,
        held_as_text=features.names_of(hidden_as_text),
        subject=notes.on_subject(problem, y),
        words=words,
    )


def _expected_fits(n_rows: int, n_features: int, n_clusters: int, n_folds: int) -> int:
    """A guess for the progress bar."""
    n_entries = min(n_features, fewest_retrained(n_rows)) + n_clusters
    n_other_sets = 5  # all the columns, none, and the trials of what to keep
    return (n_entries + n_other_sets) * n_folds


def _tested_segments(scores: RowScores, cv_score: Array) -> dict[Any, int]:
    """The label and the scope of each segment that has a score."""
    tested = {}
    for scope, label in enumerate(scores.segment_labels, start=OVERALL + 1):
        if np.isfinite(cv_score[scope]):
            tested[label] = scope
    return tested
