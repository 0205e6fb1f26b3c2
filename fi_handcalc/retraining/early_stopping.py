"""Run early stopping once, so that every later fit can take a fixed number of rounds."""

import copy

from sklearn.pipeline import Pipeline

from ..libraries import library_of
from .copies import fresh_copy
from .estimators import last_step
from .folds import Fold
from .problem import Problem


def choose_rounds(problem: Problem, fold: Fold) -> None:
    """If early stopping has not run yet, run it on this fold, and keep its number of rounds."""
    booster = last_step(problem.estimator)
    library = library_of(booster)
    if not library or not library.refit.needs_validation(booster):
        return
    X_train, y_train = problem.take(fold.train), problem.y[fold.train]
    X_test, y_test = problem.take(fold.test), problem.y[fold.test]

    # A pipeline would hand the validation rows to its booster untransformed. So its earlier steps
    # are run here, and then those of any pipeline that is its last step.
    innermost_pipeline = None
    step = problem.estimator
    while isinstance(step, Pipeline):
        if len(step) > 1:
            earlier_steps = copy.deepcopy(step[:-1])
            X_train = earlier_steps.fit_transform(X_train, y_train)
            X_test = earlier_steps.transform(X_test)
        innermost_pipeline = step
        step = step[-1]

    train = X_train, y_train, problem.sample_weight(fold.train)
    validation = X_test, y_test, problem.sample_weight(fold.test)
    library.refit.fit_until_best(booster, train, validation, **problem.fit_options)

    with_fixed_rounds = fresh_copy(booster, problem.seed)
    if innermost_pipeline is None:
        problem.estimator = with_fixed_rounds
    else:
        booster_name, _ = innermost_pipeline.steps[-1]
        innermost_pipeline.set_params(**{booster_name: with_fixed_rounds})
    problem.rounds_chosen = True
