"""What the rest of the package may ask about a library. Each folder fills in one `Library`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..model.ensemble import Ensemble
from ..model.nodes import Nodes
from .answers import Answers
from .refitting import RefitRules


def _by_number(nodes: Nodes, node: int, child_numbers: bool) -> str:
    return f"node {nodes.id[node]}"


@dataclass(frozen=True, kw_only=True, repr=False)
class Library:
    name: str  # as `Ensemble.library` has it
    package: str  # as it is imported

    # A fitted model. Its reader also returns the rounds that `predict` uses, if not all.
    model_classes: tuple[str, ...]
    read_fitted: Callable[[Any], tuple[Ensemble, int | None]]
    # An attribute by which a wrapper is known, and how to get at the model inside it.
    wrappers: Mapping[str, str]

    # A saved model. JSON is parsed once, and offered to each library until one returns a model.
    read_document: Callable[[Any], Ensemble | None]
    json_keys: tuple[str, ...]  # any of these marks a JSON object as the library's model
    # Other files are known by a pattern for their first bytes. A binary one becomes a document.
    text_formats: Mapping[bytes, Callable[[str], Ensemble]] = field(default_factory=dict)
    binary_formats: Mapping[bytes, Callable[[bytes], Any]] = field(default_factory=dict)
    refused_formats: Mapping[bytes, str] = field(default_factory=dict)  # with the reason

    main_measure: str  # the column of `importances` that says how much the splits achieved
    # Takes a node, and whether to add the number by which a dump points to it, if that differs.
    node_name: Callable[[Nodes, int, bool], str] = _by_number
    refit: RefitRules
    answers: Callable[[Any, Ensemble], Answers]  # takes a fitted model, or a saved one's bytes
