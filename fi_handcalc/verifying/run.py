"""`verify`: the checks in order."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..errors import HandCalcError
from ..libraries.loading import load
from ..methods.predict import predict_margin
from ..model.data import per_row
from .asking import answers_for
from .checks import Checks


def verify(
    source: Any,
    X: Any = None,
    y: Any = None,
    *,
    sample_weight: Any = None,
    params: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Check, on your own model, that our numbers equal its library's.

    Parameters
    ----------
    source
        A fitted model or a saved one, as for `load`.
    X
        Adds the margins and SHAP values of these rows.
    y
        Adds permutation importance and, if these are the training data, `replay`.
    sample_weight, params
        As for `replay`.

    Returns
    -------
    pandas.DataFrame
        A row for each quantity. ``difference`` is the largest one, as a share of what the trees
        contribute. ``agrees`` is True, False, or NA where there is nothing to compare with.
        ``reason`` explains an NA, or a reference that is not the library's plain answer.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> print(fi.verify(model, X, y)["agrees"].all())
    True
    """
    if y is not None and X is None:
        raise HandCalcError("y was given without X. Pass both.")
    model = load(source)
    checks = Checks(model, answers_for(source, model))
    checks.importances()
    if X is not None:
        _check_on_data(checks, X, y, sample_weight, params)
    return checks.table()


def _check_on_data(
    checks: Checks, X: Any, y: Any, sample_weight: Any, params: Mapping[str, Any] | None
) -> None:
    model = checks.model
    if model.cannot_predict:
        checks.attempt("margin", lambda: predict_margin(model, X))  # to record why not
        return
    margin = predict_margin(model, X).reshape(-1, model.n_outputs)
    checks.margins(X, margin)
    checks.shap_values(X, margin)
    if y is not None:
        y = per_row(y, X, "y")
        checks.permutation(X, y, margin)
        checks.replay(X, y, sample_weight=sample_weight, params=params)
