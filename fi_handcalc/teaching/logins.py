"""Made-up purchases in which a weak feature matters a great deal to a few customers."""

import numpy as np
import pandas as pd
from scipy.special import expit

from ..model.nodes import Array


def last_login(seed: int = 0, *, rows: int = 8000) -> tuple[pd.DataFrame, Array, Array]:
    """Customers, whether each buys next month, and each one's segment: active or dormant.

    One in 70 is dormant, and has spent nothing this year. Whether they come back depends only
    on `days_since_login`. For everyone else that column means nothing, and the others decide.
    So it has a real but tiny effect overall, which enough rows would show without segments.
    """
    random = np.random.RandomState(seed)
    dormant = random.permutation(rows) < rows / 70
    spend = np.where(dormant, 0, 10 + random.gamma(4, 50, rows).round())
    pages = random.gamma(4, 3, rows).round(1)
    discount = random.uniform(0, 30, rows).round(1)
    views = random.gamma(4, 10, rows).round()
    days = random.randint(0, 60, rows)
    usual = 0.01 * (spend - 210) + 0.2 * (pages - 12) + 0.12 * (discount - 15) + 0.05 * (views - 40)
    buys = random.rand(rows) < expit(np.where(dormant, (30 - days) / 1.5, usual))
    X = pd.DataFrame(
        {
            "spend_this_year": spend,
            "pages_per_visit": pages,
            "discount": discount,
            "items_viewed": views,
            "days_since_login": days,
        }
    )
    return X, buys.astype(int), np.where(dormant, "dormant", "active")
