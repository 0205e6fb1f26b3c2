import numpy as np
import pytest
from models import fitted

from fi_handcalc.libraries.catboost.export import export, export_fitted


@pytest.mark.parametrize("task", ["regression", "multiclass"])
@pytest.mark.parametrize("categories", [False, True])
def test_trees_taken_from_the_cbm_are_those_of_the_full_export(task, categories):
    model = fitted("catboost", task, gaps=True, categories=categories, iterations=30)[0]
    ours, full = export_fitted(model), export(model)
    for tree, expected in zip(
        ours.pop("oblivious_trees"), full.pop("oblivious_trees"), strict=True
    ):
        assert isinstance(tree["leaf_values"], np.ndarray)  # so it did not come through JSON
        assert tree["splits"] == [{"split_index": s["split_index"]} for s in expected["splits"]]
        assert tree["leaf_values"].tolist() == expected["leaf_values"]
        assert tree["leaf_weights"].tolist() == expected["leaf_weights"]
    assert ours == full
