"""A constant of the graph as PyTorch holds it: perhaps reshaped or transposed, and always reversibly."""

from dataclasses import dataclass, replace

import numpy as np

Axes = tuple[int, ...]


@dataclass(frozen=True)
class View:
    constant: str
    shape: Axes
    steps: tuple[tuple[str, Axes, Axes], ...] = ()
    """For each step `reshape` or `permute`, its argument, and the argument that undoes it."""

    def reshaped(self, shape: Axes) -> "View":
        steps, before = self.steps, self.shape
        if steps and steps[-1][0] == "reshape":
            steps, before = steps[:-1], steps[-1][2]
        return replace(
            self, shape=shape, steps=steps if shape == before else (*steps, ("reshape", shape, before))
        )

    def permuted(self, order: Axes) -> "View":
        shape = tuple(self.shape[axis] for axis in order)
        step = ("permute", order, tuple(np.argsort(order).tolist()))
        cancels = self.steps and self.steps[-1] == ("permute", step[2], step[1])
        return replace(self, shape=shape, steps=self.steps[:-1] if cancels else (*self.steps, step))

    def apply(self, array: np.ndarray) -> np.ndarray:
        """From the constant's value to the view's."""
        for kind, forward, _ in self.steps:
            array = array.reshape(forward) if kind == "reshape" else array.transpose(forward)
        return array

    def undo(self, array: np.ndarray) -> np.ndarray:
        """From the view's value to the constant's."""
        for kind, _, backward in reversed(self.steps):
            array = array.reshape(backward) if kind == "reshape" else array.transpose(backward)
        return array

    def route(self, other: "View") -> str:
        """The method calls that turn this view of a constant into another."""
        if self == other:
            return ""
        back = [f".{kind}({list(backward)})" for kind, _, backward in reversed(self.steps)]
        return "".join(back + [f".{kind}({list(forward)})" for kind, forward, _ in other.steps])
