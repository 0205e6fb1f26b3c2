"""Drop a feature, retrain, and score on the same folds."""

import copy
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import joblib
import numpy as np
import pandas as pd
import sklearn
from scipy import sparse
from sklearn import metrics, model_selection
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import Bunch, check_random_state

from ..data import checked, per_row
from ..errors import HandCalcError
from ..nodes import Array
from ..readers.sources import library_of
from .shared import importance_result, progress, resolve_groups

Dropped = frozenset[int]  # the positions of the columns that a model goes without
NOTHING: Dropped = frozenset()
LONG_RUN = 20_000_000  # fits times rows times columns, from which a run is announced

# The names of settings that refer to columns hold one of these, aliases included.
_ABOUT_COLUMNS = (
    *("cat_feature", "cat_column", "categorical_feature", "categorical_column", "monoton"),
    *("interaction_c", "feature_types", "feature_weights", "contri", "penalties", "by_feature"),
    *("feature_penalty", "ignored_features", "per_float_feature", "per_feature", "forced"),
    *("text_features", "embedding_features", "transformers"),
)
_THREADS = ("n_jobs", "thread_count", "num_threads", "num_thread", "nthread", "nthreads")
_LOGS = ("verbose", "verbosity", "silent", "logging_level")
_QUIET: dict[str | None, dict[str, Any]] = {
    "xgboost": {"n_jobs": 1, "verbosity": 0},
    "lightgbm": {"n_jobs": 1, "verbose": -1},
    "catboost": {"thread_count": 1, "logging_level": "Silent", "allow_writing_files": False},
}


def drop_column_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    cv: Any = 5,
    groups: Any = None,
    feature_groups: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> Bunch:
    """Measure how far the cross-validated score falls when a model is retrained without a feature.

    Parameters
    ----------
    estimator
        A scikit-learn-compatible classifier or regressor. Only its settings are used.
    scoring
        A scorer or its name. By default, negative log loss or negative squared error.
    cv
        A splitter, a list of (train, test) positions, or a number of shuffled folds. These are
        stratified for a classifier, and keep each of `groups` together.
    groups
        A label for each row, for rows that must stay on one side of a split.
    feature_groups
        Features to drop together: a dict from a label to features, or a list of lists.
    n_jobs
        How many fits run at once, each on one thread. By default, what an enclosing
        ``joblib.parallel_config`` says, or else as many as the estimator has threads.
    random_state
        Seeds the folds, and a scikit-learn estimator that has no seed of its own.

    Returns
    -------
    ``importances`` (a row for each feature and a column for each fold), ``importances_mean``
    and ``importances_std``. A positive number means that the model is worse without the feature.

    Examples
    --------
    >>> import fi_handcalc as fi
    >>> from sklearn.linear_model import LinearRegression
    >>> X = pd.DataFrame({"cause": [0, 1, 2, 3, 4, 5], "noise": [1, 0, 0, 1, 1, 0]})
    >>> result = fi.drop_column_importance(LinearRegression(), X, 2 * X.cause, cv=3, random_state=0)
    >>> result.importances_mean.idxmax()
    'cause'
    """
    problem = Problem(estimator, X, y, scoring, groups, random_state)
    units = resolve_groups(problem.names, feature_groups)
    sets = [NOTHING, *map(frozenset, units.values())]
    folds = problem.folds(cv)
    with Refits(problem, n_jobs).running(len(set(sets)) * len(folds), "drop_column") as refits:
        scores = refits.scores(sets, folds)[:, :, 0]
    return importance_result(pd.DataFrame(scores[0] - scores[1:], index=list(units)))


@dataclass(frozen=True, eq=False)
class Fold:
    train: Array
    test: Array
    parts: list[Array] = field(default_factory=list)  # test rows that are also scored apart


class Problem:
    """An estimator, its data and its score, checked once and then shared by every fit."""

    def __init__(
        self, estimator: Any, X: Any, y: Any, scoring: Any, groups: Any, random_state: Any
    ) -> None:
        if isinstance(estimator, type) or not all(
            hasattr(estimator, method) for method in ("fit", "get_params")
        ):
            raise HandCalcError(
                f"A {type(estimator).__name__} cannot be retrained. "
                "Pass a scikit-learn estimator, such as LGBMClassifier()."
            )
        self.X = X = checked(X)
        if X.shape[1] == 0:
            raise HandCalcError("The data has no columns. Pass at least one.")
        self.y = per_row(y, X.shape[0], "y")
        self.groups = None if groups is None else per_row(groups, X.shape[0], "groups")
        self.columns = list(getattr(X, "columns", (f"f{i}" for i in range(X.shape[1]))))
        self.names = [str(column) for column in self.columns]
        self.seed = _seed(random_state)
        self.estimator, self.threads = _prepared(estimator, self.seed)
        self.names_columns = any(
            _names_columns(name, value) for name, value in self.estimator.get_params().items()
        )
        self.classifies = _classifies(estimator)
        self.classes = self._checked_classes()
        self.scoring = scoring or ("neg_log_loss" if self.classifies else "neg_mean_squared_error")
        self.scorer = self._scorer()
        self.config = sklearn.get_config()  # it is per thread, so each fit has to be handed it

    def _checked_classes(self) -> Array | None:
        if not self.classifies:
            if self.y.dtype.kind not in "fiub":
                raise HandCalcError("y holds labels. Pass numbers, or use a classifier.")
            return None
        if self.y.dtype.kind == "f" and (self.y % 1).any():
            raise HandCalcError("y holds fractions. Pass class labels, or use a regressor.")
        classes = np.unique(self.y)
        if len(classes) < 2:
            raise HandCalcError(f"y has only one class, {classes[0]}. Pass rows of two or more.")
        return classes if self.y.ndim == 1 else None

    def _scorer(self) -> Callable[..., float]:
        if callable(self.scoring):
            return self.scoring
        if not isinstance(self.scoring, str) or self.scoring not in metrics.get_scorer_names():
            raise HandCalcError(
                f"scoring={self.scoring!r} is not a score. "
                "Pass one scorer, or one name from sklearn.metrics.get_scorer_names()."
            )
        if self.scoring != "neg_log_loss" or self.classes is None:
            return metrics.get_scorer(self.scoring)
        if not hasattr(self.estimator, "predict_proba"):
            raise HandCalcError(
                "Log loss needs predict_proba, which this estimator lacks. "
                "Pass another score, such as scoring='roc_auc'."
            )
        # Naming the classes lets it score rows among which one does not occur.
        return metrics.make_scorer(
            metrics.log_loss,
            greater_is_better=False,
            response_method="predict_proba",
            labels=self.classes,
        )

    def folds(self, cv: Any, rows: Array | None = None, *, shuffle: int = 0) -> list[Fold]:
        """Split all rows, or some. Either way the folds hold positions in the whole data."""
        rows = np.arange(len(self.y)) if rows is None else rows
        groups = None if self.groups is None else self.groups[rows]
        try:
            with warnings.catch_warnings(action="ignore"):
                splits = self._splitter(cv, shuffle).split(self.take(rows), self.y[rows], groups)
                folds = [Fold(rows[train], rows[test]) for train, test in splits]
        except (ValueError, TypeError, IndexError) as error:
            raise HandCalcError(
                f"{len(rows)} rows cannot be split with this `cv`: {str(error).rstrip('.')}. "
                "Pass more rows, fewer folds or another splitter."
            ) from error
        return self.checked_folds(folds)

    def _splitter(self, cv: Any, shuffle: int) -> Any:
        if not isinstance(cv, Integral):
            return copy.deepcopy(model_selection.check_cv(cv))  # splitting can advance its seed
        plain, grouped = model_selection.KFold, model_selection.GroupKFold
        if self.classes is not None:
            plain, grouped = model_selection.StratifiedKFold, model_selection.StratifiedGroupKFold
        seed = (self.seed + shuffle) % 2**32
        return (plain if self.groups is None else grouped)(cv, shuffle=True, random_state=seed)

    def checked_folds(self, folds: list[Fold]) -> list[Fold]:
        if not folds or any(len(f.train) < 2 or len(f.test) == 0 for f in folds):
            raise HandCalcError("There are too few rows for the folds. Pass more, or lower `cv`.")
        for fold in folds:
            if self.groups is not None and set(self.groups[fold.train]).intersection(
                self.groups[fold.test]
            ):
                raise HandCalcError(
                    "`cv` puts rows of one group on both sides of a split. "
                    "Pass a number of folds or a splitter such as GroupKFold, or omit `groups`."
                )
            if self.classes is not None and len(
                absent := np.setdiff1d(self.classes, self.y[fold.train])
            ):
                raise HandCalcError(
                    f"Class {absent[0]} has too few rows for the folds: one trains without it. "
                    "Add rows, merge it with another class, or change `cv`."
                )
        return folds

    def take(self, rows: Array, dropped: Dropped = NOTHING) -> Any:
        """A copy of some rows, without what the dropped columns say."""
        is_frame = isinstance(self.X, pd.DataFrame)
        X = self.X.take(rows) if is_frame else self.X[rows]
        if not dropped:
            return X
        kept = np.isin(np.arange(X.shape[1]), list(dropped), invert=True)
        if not self.names_columns:
            return X.loc[:, kept] if is_frame else X[:, kept]
        # Removing a column would shift or orphan the settings that refer to columns. A constant
        # column says as little as an absent one, and leaves each setting with its own column.
        if sparse.issparse(X):
            X.data[~kept[X.indices]] = 0
            return X
        for i in dropped:
            whole = self.X.iloc[:, i].array if is_frame else self.X[:, i]
            constant = whole[np.full(len(rows), np.argmin(pd.isna(whole)))]
            if is_frame:
                X.isetitem(i, pd.Series(constant, index=X.index, dtype=self.X.dtypes.iloc[i]))
            else:
                X[:, i] = constant
        return X

    def fit(self, dropped: Dropped, fold: Fold, keep_model: bool) -> tuple[Array, Any]:
        """Train once. Returns the scores of the test rows and of each part, and maybe the model."""
        with warnings.catch_warnings(action="ignore"), sklearn.config_context(**self.config):
            X, model = self.take(fold.train, dropped), copy.deepcopy(self.estimator)
            if not varies(X):  # nothing to learn from, which most estimators refuse
                model = DummyClassifier() if self.classifies else DummyRegressor()
            try:
                model.fit(X, self.y[fold.train])
                scores = [self.score(model, fold.test, dropped)]
            except Exception as error:
                without = f" without {[self.names[i] for i in sorted(dropped)][:10]}"
                raise HandCalcError(
                    f"Fitting and scoring{without if dropped else ''} failed with "
                    f"{type(error).__name__}: {error!s:.500}\nThe estimator has to work with "
                    "fit(X, y) alone: name categorical columns in its settings, and turn off "
                    "early stopping that needs an eval_set."
                ) from error
            if not np.isfinite(scores[0]):
                raise HandCalcError(
                    f"The score of a fold of {len(fold.test)} rows is {scores[0]}. "
                    "Use larger or stratified folds, or the default `scoring`."
                )
            for part in fold.parts:
                try:
                    scores.append(self.score(model, part, dropped))
                except ValueError:  # AUC on one class, for example
                    scores.append(np.nan)
        return np.array(scores), model if keep_model else None

    def score(self, model: Any, rows: Array, dropped: Dropped) -> float:
        return float(self.scorer(model, self.take(rows, dropped), self.y[rows]))


class Refits:
    """Runs a problem's fits through joblib, and remembers them so that none runs twice."""

    def __init__(self, problem: Problem, n_jobs: int | None) -> None:
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise HandCalcError(f"n_jobs={n_jobs!r} is no number of jobs. Pass 1 or more, or -1.")
        self.problem = problem
        self.done: dict[tuple[Dropped, Fold], tuple[Array, Any]] = {}
        # These two release the GIL, so threads spare the start of new processes. CatBoost's log
        # settings are global to a process.
        threads = library_of(problem.estimator) in ("xgboost", "lightgbm")
        self._options = {"prefer": "threads" if threads else "processes"}
        self._n_jobs = n_jobs or joblib.parallel.get_active_backend()[1] or problem.threads

    @contextmanager
    def running(self, most_fits: int, name: str) -> Iterator["Refits"]:
        rows, columns = self.problem.X.shape
        if most_fits * rows * columns >= LONG_RUN and not os.environ.get("TQDM_DISABLE"):
            print(f"{name}: up to {most_fits:,} fits on {rows:,} rows", file=sys.stderr)
        # Warning filters are global, so threads can leave them changed. This puts them back.
        with warnings.catch_warnings(action="ignore"), progress(most_fits, name) as self._bar:
            yield self
            self._bar.total = len(self.done)

    def scores(
        self, sets: Iterable[Dropped], folds: list[Fold], *, keep_models: bool = False
    ) -> Array:
        """The score without each set of columns, (sets, folds, 1 + parts)."""
        sets = list(sets)
        todo = [(s, f) for s in dict.fromkeys(sets) for f in folds if (s, f) not in self.done]
        streams = joblib.parallel.get_active_backend()[0].supports_return_generator
        results = joblib.Parallel(
            self._n_jobs, return_as="generator" if streams else "list", **self._options
        )(joblib.delayed(Problem.fit)(self.problem, *task, keep_models) for task in todo)
        for task, result in zip(todo, results, strict=True):
            self.done[task] = result
            self._bar.update()
        return np.array([[self.done[s, f][0] for f in folds] for s in sets])


def _prepared(estimator: Any, seed: int) -> tuple[Any, int]:
    """An unfitted, silent, repeatable copy on one thread, and how many threads it had."""
    library, given = library_of(estimator), estimator.get_params(deep=False)
    asked = next((given[name] for name in _THREADS[::-1] if given.get(name)), None)
    if library:
        params = copy.deepcopy({k: v for k, v in given.items() if k not in _THREADS + _LOGS})
        if library == "lightgbm" and not params.get("force_row_wise"):
            params["force_col_wise"] = True  # otherwise it picks by a stopwatch
        if library == "catboost":
            if estimator.is_fitted() and estimator.get_cat_feature_indices():  # given to fit
                params["cat_features"] = estimator.get_cat_feature_indices()
            params.pop("save_snapshot", None)
        if not hasattr(estimator, "score"):
            raise HandCalcError(
                f"A {type(estimator).__name__} is not a classifier or a regressor. "
                "Pass the library's classifier or regressor."
            )
        limit = os.environ.get("OMP_NUM_THREADS", "")
        cores = min(int(limit) if limit.isdigit() else sys.maxsize, joblib.cpu_count())
        return type(estimator)(**params | _QUIET[library]), asked or cores or 1

    # scikit-learn's clone fails on CatBoost with a list among its settings, so the boosters
    # inside a pipeline or another wrapper are taken out while the rest is cloned.
    threads, hollow = asked or 1, copy.deepcopy(estimator)
    boosters = {name: part for name, part in hollow.get_params().items() if library_of(part)}
    for name in boosters:
        hollow.set_params(**{name: DummyRegressor()})
    fresh = clone(hollow)
    for name, value in fresh.get_params().items():
        setting = name.rpartition("__")[2]
        if setting == "random_state" and value is None:
            fresh.set_params(**{name: seed})
        elif setting in ("n_jobs", "verbose") and value:
            threads = value if setting == "n_jobs" else threads
            fresh.set_params(**{name: 1 if setting == "n_jobs" else False})
    for name, booster in boosters.items():
        booster, threads = _prepared(booster, seed)
        fresh.set_params(**{name: booster})
    return fresh, threads


def varies(X: Any) -> bool:
    """Whether any column holds two different values. A gap counts as a value."""
    if sparse.issparse(X):
        return X.shape[1] > 0 and (X.max(axis=0) != X.min(axis=0)).nnz > 0
    columns = (column for _, column in pd.DataFrame(X, copy=False).items())
    return any(column.nunique(dropna=False) > 1 for column in columns)


def _names_columns(name: str, value: Any) -> bool:
    unset = value is None or isinstance(value, str) and value in ("auto", "from_dtype")
    return not unset and any(part in name for part in _ABOUT_COLUMNS)


def _classifies(estimator: Any) -> bool:
    try:
        return is_classifier(estimator)
    except AttributeError:  # it does not inherit scikit-learn's tags
        kind = getattr(estimator, "_estimator_type", None)
        return kind == "classifier" or hasattr(estimator, "predict_proba")


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    try:
        return int(check_random_state(random_state).randint(2**31 - 1))
    except ValueError:
        raise HandCalcError(
            f"random_state={random_state!r} is no seed. Pass a whole number from 0 to 2**32 - 1."
        ) from None
