"""`load_weights`: copying a trained module's tensors into the graph."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from graphlab.edits.history import History
from graphlab.edits.ops.set_value import write_value
from graphlab.errors import EditError, EditRejected, ExportError
from graphlab.graph.graph import Graph
from graphlab.opset.dtypes import format_shape
from graphlab.pytorch.codegen.emit_file import write_source
from graphlab.pytorch.codegen.ir import StoredTensor
from graphlab.pytorch.to_torch.lowering import Lowering
from graphlab.pytorch.to_torch.module import BATCH_COUNTER
from graphlab.pytorch.torch_internals import unwrap
from graphlab.text import join_names


def load_weights(history: History, module: Any) -> None:
    """`module` comes from `to_torch` or from exported source, or is the state dict of one.

    Tensors are matched by the names that `to_torch` would give them now, so the module holds no link to a
    session, and may have been trained in another process.
    """
    history.require_valid(EditError, "load weights")
    with history.edit("load the weights", group="load_weights") as tx:
        state = _state(module)
        counters = {name for name in state if str(name).endswith(f".{BATCH_COUNTER}")}
        state = {name: tensor for name, tensor in state.items() if name not in counters}
        expected = _expected(history.graph, batch_norm=bool(counters))
        if not counters and any(name not in state for _, names in expected for name in names[:1]):
            # A state dict of batch norm layers may have been stored without their counters.
            other = _expected(history.graph, batch_norm=True)
            expected = other if all(state.keys() & names for _, names in other) else expected
        _require_fit(state, expected)
        changes = [
            (stored.view, names[0], array)
            for stored, names in expected
            if stored.view and (array := _changed(stored, names, state)) is not None
        ]
        for view, _, array in changes:
            write_value(tx, (view.constant, 0), view.undo(array))
        if broken := [name for _, name, array in changes if np.isnan(array).any()]:
            tx.warnings.append(f"There is NaN in {join_names(broken)}. If training diverged, undo this edit.")


def _state(module: Any) -> Mapping[str, Tensor]:
    state = unwrap(module).state_dict() if isinstance(module, nn.Module) else module
    if not isinstance(state, Mapping):
        given = type(module).__name__
        raise EditRejected(f"that takes a module from to_torch(), or its state dict, and not this {given}")
    state = {name: _tensor(name, value) for name, value in state.items()}
    if any(tensor.is_meta for tensor in state.values()):
        raise EditRejected("the module is on the meta device, where tensors have no values")
    return state


def _tensor(name: str, value: Any) -> Tensor:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return torch.from_numpy(np.array(value, order="C"))
    if not isinstance(value, Tensor):
        raise EditRejected(f"{name!r} must be a tensor or a numeric array, and is a {type(value).__name__}")
    return value


def _expected(graph: Graph, *, batch_norm: bool) -> list[tuple[StoredTensor, list[str]]]:
    try:
        source = write_source(Lowering(graph, fallback=True, batch_norm=batch_norm).run())
    except ExportError as error:
        raise EditRejected("no module fits this model, since to_torch() cannot convert it") from error
    return [(stored, names) for stored, names in source.tensors() if stored.view]


def _require_fit(state: Mapping[str, Tensor], expected: list[tuple[StoredTensor, list[str]]]) -> None:
    shapes = {name: stored.shape for stored, names in expected for name in names}
    # A safetensors file keeps only one name of a tied tensor.
    missing = [names[0] for _, names in expected if not any(name in state for name in names)]
    unexpected = [name for name in state if name not in shapes]
    mismatched = [name for name in state if name in shapes and tuple(state[name].shape) != shapes[name]]
    reasons = [f"it lacks {join_names(missing, 8)}"] if missing else []
    reasons += [f"the model has no {join_names(unexpected, 8)}"] if unexpected else []
    reasons += [
        f"{name!r} is {format_shape(tuple(state[name].shape))} and should be {format_shape(shapes[name])}"
        for name in mismatched[:8]
    ]
    reasons += [f"{len(mismatched) - 8} more shapes differ"] if len(mismatched) > 8 else []
    if reasons:
        raise EditRejected(
            f"the module does not fit this model: {'; '.join(reasons)}. "
            "Undo the edits made since to_torch(), or call it again"
        )


def _changed(stored: StoredTensor, names: list[str], state: Mapping[str, Tensor]) -> np.ndarray | None:
    """A copy of the module's values, or None if they equal the graph's at the module's precision."""
    names = [name for name in names if name in state]
    tensor = state[names[0]].detach().cpu()
    for name in names[1:]:
        if not _same(state[name].detach().cpu(), tensor):
            raise EditRejected(
                f"{names[0]!r} and {name!r} are one weight in the model, but not in the module"
            )
    present = stored.tensor()
    if not stored.trains and tensor.is_floating_point() and tensor.isinf().any():
        # A huge constant stays infinite in a module that was once converted to half precision.
        tensor = torch.where(tensor.isinf() & (tensor == present.half()), present, tensor.to(present.dtype))
    if _same(tensor, present.to(tensor.dtype)) or _same(tensor.to(present.dtype), present):
        return None
    return tensor.to(present.dtype, copy=True).numpy()


def _same(first: Tensor, second: Tensor) -> bool:
    return torch.equal(first, second) or bool(((first == second) | (first.isnan() & second.isnan())).all())
