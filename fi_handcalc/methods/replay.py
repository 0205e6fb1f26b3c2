"""Work out every node's cover, gain and leaf again from the training data (lessons 03 and 04)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .. import formulas
from ..errors import cannot_replay
from ..fast.routing import add_by_leaf
from ..fast.threads import in_threads, row_chunks
from ..libraries.loading import load
from ..model.data import per_row, row_weights
from ..model.ensemble import Ensemble
from ..model.nodes import Array
from ..model.recipe import Recipe
from .classes import with_classes
from .losses import Loss
from .predict import Walker
from .replay_agreement import check_first_tree, differences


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
    recipe, nodes = model.recipe(model, params), model.nodes
    y = per_row(y, X, "y")
    if y.dtype.kind not in "fiub":  # numbers may be soft labels, which are no classes
        model = with_classes(walker, y)
    loss = Loss(model, recipe, y, row_weights(sample_weight, X))

    G, H, size = (nodes.sum_up(sums) for sums in _leaf_sums(walker, loss))
    # A node may bear a larger penalty as a child than when it is split in its turn.
    step, score_as_child = _step_and_score(G, H, recipe.l2 + recipe.extra_l2, recipe)
    _, score = _step_and_score(G, H, recipe.l2, recipe)
    score_yes, score_no = score_as_child[nodes.left], score_as_child[nodes.right]
    gain = formulas.gain(score_yes, score_no, score)

    # A tree that never split may take no step.
    lone_root = nodes.is_leaf & (nodes.depth == 0)
    idle = lone_root & recipe.idle_stumps
    too_light = lone_root & (recipe.min_cover > H)
    step[idle | too_light] = 0
    start = _start_in_leaves(model, loss, idle)
    leaf = start + recipe.learning_rate * step

    table = _beside_stored(model, G, H, gain, leaf)
    table.loc[idle, "stored_cover"] = np.nan
    scores = score_yes + score_no + score
    is_off = differences(table, nodes, recipe, len(y), size, scores)
    table["agree"] = ~is_off.any(axis=1)
    check_first_tree(table, is_off, step, start, recipe)
    return table[nodes.depth >= 0].reset_index(drop=True)


def _step_and_score(G: Array, H: Array, lam: Array | float, recipe: Recipe) -> tuple[Array, Array]:
    """The lessons' two formulas, with what an L1 penalty and a limit on the step do to them."""
    shrunk = np.sign(G) * np.maximum(np.abs(G) - recipe.l1, 0)  # L1 pulls G towards 0
    with np.errstate(divide="ignore", invalid="ignore"):
        step = np.where(H + lam > 0, formulas.step(shrunk, H, lam), 0)
        score = np.where(H + lam > 0, formulas.score(shrunk, H, lam), 0)
    if recipe.max_step:
        step = np.clip(step, -recipe.max_step, recipe.max_step)
        slope = shrunk if recipe.l1_in_capped_score else G
        # Twice the fall in loss for any step. For the best one, it comes to the formula's score.
        score = -(2 * slope * step + (H + lam) * step**2)
    return step, score


def _leaf_sums(walker: Walker, loss: Loss) -> Array:
    """The sums of gradients, of hessians and of the gradients' sizes at each leaf."""

    def of_rows(rows: slice) -> Array:
        leaves = walker.leaves(walker.table.take(rows))
        return _boost(walker.model, loss, rows, leaves)

    forest = walker.forest
    numbers_per_row = len(walker.table.inputs) + (walker.model.n_trees + forest.n_readings) // 8
    chunks = row_chunks(len(walker.table), numbers_per_row, forest.steps_per_row, 32_768)
    return sum(in_threads(of_rows, chunks), np.zeros((3, 1)))


def _boost(model: Ensemble, loss: Loss, rows: slice, leaves: Array) -> Array:
    """Take some rows through training. `leaves` says where each lands, (trees, rows)."""
    values: Array = model.nodes.value[:, 0].astype(model.response.dtype)
    sums = np.zeros((len(values), 3))
    tree_round = np.asarray(model.tree_round)
    start = (model.intercept + loss.start).astype(values.dtype)
    margin = np.repeat(start[:, None], leaves.shape[1], axis=1)  # (outputs, rows)

    for tree, output in enumerate(model.tree_output):
        if tree == 0 or tree_round[tree] != tree_round[tree - 1]:
            g, h = loss.derivatives(margin, rows)  # once for all the trees of a round
        if tree == 0:
            margin -= loss.start[:, None]  # the first trees' leaves bring it back
        add_by_leaf(leaves[tree], g[output], h[output], sums)
        margin[output] += values.take(leaves[tree])
    return sums.T


def _start_in_leaves(model: Ensemble, loss: Loss, idle: Array) -> Array:
    """For each node, the starting margin that its value holds. Only the first round's hold any."""
    tree = model.nodes.tree
    output = model.tree_output[tree]
    start = np.where(idle, loss.best_constant[output], loss.start[output])
    return np.where(np.asarray(model.tree_round)[tree] == 0, start, 0)


def _beside_stored(model: Ensemble, G: Array, H: Array, gain: Array, leaf: Array) -> pd.DataFrame:
    nodes = model.nodes
    return pd.DataFrame(
        {
            "tree": nodes.tree,
            "node": nodes.id,
            "depth": nodes.depth,
            "feature": np.append(model.input_names, np.nan)[nodes.input],  # a leaf's input is -1
            "gradient": G,
            "cover": H,
            "stored_cover": np.nan if nodes.cover is None else nodes.cover,
            "gain": np.where(nodes.is_split, gain, np.nan),
            "stored_gain": np.where(nodes.is_split, np.asarray(nodes.gain), np.nan),
            "leaf": np.where(nodes.is_leaf, leaf, np.nan),
            "stored_leaf": np.where(nodes.is_leaf, nodes.value[:, 0], np.nan),
        }
    )
