"""The lessons' models, with their original settings."""

from typing import Any

import pandas as pd

from ...model.nodes import Array
from .. import datasets

DIGITS = {"max_depth": 2, "eta": 0.1, "base_score": 0.5, "tree_method": "exact", "nthread": 1}
LIGHTGBM: dict[str, Any] = {"n_jobs": 1, "verbose": -1}


def digits_booster(rounds: int = 2, data: Any = None, **changes: Any) -> Any:
    """The XGBoost model of lessons 01 to 03, or one with other data or settings."""
    import xgboost

    data = xgboost.DMatrix(*datasets.digits()) if data is None else data
    return xgboost.train(DIGITS | changes, data, rounds)


def abcd_model(columns: str = "ABCD") -> tuple[Any, pd.DataFrame, Array]:
    """The LightGBM model of lessons 00, 08 and 09 at seed 21, and its validation rows."""
    from lightgbm import LGBMClassifier
    from sklearn.model_selection import train_test_split

    X, y = datasets.abcd(seed=21)
    parts = train_test_split(X[list(columns)], y, test_size=0.3, random_state=42)
    X_train, X_val, y_train, y_val = parts
    return LGBMClassifier(random_state=42, **LIGHTGBM).fit(X_train, y_train), X_val, y_val
