"""LSTM, GRU and plain recurrent cells, and sequences of them."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from graphlab.pytorch.codegen.ir import UnsupportedError, literal
from graphlab.pytorch.to_torch.op_context import Op
from graphlab.pytorch.to_torch.operators.shape import reverse_sequences
from graphlab.pytorch.to_torch.operators.templates import Translation, Writer

DEFAULT_ACTIVATIONS = {"LSTM": ["sigmoid", "tanh", "tanh"], "GRU": ["sigmoid", "tanh"], "RNN": ["tanh"]}


def activate(name: str, x: Tensor, clip: float) -> Tensor:
    return getattr(torch, name)(x.clamp(-clip, clip) if clip else x)


def lstm_cell(
    x: Tensor,
    states: list[Tensor],
    w: Tensor,
    r: Tensor,
    b: Tensor,
    *,
    activations: list[str],
    clip: float = 0.0,
) -> list[Tensor]:
    gate, inner, outer = activations
    forget, admit, new, emit = (F.linear(x, w, b) + F.linear(states[0], r)).chunk(4, -1)
    cell = activate(gate, forget, clip) * states[1] + activate(gate, admit, clip) * activate(inner, new, clip)
    return [activate(gate, emit, clip) * activate(outer, cell, 0), cell]


def gru_cell(
    x: Tensor,
    states: list[Tensor],
    w: Tensor,
    r: Tensor,
    b: Tensor,
    *,
    activations: list[str],
    clip: float = 0.0,
) -> list[Tensor]:
    """A fourth part of the bias means that the reset gate acts after the linear map."""
    hidden, size = states[0], r.shape[1]
    inputs = F.linear(x, w, b[: 3 * size])
    gates = inputs[:, : 2 * size] + F.linear(hidden, r[: 2 * size])
    update, reset = activate(activations[0], gates, clip).chunk(2, -1)
    if b.shape[0] == 4 * size:
        carried = reset * F.linear(hidden, r[2 * size :], b[3 * size :])
    else:
        carried = F.linear(reset * hidden, r[2 * size :])
    return [(1 - update) * activate(activations[1], inputs[:, 2 * size :] + carried, clip) + update * hidden]


def rnn_cell(
    x: Tensor,
    states: list[Tensor],
    w: Tensor,
    r: Tensor,
    b: Tensor,
    *,
    activations: list[str],
    clip: float = 0.0,
) -> list[Tensor]:
    return [activate(activations[0], F.linear(x, w, b) + F.linear(states[0], r), clip)]


def native_sequence(
    kind: str, x: Tensor, states: list[Tensor], w: Tensor, r: Tensor, b: Tensor
) -> list[Tensor]:
    """PyTorch's fused layer. Its first two gates are swapped, and it has two biases."""
    size, weights = r.shape[2], []
    for side in range(w.shape[0]):
        late = F.pad(b[side, w.shape[1] :], [2 * size, 0]) if kind == "GRU" else torch.zeros_like(b[side])
        for part in (w[side], r[side], b[side, : w.shape[1]], late):
            weights.append(
                part if kind == "RNN" else torch.cat([part[size : 2 * size], part[:size], part[2 * size :]])
            )
    first = [state.transpose(0, 1).contiguous() for state in states]
    layer: Any = {"LSTM": torch.lstm, "GRU": torch.gru, "RNN": torch.rnn_tanh}[kind]
    learning = torch.is_grad_enabled()
    y, *last = layer(
        x, first if kind == "LSTM" else first[0], weights, True, 1, 0.0, learning, w.shape[0] == 2, True
    )
    return [y.unflatten(2, (-1, size)).transpose(1, 2), *[state.transpose(0, 1) for state in last]]


def sequence(
    cell: Any,
    x: Tensor,
    states: list[Tensor],
    lengths: Tensor | int,
    w: Tensor,
    r: Tensor,
    b: Tensor,
    *,
    direction: str = "forward",
    native: str | None = None,
    **options: Any,
) -> list[Tensor]:
    """The outputs of all steps, and the last states. `native` names PyTorch's layer, if one is equivalent."""
    if isinstance(lengths, Tensor):
        full = not lengths.is_meta and bool((lengths == x.shape[1]).all())
    else:
        full, lengths = lengths == x.shape[1], torch.full(x.shape[:1], lengths, device=x.device)
    if native and full and direction != "reverse":
        return native_sequence(native, x, states, w, r, b)
    sides = []
    for side in range(w.shape[0]):
        backward = side == 1 or direction == "reverse"
        steps = reverse_sequences(x, lengths) if backward else x
        current, outputs = [state[:, side] for state in states], []
        for step in range(x.shape[1]):
            new = cell(steps[:, step], current, w[side], r[side], b[side], **options)
            running = (step < lengths)[:, None]
            current = [torch.where(running, *pair) for pair in zip(new, current, strict=True)]
            outputs.append(new[0] * running)
        y = torch.stack(outputs, 1)
        sides.append([reverse_sequences(y, lengths) if backward else y, *current])
    return [torch.stack(parts, 1) for parts in zip(*sides, strict=True)]


def recurrent(kind: str, cell: Any) -> Writer:
    def write(op: Op) -> str:
        if op.type == "LSTMCell" and op.version == 1:
            raise UnsupportedError("with peepholes")
        activations = [name.lower() for name in op.attrs["activations"]]
        options = {"activations": activations, "clip": op.attrs["clip"]}
        if not set(activations) <= {"sigmoid", "tanh", "relu"}:
            raise UnsupportedError(f"with activations {activations}")
        after_states = 3 if kind == "LSTM" else 2
        states = literal([op.tensor(port, "initial_state") for port in range(1, after_states)])
        roles = ("weight_ih", "weight_hh", "bias")
        weights = [op.tensor(port, role) for port, role in enumerate(roles, op.count - 3)]
        if op.type.endswith("Cell"):
            return op.call(cell, op[0], states, *weights, **options) + ("" if kind == "LSTM" else "[0]")
        usual = options == {"activations": DEFAULT_ACTIVATIONS[kind], "clip": 0}
        native = kind if usual and op.attrs.get("linear_before_reset", True) else None
        lengths = op.uniform(after_states) or op[after_states]
        arguments = (op.function(cell), op[0], states, lengths, *weights)
        return op.call(sequence, *arguments, direction=op.attrs["direction"], native=native, **options)

    return write


OPERATORS: dict[str, Translation] = {
    "GRUCell 3": recurrent("GRU", gru_cell),
    "GRUSequence 5": recurrent("GRU", gru_cell),
    "LSTMCell 1 4": recurrent("LSTM", lstm_cell),
    "LSTMSequence 5": recurrent("LSTM", lstm_cell),
    "RNNCell 1": recurrent("RNN", rnn_cell),
    "RNNSequence 5": recurrent("RNN", rnn_cell),
}
