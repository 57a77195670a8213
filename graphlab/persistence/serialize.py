"""Edits and snapshots as JSON, in format version 2. Session files and the autosave share it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import openvino as ov

from graphlab.edits.edit import Edit
from graphlab.edits.provenance import InputChange
from graphlab.edits.steps import Rename
from graphlab.edits.storage.snapshot import Snapshot
from graphlab.edits.storage.stored_steps import StoredSteps
from graphlab.errors import ExportError, plain_reason
from graphlab.formats.load.error_messages import FormatError
from graphlab.persistence.converters import decode_converter, encode_converter
from graphlab.persistence.values import ValueDecoder, encode_call, encode_value, expect
from graphlab.persistence.weights import StoredModel, WeightsWriter

VERSION = 2


def edits_to(last_edits: Iterable[Edit | None], known: Mapping[Edit, object]) -> list[Edit]:
    """The edits that lead to any of these and are not `known`, each after the edit before it."""
    found: dict[Edit, None] = {}
    for edit in last_edits:
        path = []
        while edit and edit not in known and edit not in found:
            path.append(edit)
            edit = edit._parent
        found.update(dict.fromkeys(reversed(path)))
    return list(found)


def encode_edit(edit: Edit, numbers: Mapping[Edit, int], weights: WeightsWriter) -> dict[str, Any]:
    if edit._stored is None:
        raise ExportError(f"OpenVINO cannot copy the new nodes of the edit {str(edit)[:80]}")
    return {
        "parent": numbers[edit._parent] if edit._parent else None,
        "label": edit.verb,
        **_encode_steps(edit._stored, weights),
        "calls": [encode_call(call, weights) for call in edit._calls],
        "named": edit._named,
        "reserved": edit._reserved,
        "new_names": edit._new_names,
    }


def _encode_steps(stored: StoredSteps, weights: WeightsWriter) -> dict[str, Any]:
    def note(step: Rename | InputChange) -> dict[str, Any]:
        if isinstance(step, Rename):
            return {"renamed": step.before, "to": step.after, "by_user": step.same_node}
        converter = step.converter and encode_converter(step.converter)
        values = {"tensor": step.tensor, "converter": converter, "fixed": step.fixed}
        return {"input": step.parameter} | {
            key: encode_value(value, weights) for key, value in values.items()
        }

    return {
        "steps": stored.steps,
        "nodes": stored.nodes and weights.add_model(stored.nodes),
        "provenance": [note(step) for step in stored.provenance],
    }


def encode_snapshot(snapshot: Snapshot, weights: WeightsWriter) -> dict[str, Any]:
    return {
        **weights.add_model(snapshot.model, read_back=True),
        "constant_operators": sorted(snapshot.constant_operators),
        "frozen": dict(sorted(snapshot.frozen.items())),
        "reserved": sorted(snapshot.reserved),
        "identities": dict(sorted(snapshot.identities.items())),
        "dangling": snapshot.dangling and _encode_steps(snapshot.dangling, weights),
    }


@contextmanager
def malformed_as_format_error(what: str) -> Iterator[None]:
    """Data from a damaged file may be anything."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError, OverflowError) as error:
        raise FormatError(f"{what} is malformed ({plain_reason(error)[:200]})") from error


class Decoder(ValueDecoder):
    """Decodes what was encoded with one `WeightsWriter`. Models are read only when they are needed."""

    def __init__(self, weights: ov.Tensor, core: ov.Core) -> None:
        content: np.ndarray = weights.data
        content.flags.writeable = False
        super().__init__(
            lambda data: content[data.get("offset") :][: data.get("size")],
            lambda data: StoredModel(
                expect(data.get("xml"), str, "a model"),
                data.get("ir_version"),
                expect(data.get("channel_axes", {}), dict, "a model"),
                weights,
                core,
            ),
        )

    def edit(self, data: Any, parent: Edit | None) -> Edit:
        with malformed_as_format_error("an edit"):
            if not (calls := tuple(self.call(call) for call in data["calls"])):
                raise FormatError("one of its edits is empty")
            reserved = None if data["reserved"] is None else list(data["reserved"])
            label, named = expect(data["label"], str, "an edit's label"), dict(data["named"])
            return Edit(label, calls, self._steps(data), named, parent, reserved, dict(data["new_names"]))

    def _steps(self, data: Any) -> StoredSteps:
        def note(step: Any) -> Rename | InputChange:
            if "renamed" in step:
                return Rename(step["renamed"], step["to"], step["by_user"])
            tensor, converter, fixed = (self.value(step[key]) for key in ("tensor", "converter", "fixed"))
            return InputChange(step["input"], tensor, converter and decode_converter(converter), fixed)

        nodes = data["nodes"] and self.model(data["nodes"])
        return StoredSteps(list(data["steps"]), nodes, [note(step) for step in data["provenance"]])

    def snapshot(self, data: Any, xml: bytes) -> Snapshot:
        with malformed_as_format_error("its description of the model"):
            return Snapshot(
                self.model(data | {"xml": xml.decode()}),
                frozenset(data["constant_operators"]),
                {name: expect(locked, bool, "a frozen mark") for name, locked in data["frozen"].items()},
                frozenset(data["reserved"]),
                dict(data["identities"]),
                self._steps(data["dangling"]) if data["dangling"] else None,
            )
