"""What a refit has to know about each boosting library. Every file here has the same names.

``IN_THREADS``
    Whether fits can share one process.
``settings(estimator, names)``
    The settings for a silent refit on one thread, with what `fit` was told folded in. `names`
    are the columns that the refit will see, or None if they are not known.
``fit_options(estimator, X)``
    What `fit` was told and no setting can say. `X` is None inside a pipeline.
``trained_on(estimator, names)``
    The columns of a fitted model in its own order, spelled as in `names` where they match.
``needs_validation(estimator)`` and ``fit_until_best(estimator, ...)``
    Whether early stopping has yet to choose the number of rounds, and a fit that chooses it.
``class_weights(fitted, y)``
    The weight that the settings give each row for its class.
``categorical(estimator, names, options)``
    The positions of the columns that the settings or the fit options call categorical.
"""

from typing import Any

from .catboost import refit as catboost
from .lightgbm import refit as lightgbm
from .sources import library_of
from .xgboost import refit as xgboost

_RULES = {"xgboost": xgboost, "lightgbm": lightgbm, "catboost": catboost}


def rules_for(estimator: Any) -> Any:
    """The file for this estimator's library, or None if it is from none of the three."""
    return _RULES.get(library_of(estimator) or "")
