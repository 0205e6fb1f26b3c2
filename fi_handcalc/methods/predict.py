"""A row's margin: walk it down each tree, and add up the leaves that it reaches. See lesson 01.

The rule for one step is `fast.routing.goes_left`.
"""

from typing import Any

from ..fast.walker import Walker
from ..libraries.loading import load
from ..model.nodes import Array


def predict_margin(model: Any, X: Any) -> Array:
    """The model's raw prediction, before any link function.

    Parameters
    ----------
    model
        An `Ensemble`, or anything that `load` takes.
    X
        A DataFrame (matched by column name if the model has names), array or sparse matrix.

    Returns
    -------
    numpy.ndarray
        An array of shape (rows,), or (rows, outputs) for a model with several.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> print(abs(fi.predict_margin(model, X) - model.predict(X)).max() < 1e-9)
    True
    """
    model = load(model)
    leaf_sums = Walker(model, X).leaf_sums()
    margin = model.intercept + leaf_sums
    return margin[:, 0] if model.n_outputs == 1 else margin
