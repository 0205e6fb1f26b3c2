"""The course's data. All of it is generated from a seed or ships inside scikit-learn."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from ..model.nodes import Array

Data = tuple[pd.DataFrame, Array]


def digits() -> Data:
    """1,797 images of 8 by 8 pixels, f0 to f63, and the digit that each shows.

    E. Alpaydin and C. Kaynak's data from the UCI Machine Learning Repository (CC BY 4.0).

    Returns
    -------
    tuple
        `X`, a DataFrame, and `y`, the digits.

    Examples
    --------
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.digits()
    >>> X.shape
    (1797, 64)
    """
    X, y = load_digits(return_X_y=True)
    return pd.DataFrame(X, columns=[f"f{i}" for i in range(64)]), y


def abcd(seed: int = 42, *, b_noise: float = 0.1, rows: int = 2000) -> Data:
    """A and C cause y; B is A plus a little noise; D is only noise.

    Parameters
    ----------
    seed
        Fixes the random numbers.
    b_noise
        The standard deviation of B's noise. That of A itself is 1.
    rows
        How many rows to make.

    Returns
    -------
    tuple
        `X`, a DataFrame, and `y`, labels of 0 or 1.

    Examples
    --------
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.abcd(seed=21)
    >>> print(X["A"].corr(X["B"]).round(3))
    0.995
    """
    draw = np.random.RandomState(seed).randn
    a = draw(rows)
    b = a + b_noise * draw(rows)
    c, d = draw(rows), draw(rows)
    y = 2 * a + c + 0.5 * draw(rows) > 0
    return pd.DataFrame({"A": a, "B": b, "C": c, "D": d}), y.astype(int)


def true_twins(seed: int = 42, *, noise: float = 0.07, rows: int = 2000) -> Data:
    """As `abcd`, but A and B are equally noisy copies of a cause that no column holds.

    Parameters
    ----------
    seed
        Fixes the random numbers.
    noise
        The standard deviation of each twin's noise. That of the cause is 1.
    rows
        How many rows to make.

    Returns
    -------
    tuple
        `X`, a DataFrame, and `y`, labels of 0 or 1.

    Examples
    --------
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.true_twins()
    >>> print(X["A"].corr(X["B"]).round(3))
    0.995
    """
    draw = np.random.RandomState(seed).randn
    hidden = draw(rows)
    a, b = hidden + noise * draw(rows), hidden + noise * draw(rows)
    c, d = draw(rows), draw(rows)
    y = 2 * hidden + c + 0.5 * draw(rows) > 0
    return pd.DataFrame({"A": a, "B": b, "C": c, "D": d}), y.astype(int)


def rents(seed: int = 0, *, rows: int = 1000) -> Data:
    """Made-up flats. Rent, in thousands of yen, follows area, rooms and age; rooms follow area.

    Parameters
    ----------
    seed
        Fixes the random numbers.
    rows
        How many rows to make.

    Returns
    -------
    tuple
        `X`, a DataFrame, and `y`, the rents.

    Examples
    --------
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents(rows=5)
    >>> list(X)
    ['area', 'rooms', 'age']
    """
    random = np.random.RandomState(seed)
    area = random.uniform(20, 90, rows).round(1)
    rooms = np.clip(np.round(area / 20 + random.normal(0, 0.45, rows)), 1, 5)
    age = random.randint(0, 41, rows).astype(float)
    rent = 40 + area + 12 * rooms - age + random.normal(0, 6, rows)
    return pd.DataFrame({"area": area, "rooms": rooms, "age": age}), rent.round(1)
