"""Work out every node's cover, gain and leaf value again, from the training data's gradients."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..errors import HandCalcError, cannot_replay
from ..fast.threads import in_threads, row_chunks
from ..libraries.loading import load
from ..model.data import per_row, row_weights
from ..model.ensemble import Recipe
from ..model.nodes import Array
from .classes import with_classes
from .losses import Loss
from .predict import Walker


def replay(
    model: Any,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    params: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Retrace the training of an XGBoost or LightGBM model, round by round.

    From the model it takes the splits, the starting score and the earlier rounds' leaf values,
    and never a stored gain or cover.

    Parameters
    ----------
    model, X
        As for `predict_margin`. `X` must be the training data.
    y, sample_weight
        The targets and the weights that the model was trained on.
    params
        Training parameters, in the library's names. They override those of the source.
        A saved or reloaded XGBoost model has none, and needs them.

    Returns
    -------
    pandas.DataFrame
        A row for each node: ``tree``, ``node``, ``depth``, ``feature`` (NaN at a leaf), the sum of
        gradients ``gradient``, then ``cover``, ``gain`` and ``leaf``, each beside its ``stored_``
        twin, and whether they all ``agree``.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> import fi_handcalc as fi
    >>> from fi_handcalc.teaching import datasets
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> print(fi.replay(model, X, y)["agree"].all())
    True
    """
    model = load(model)
    walker = Walker(model, X)
    if model.recipe is None:
        raise cannot_replay(f"{model.library} stores no gain or cover")
    recipe, nodes, n_rows = model.recipe(model, params), model.nodes, len(walker.table)
    y = per_row(y, X, "y")
    if y.dtype.kind not in "fiub":  # numbers may be soft labels, which are no classes
        model = with_classes(walker, y)
    loss = Loss(model, recipe, y, row_weights(sample_weight, X))
    G, H, size = (nodes.sum_up(sums) for sums in _leaf_sums(walker, loss))

    step, score = _step_and_score(G, H, recipe.l2 + recipe.extra_l2, recipe)
    _, own_score = _step_and_score(G, H, recipe.l2, recipe)
    gain = score[nodes.left] + score[nodes.right] - own_score
    lone_root = nodes.is_leaf & (nodes.depth == 0)
    idle, output = lone_root & recipe.idle_stumps, model.tree_output[nodes.tree]
    step[idle | (lone_root & (recipe.min_cover > H))] = 0
    first_round = np.asarray(model.tree_round)[nodes.tree] == 0
    start = np.where(idle, loss.best_constant[output], loss.start[output])
    leaf = recipe.learning_rate * step + first_round * start

    stored_cover = np.full(len(G), np.nan) if nodes.cover is None else nodes.cover
    table = pd.DataFrame(
        {
            "tree": nodes.tree,
            "node": nodes.id,
            "depth": nodes.depth,
            "feature": np.append(model.input_names, np.nan)[nodes.input],
            "gradient": G,
            "cover": H,
            "stored_cover": np.where(idle, np.nan, stored_cover),
            "gain": np.where(nodes.is_split, gain, np.nan),
            "stored_gain": np.where(nodes.is_split, np.asarray(nodes.gain), np.nan),
            "leaf": np.where(nodes.is_leaf, leaf, np.nan),
            "stored_leaf": np.where(nodes.is_leaf, nodes.value[:, 0], np.nan),
        }
    )
    # The libraries add up float32 gradients, so their rounding error grows with the sum of the
    # gradients' sizes, however well these cancel. A gain is a difference of scores.
    full_step = size / np.maximum(H + recipe.l2, 1e-300)
    scales = {
        "cover": H + H[nodes.roots[nodes.tree]] / n_rows,
        "gain": score[nodes.left] + score[nodes.right] + own_score + 0.01 * size * full_step,
        "leaf": recipe.learning_rate * full_step + np.abs(leaf),
    }
    off = [(table[k] - table[f"stored_{k}"]).abs() > 1e-4 * scale for k, scale in scales.items()]
    table["agree"] = ~np.any(off, axis=0)
    reachable = nodes.depth >= 0
    first = (nodes.tree == 0) & reachable
    if not table["agree"][first].all():
        if not (off[0] | off[1])[first].any():  # the covers and gains fit, so the data does
            leaves = first & nodes.is_leaf
            _check_rate(step[leaves], (nodes.value[:, 0] - start)[leaves], recipe)
        raise _not_the_training(table[first])
    return table[reachable].reset_index(drop=True)


def _leaf_sums(walker: Walker, loss: Loss) -> Array:
    """The sums of gradients, of hessians and of the gradients' sizes at each leaf."""
    model, roots = walker.model, walker.roots
    ends = np.append(roots[1:], len(model.nodes.tree))
    values: Array = model.nodes.value[:, 0].astype(model.response.dtype)
    rounds = np.split(
        np.arange(len(roots)), np.flatnonzero(np.diff(np.asarray(model.tree_round))) + 1
    )

    def work(rows: slice) -> Array:
        leaves, sums = walker.leaves(walker.table.take(rows)), np.zeros((3, len(values)))
        start = (model.intercept + loss.start).astype(values.dtype)
        margin = np.repeat(start[:, None], leaves.shape[1], axis=1)
        for trees in rounds:
            g, h = loss.derivatives(margin, rows)  # once for all the trees of a round
            if trees[0] == 0:
                margin -= loss.start[:, None]  # the first trees' leaves bring it back
            for tree in trees:
                k, leaf = model.tree_output[tree], leaves[tree].astype(np.int64)
                margin[k] += values[leaf]
                leaf -= roots[tree]
                for total, amount in zip(sums, (g[k], h[k], np.abs(g[k])), strict=True):
                    own = total[roots[tree] : ends[tree]]
                    own += np.bincount(leaf, amount, len(own))
        return sums

    width = len(walker.table.inputs) + len(roots) // 8
    return sum(in_threads(work, row_chunks(len(walker.table), width, 32_768)), np.zeros((3, 1)))


def _step_and_score(G: Array, H: Array, l2: Array | float, recipe: Recipe) -> tuple[Array, Array]:
    """The best step w for a node's rows, and twice the fall in loss that it promises."""
    shrunk = np.sign(G) * np.maximum(np.abs(G) - recipe.l1, 0)
    step = np.divide(-shrunk, H + l2, out=np.zeros(len(G)), where=H + l2 > 0)
    if recipe.max_step:
        step = np.clip(step, -recipe.max_step, recipe.max_step)
        shrunk = shrunk if recipe.l1_in_capped_score else G
    return step, -(2 * shrunk * step + (H + l2) * step**2)


def _check_rate(steps: Array, taken: Array, recipe: Recipe) -> None:
    """Refuse if the first tree took all of its steps at another learning rate."""
    if len(steps) < 2 or not steps.any():
        return
    rate = (taken @ steps) / (steps @ steps)
    if np.allclose(taken, rate * steps, rtol=0, atol=1e-3 * np.abs(taken).max()):
        raise cannot_replay(
            f"its first tree was shrunk by {rate:.4g}, and not by the learning rate of "
            f"{recipe.learning_rate:.4g}. Either a schedule changed the rate during training, or "
            "`params` needs the right one"
        )


def _not_the_training(first: pd.DataFrame) -> HandCalcError:
    node = first[~first["agree"]].iloc[0]
    pairs = [(k, node[k], node[f"stored_{k}"]) for k in ("cover", "gain", "leaf")]
    found = ", ".join(
        f"{k} {own:.6g} against {stored:.6g}" for k, own, stored in pairs if own == own
    )
    return HandCalcError(
        f"The first tree already disagrees with the model (node {node['node']}: {found}), so this "
        "is not the training data, or not the training parameters. Pass the rows, labels and "
        "sample_weight that it was trained on, and `params` for a saved or reloaded XGBoost "
        "model. Training with a custom objective, base_margin or init_score cannot be replayed, "
        "and nor can a model that was refitted or trained further on other data."
    )
