"""Whether the replayed numbers are the stored ones, and the refusal if the first tree's are not."""

import numpy as np
import pandas as pd

from ..errors import HandCalcError, cannot_replay
from ..model.nodes import Array, Nodes
from ..model.recipe import Recipe

TOLERANCE = 1e-4


def differences(
    table: pd.DataFrame, nodes: Nodes, recipe: Recipe, n_rows: int, size: Array, scores: Array
) -> pd.DataFrame:
    """For each node, whether its cover, its gain and its leaf are off by more than rounding.

    The libraries add up float32 gradients, so their error grows with `size`, the sum of the
    gradients' sizes, however well these cancel. A gain is a difference of scores, so its error
    grows with their sum, `scores`.
    """
    H, leaf = table["cover"].to_numpy(), table["leaf"].to_numpy()
    mean_hessian = H[nodes.roots[nodes.tree]] / n_rows
    largest_step = size / np.maximum(H + recipe.l2, 1e-300)  # if no gradients cancelled
    scales = {
        "cover": H + mean_hessian,
        "gain": scores + 0.01 * size * largest_step,
        "leaf": recipe.learning_rate * largest_step + np.abs(leaf),
    }
    is_off = {}
    for name, scale in scales.items():
        gap = np.abs(table[name].to_numpy() - table[f"stored_{name}"].to_numpy())
        is_off[name] = gap > TOLERANCE * scale
    return pd.DataFrame(is_off)


def check_first_tree(
    table: pd.DataFrame, is_off: pd.DataFrame, step: Array, start: Array, recipe: Recipe
) -> None:
    """The first tree builds on no other. If it is off, this is not how the model was trained."""
    first = (table["tree"].to_numpy() == 0) & (table["depth"].to_numpy() >= 0)
    is_wrong = first & ~table["agree"].to_numpy()
    if not is_wrong.any():
        return
    data_fits = not is_off.loc[first, ["cover", "gain"]].to_numpy().any()
    if data_fits:
        leaves = first & table["stored_leaf"].notna().to_numpy()
        taken = table["stored_leaf"].to_numpy() - start
        _check_rate(step[leaves], taken[leaves], recipe)
    raise _not_the_training(table[is_wrong].iloc[0])


def _check_rate(steps: Array, taken: Array, recipe: Recipe) -> None:
    """Refuse if the first tree took all of its steps at another learning rate."""
    if len(steps) < 2 or not steps.any():
        return
    rate = (taken @ steps) / (steps @ steps)  # the one that fits best, by least squares
    if np.allclose(taken, rate * steps, rtol=0, atol=1e-3 * np.abs(taken).max()):
        raise cannot_replay(
            f"its first tree was shrunk by {rate:.4g}, and not by the learning rate of "
            f"{recipe.learning_rate:.4g}. Either a schedule changed the rate during training, or "
            "`params` needs the right one"
        )


def _not_the_training(node: pd.Series) -> HandCalcError:
    found = ", ".join(
        f"{name} {node[name]:.6g} against {node[f'stored_{name}']:.6g}"
        for name in ("cover", "gain", "leaf")
        if pd.notna(node[name])
    )
    return HandCalcError(
        f"The first tree already disagrees with the model (node {node['node']}: {found}), so this "
        "is not the training data, or not the training parameters. Pass the rows, labels and "
        "sample_weight that it was trained on, and `params` for a saved or reloaded XGBoost "
        "model. Training with a custom objective, base_margin or init_score cannot be replayed, "
        "and nor can a model that was refitted or trained further on other data."
    )
