"""One estimator, data set and score: how to fold it, and how to fit it without some columns."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from scipy import sparse
from sklearn import metrics, model_selection
from sklearn.dummy import DummyClassifier, DummyRegressor

from ...data import checked, per_row
from ...errors import HandCalcError
from ...nodes import Array
from ..shared import random_source
from .estimators import classifies, names_columns, prepared

Dropped = frozenset[int]  # the positions of the columns that a model goes without
NOTHING: Dropped = frozenset()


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
        self.estimator, self.threads = prepared(estimator, self.seed)
        self.names_columns = any(
            names_columns(name, value) for name, value in self.estimator.get_params().items()
        )
        self.classifies = classifies(estimator)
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


def varies(X: Any) -> bool:
    """Whether any column holds two different values. A gap counts as a value."""
    if sparse.issparse(X):
        return X.shape[1] > 0 and (X.max(axis=0) != X.min(axis=0)).nnz > 0
    columns = (column for _, column in pd.DataFrame(X, copy=False).items())
    return any(column.nunique(dropna=False) > 1 for column in columns)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(random_source(random_state).randint(2**31 - 1))
