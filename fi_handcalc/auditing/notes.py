"""What the reader of a report has to know about the refits, the score and what was kept."""

from typing import Any

import numpy as np

from ..retraining import Problem, SmallFolds
from ..retraining.estimators import last_step
from .words import ScoreWords, listed

DIFFERENT = 0.1  # the share of the predictions' variance from which two models are not the same


def on_subject(problem: Problem, y: Any) -> str:
    model = type(last_step(problem.estimator)).__name__
    target = getattr(y, "name", None)
    if isinstance(target, str) and target:
        return f"{model}, predicting {target}"
    return model


def on_score(problem: Problem, words: ScoreWords, switched: bool) -> str:
    if words.scoring is None:
        text = "The score is the one that was given (higher is better)"
    else:
        better = "lower" if words.is_loss else "higher"
        text = f"The score is {words.name} ({better} is better)"
    weights = []
    if problem.weight is not None:
        weights.append("sample_weight")
    if problem.scores_class_weights:
        weights.append("the model's class weights")
    if weights:
        text += f", with the rows weighted by {' and '.join(weights)}"
    if switched:
        return (
            f"{text}. Log loss would mislead here: the model ranks the rows well, but its "
            "probabilities are too extreme to be shown better than a constant."
        )
    return f"{text}."


def on_model(estimator: Any, problem: Problem, small: SmallFolds, filled: bool) -> list[str]:
    notes = []
    if problem.rounds_chosen:
        notes.append(
            "Early stopping was run once, on one fold, and every model then got that many rounds."
        )
    if filled:
        notes.append(
            "The folds had too few rows for a split that the model makes on all of them, so their "
            "training rows were repeated up to the full number."
        )
    if _predicts_otherwise(estimator, problem, small):
        notes.append(
            "The fitted model that was passed predicts differently from its settings trained on "
            "these rows, and it is the latter that was audited. That is to be expected if it was "
            "trained on other rows. If its fit was given sample_weight, pass that to the audit too."
        )
    return notes


def on_missed(names: list[str]) -> str:
    return (
        f"{listed(names)} stayed without a trial, since the model of all the rows makes more use "
        "of that than the folds' models could."
    )


def on_put_back(names: list[str], score_before: str) -> str:
    return (
        f"{listed(names)} stayed only because of a cost that showed on all the rows, the held-out "
        "ones included. The set that was chosen with no sight of those scored "
        f"{score_before} on them."
    )


def _predicts_otherwise(estimator: Any, problem: Problem, small: SmallFolds) -> bool:
    if getattr(estimator, "n_features_in_", 0) not in (0, problem.X.shape[1]):
        return False  # LightGBM would print its complaint before raising it
    try:
        outputs = problem.predictions(estimator, small.sample).outputs()
        gap = np.mean((outputs - small.whole_outputs) ** 2, axis=0).sum()
    except Exception:  # it is not fitted, or not on these columns: each library has its own error
        return False
    return bool(gap > DIFFERENT * small.whole_variance)
