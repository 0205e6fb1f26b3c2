"""Say why an object is not read, and where in it the model is if it holds one."""

from itertools import islice
from typing import Any

from . import LIBRARIES, library_of


def why_not(source: Any) -> str:
    if isinstance(source, type):
        return f"{source.__name__} is a class. Pass a fitted instance of it."
    kind = type(source).__name__
    fields = getattr(source, "__dict__", {})
    if "steps" in fields:  # scikit-learn's
        return _about_pipeline(kind, "pipeline[-1]", "pipeline[:-1].transform(X)")
    if "stages" in fields:  # Spark's
        return _about_pipeline(kind, "the model in pipeline.stages[-1]", "the other stages' output")
    for attribute, advice in _known_wrappers().items():
        if attribute in fields or hasattr(type(source), attribute):
            return f"A {kind} {advice}"
    if place := place_of_model(source):
        return f"A {kind} only wraps one or more models. Pass the one inside it, at {place}."
    if hasattr(source, "fit"):
        return (
            f"A {kind} is not read: only XGBoost, LightGBM and CatBoost models are. "
            "drop_column_importance takes any scikit-learn estimator."
        )
    return f"A {kind} is not a model. Pass a fitted model, or the path of a saved one."


def _about_pipeline(kind: str, model: str, data: str) -> str:
    return (
        f"A {kind} is not read, because its trees see transformed columns. "
        f"Pass {model} as the model and {data} as the data."
    )


def _known_wrappers() -> dict[str, str]:
    wrappers = {"get_raw_model": "only wraps the model. Pass its get_raw_model()."}  # MLflow's
    for library in LIBRARIES.values():
        wrappers.update(library.wrappers)
    return wrappers


def place_of_model(holder: Any, depth: int = 3) -> str | None:
    """Where an object holds a library's model, spelled as in `.estimators_[0]`."""
    if library_of(holder):
        return ""
    if depth == 0:
        return None
    for way_in, part in _first_parts(holder).items():
        rest = place_of_model(part, depth - 1)
        if rest is not None:
            return way_in + rest
    return None


def _first_parts(holder: Any) -> dict[str, Any]:
    if isinstance(holder, dict):
        return {f"[{key!r}]": part for key, part in islice(holder.items(), 20)}
    if isinstance(holder, list | tuple):
        return {f"[{i}]": part for i, part in enumerate(holder[:20])}
    # scikit-learn's fitted attributes end in _, and go before the unfitted templates.
    fields = getattr(holder, "__dict__", {})
    names = sorted(fields, key=lambda name: not name.endswith("_"))
    return {f".{name}": fields[name] for name in names[:50]}
