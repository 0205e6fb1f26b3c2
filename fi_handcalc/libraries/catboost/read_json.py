"""CatBoost's JSON export, through which fitted models and .cbm files are read too."""

import sys
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...errors import HandCalcError, no_trees, only_known
from ...model.ensemble import Ensemble, Intake
from ...model.nodes import build_nodes
from .export import TEXT_FEATURES, export_fitted, keeps_all_tables
from .inputs import encode
from .objectives import for_all_classes, parsed, response_of
from .questions import Questions, lost_tables
from .trees import read_trees

_LOST_TABLES = (
    "This model has several tables of statistics (CTRs) for one category, and CatBoost's export "
    "keeps only one, so it cannot predict here. Use one TargetBorderCount for each type of CTR, "
    "and sum_models without KeepAllTables. `importances` and `splits` still work."
)


def read_fitted(source: Any) -> tuple[Ensemble, None]:
    if not source.is_fitted():
        raise HandCalcError("The model is not fitted. Call fit first.")
    if source.get_text_feature_indices() or source.get_embedding_feature_indices():
        raise HandCalcError(TEXT_FEATURES)
    model = read(export_fitted(source))
    if model.derived and keeps_all_tables(source):
        model = replace(model, cannot_predict=_LOST_TABLES)
    response, intake = model.response, model.intake
    if response.classifies and len(source.classes_):
        response = replace(response, classes=np.asarray(source.classes_))
    if isinstance(source, sys.modules["catboost"].CatBoostRanker):
        response = replace(response, predicts_y=False)
    if not intake.positions and getattr(source, "n_features_in_", 0) > len(model.feature_names):
        intake = replace(intake, positions=tuple(range(len(model.feature_names))))  # last dropped
    return replace(model, response=response, intake=intake), None


def read(document: dict[str, Any]) -> Ensemble:
    if {"text_features", "embedding_features"} & document["features_info"].keys():
        raise HandCalcError(TEXT_FEATURES)
    _check_fields(document)
    questions = Questions(document)
    oblivious = "oblivious_trees" in document
    stored = document["oblivious_trees" if oblivious else "trees"]
    if not stored:
        raise no_trees()
    sizes, (asked, left, right, value, weight) = read_trees(stored, oblivious)
    scale, bias = document.get("scale_and_bias", (1, 0))
    intercept = np.zeros(value.shape[1]) + np.asarray(bias or 0, dtype=float)
    info = document.get("model_info", {})
    response = response_of(info)
    if response.objective in ("MultiClass", "MultiClassOneVsAll") and response.classes is not None:
        value, intercept = for_all_classes(value, intercept, info, len(response.classes))
    inputs, borders, missing_left = questions.look_up(asked, left >= 0)
    nodes = build_nodes(
        sizes,
        left,
        right,
        input=inputs,
        threshold=borders,
        cut=borders,
        missing_left=missing_left,
        value=value,
    )
    if not np.isnan(weight).any():
        nodes = replace(nodes, rows=nodes.sum_up(weight))
    if oblivious:  # a level is one split, and its first node stands for it
        nodes = replace(nodes, counted=nodes.id + 1 == 2**nodes.depth)

    has_lost_tables = lost_tables(document, parsed(info.get("params")))
    names, positions = questions.names, questions.positions
    return Ensemble(
        library="CatBoost",
        feature_names=names,
        nodes=nodes,
        intercept=intercept,
        tree_output=np.zeros(len(sizes), dtype=np.int64),
        tree_weight=np.full(len(sizes), float(scale)),
        tree_round=np.arange(len(sizes)),
        stored_rounds=len(sizes),
        intake=Intake(
            partial(encode, questions.categorical, questions.knows, questions.complete, {}),
            named=questions.named,
            positions=positions if positions[-1] >= len(names) else None,
            labels_in_arrays=bool(questions.categorical),
        ),
        response=response,
        derived=tuple(questions.derived),
        oblivious=oblivious,
        cannot_predict=_LOST_TABLES if has_lost_tables else None,
    )


def _check_fields(document: dict[str, Any]) -> None:
    """Each field listed here is either read, or follows from those that are."""
    info = document["features_info"]
    parts = {
        "the file": (
            [document],
            "model_info features_info oblivious_trees trees ctr_data scale_and_bias",
        ),
        "its features": ([info], "float_features categorical_features ctrs cat_features_hash"),
        "a feature": (
            [*info.get("float_features", ()), *info.get("categorical_features", ())],
            "feature_index flat_feature_index feature_id feature_name borders has_nans "
            "nan_value_treatment values string_values",
        ),
        "a CTR": (
            info.get("ctrs", ()),
            "identifier elements ctr_type prior_numerator prior_denomerator shift scale "
            "target_border_idx borders",
        ),
    }
    for where, (found, known) in parts.items():
        only_known(found, known, where)
