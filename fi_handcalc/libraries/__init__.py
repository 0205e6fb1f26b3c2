"""All that is particular to XGBoost, LightGBM or CatBoost, in a folder for each.

The rest of the package reaches a folder only through its record, a `Library`.
"""

import sys
from typing import Any

from .catboost import CATBOOST
from .lightgbm import LIGHTGBM
from .record import Library
from .xgboost import XGBOOST

LIBRARIES = {library.name: library for library in (XGBOOST, LIGHTGBM, CATBOOST)}


def library_of(source: Any) -> Library | None:
    """The library whose model this object is. It cannot be one that was never imported."""
    for library in LIBRARIES.values():
        package = sys.modules.get(library.package)
        for name in library.model_classes:
            if isinstance(source, getattr(package, name, ())):
                return library
    return None
