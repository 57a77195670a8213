"""The loop of greedy generation. It runs in the worker, so that only token ids cross between processes."""

from typing import NamedTuple

import numpy as np

from graphlab.runtime.worker.compiled import Compiled
from graphlab.runtime.worker.tensors import to_array


class Generation(NamedTuple):
    tokens: list[int]
    most: int
    end_tokens: list[int]
    ids: int
    """The position of an input, as are `mask` and `positions`. `logits` is that of an output."""
    mask: int | None
    positions: int | None
    logits: int
    shortest: int
    """Shorter sequences are padded on the right, where a causal model does not look."""
    stateful: bool


def greedy(compiled: Compiled, inputs: list[np.ndarray], plan: Generation) -> list[int]:
    """Up to `plan.most` new tokens. If an end token comes, it is the last."""
    tokens, inputs, rows = list(plan.tokens), list(inputs), len(inputs[plan.ids])
    first_shape = inputs[plan.ids].shape
    # Inputs such as token_type_ids have one value for each token.
    per_token = [number for number, array in enumerate(inputs) if array.shape == first_shape]
    compiled.request.reset_state()
    cached = 0
    for _ in range(plan.most):
        pending = tokens[cached:]
        padding = [0] * max(0, plan.shortest - len(pending))
        values = dict.fromkeys(per_token, [0] * len(pending) + padding) | {
            plan.ids: pending + padding,
            plan.mask: [1] * len(tokens) + padding,
            plan.positions: list(range(cached, len(tokens) + len(padding))),
        }
        for number, row in values.items():
            if number is not None:
                inputs[number] = np.array([row] * rows, inputs[number].dtype)
        compiled.set_inputs(compiled.tensors(inputs))
        compiled.infer()
        logits = to_array(compiled.request.get_output_tensor(plan.logits))[0]
        if logits.ndim == 2:
            logits = logits[min(len(pending), len(logits)) - 1]
        if np.isnan(logits).any():
            raise ValueError("its logits are NaN")
        cached = len(tokens) if plan.stateful else 0
        tokens.append(int(logits.argmax()))
        if tokens[-1] in plan.end_tokens:
            break
    return tokens[len(plan.tokens) :]
