"""The table of the closing case. Reading this file gives the case away."""

import numpy as np
import pandas as pd
from scipy.special import expit

from ..model.nodes import Array


def subscribers(seed: int = 0, *, rows: int = 5000) -> tuple[pd.DataFrame, Array]:
    """Made-up subscribers of an online service, and whether each left during June."""
    random = np.random.RandomState(seed)
    plan = random.choice(["basic", "plus", "business"], rows, p=[0.58, 0.38, 0.04])
    months = random.randint(1, 61, rows)
    calls = random.poisson(0.8, rows)
    habit = random.gamma(3, 1 / 6, rows)  # visits a day
    visits = random.poisson(28 * habit)
    days_late = random.randint(0, 30, rows)

    usual = -0.9 - 0.12 * (visits - 14) - 0.03 * (months - 30) + 0.6 * (calls - 0.8)
    usual -= 0.6 * (plan == "plus")
    # A business leaves when it has begun to pay late. For the others, paying late means nothing.
    left = random.rand(rows) < expit(np.where(plan == "business", (days_late - 18) / 2, usual))
    # The bill is drawn up at the end of June, and most who left pay only for the days they used.
    fee = np.select([plan == "basic", plan == "plus"], [1000, 2000], 8000)
    prorated = left & (random.rand(rows) < 0.9)
    bill = fee * np.where(prorated, random.randint(1, 30, rows) / 30, 1)

    X = pd.DataFrame(
        {
            "account": random.permutation(rows) + 100_000,
            "plan": pd.Categorical(plan),
            "months": months,
            "visits_30d": visits + random.poisson(2 * habit),
            "visits_4w": visits,
            "calls": calls,
            "days_late": days_late,
            "last_bill": bill.round(),
        }
    )
    return X, left.astype(int)
