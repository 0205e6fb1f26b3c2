import pytest
from models import fitted

from fi_handcalc.libraries.catboost.export import export, export_fitted
from fi_handcalc.libraries.catboost.trees import Oblivious


@pytest.mark.parametrize("task", ["regression", "multiclass"])
@pytest.mark.parametrize("categories", [False, True])
def test_trees_taken_from_the_cbm_are_those_of_the_full_export(task, categories):
    model = fitted("catboost", task, gaps=True, categories=categories, iterations=30)[0]
    ours, full = export_fitted(model), export(model)
    taken, listed = ours.pop("oblivious_trees"), full.pop("oblivious_trees")
    assert isinstance(taken, Oblivious)  # so it did not come through JSON
    assert taken.depths.tolist() == [len(tree["splits"]) for tree in listed]
    splits = [split for tree in listed for split in tree["splits"]]
    assert taken.questions.tolist() == [split["split_index"] for split in splits]
    for found, key in ((taken.values, "leaf_values"), (taken.weights, "leaf_weights")):
        assert found.ravel().tolist() == [number for tree in listed for number in tree[key]]
    assert ours == full
