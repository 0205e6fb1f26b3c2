"""The form in which permutation and drop-column importances are returned."""

import pandas as pd
from sklearn.utils import Bunch


def importance_result(importances: pd.DataFrame) -> Bunch:
    """scikit-learn's three fields, labelled by feature."""
    return Bunch(
        importances_mean=importances.mean(axis=1, skipna=False),
        importances_std=importances.std(axis=1, ddof=0, skipna=False),
        importances=importances,
    )
