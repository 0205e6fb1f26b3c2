"""Notice a classifier that log loss, the default score, would misjudge."""

import numpy as np

from ..methods.scorers import Scorer
from ..retraining import Fold, Refits
from .scores import RowScores, is_clear
from .splitting import Plan


def switch_to_auc(refits: Refits, plan: Plan, inner_folds: list[Fold]) -> bool:
    """Score by AUC from here on if that shows the model's lead, and log loss does not.

    A classifier that has learned its rows by heart is so sure of its few mistakes that it loses
    to a constant by log loss. Any feature that makes it less sure would then seem to help.
    """
    problem = refits.problem

    def has_a_clear_lead() -> bool:
        scores = RowScores(plan, None)  # a new one, or `refits` would recall the other score's
        return is_clear(scores.lead(refits, inner_folds))

    if not problem.classifies or has_a_clear_lead():
        return False
    n_classes = len(np.unique(problem.y))
    for fold in plan.folds + inner_folds:
        if len(np.unique(problem.y[fold.test])) < n_classes:
            return False  # a fold that lacks a class has no AUC

    log_loss = problem.scorer
    problem.scorer = Scorer("roc_auc_ovr" if n_classes > 2 else "roc_auc")
    if has_a_clear_lead():
        return True
    problem.scorer = log_loss
    return False
