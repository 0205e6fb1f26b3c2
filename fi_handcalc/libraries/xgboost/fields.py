"""The fields that a saved XGBoost model is known to have. A file with any other is refused."""

from typing import Any

import numpy as np

from ...errors import only_known


def check_fields(learner: dict[str, Any], forest: dict[str, Any]) -> None:
    """Each field listed here is either read, or follows from those that are."""
    trees = forest["trees"]
    parts = {
        "the learner": (
            [learner],
            "attributes feature_names feature_types gradient_booster learner_model_param objective",
        ),
        "its parameters": (
            [learner["learner_model_param"]],
            "base_score boost_from_average num_class num_feature num_target",
        ),
        "the booster": ([learner["gradient_booster"]], "name model gbtree weight_drop"),
        "the forest": (
            [forest],
            "cats gbtree_model_param iteration_indptr tree_info trees weight_drop",
        ),
        "a tree": (
            trees,
            "base_weights categories categories_nodes categories_segments categories_sizes "
            "default_left id leaf_child_counts leaf_weights left_children loss_changes parents "
            "right_children split_conditions split_indices split_type sum_hessian tree_param",
        ),
        "a tree's parameters": (
            [tree["tree_param"] for tree in trees],
            "num_deleted num_feature num_nodes size_leaf_vector",
        ),
    }
    for where, (found, known) in parts.items():
        only_known(found, known, where)
    kinds = np.unique(np.concatenate([tree.get("split_type", []) for tree in trees]))
    only_known([[f"{kind:g}" for kind in kinds]], "0 1", "split_type")  # numeric, categorical
