"""Giving each input that holds sizes, such as the target of a Reshape, its value after a `Removal`."""

import numpy as np
import openvino as ov

from graphlab.edits.build.weights import ConstantBuilder
from graphlab.graph.constants import make_constant
from graphlab.graph.graph import TensorRef
from graphlab.pruning.channels import size_of
from graphlab.pruning.removal import Removal
from graphlab.pruning.sample import ShapeValues


class ShapeRepair:
    """A size that the model computes from a pruned tensor is often right already, and is left alone.

    Otherwise a constant is replaced, and a computed size is scaled, so that `batch * heads` stays dynamic.
    A real number, such as the count in a mean, follows the new shapes as the model computes it.
    """

    def __init__(self, builder: ConstantBuilder, removal: Removal) -> None:
        self._builder, self._removal, self._graph = builder, removal, builder.tx.graph
        coupling = removal.coupling
        self._before = coupling.values
        self._after = ShapeValues(self._graph, coupling.arithmetic, coupling.shapes | removal.shapes)
        self._made: dict[tuple[TensorRef, bytes], TensorRef] = {}

    def connections(self) -> list[tuple[str, int, TensorRef]]:
        """The new tensor for each node and port that needs one. The caller connects them."""
        removal, coupling, graph = self._removal, self._removal.coupling, self._graph
        found, affected = [], set[str]()
        for name in list(graph.order()):
            sources = graph.records[name].sources
            if name in coupling.arithmetic:
                if any(ref[0] in affected or ref in removal.shapes for ref in sources):
                    affected.add(name)
                continue
            sizes = [
                size for size in coupling.sizes.get(name, ()) if removal.size(size.axis) != size_of(size.axis)
            ]
            for port, ref in enumerate(sources):
                own = [size for size in sizes if size.where == port]
                if not own and (ref[0] not in affected or graph.output(ref).get_element_type().is_real()):
                    continue
                if (before := self._before(ref)) is not None:
                    wanted = before.copy()
                    for size in own:
                        wanted.flat[size.element] = removal.size(size.axis)
                    if (new := self._with_value(ref, wanted)) != ref:
                        found.append((name, port, new))
        return found

    def _with_value(self, ref: TensorRef, wanted: np.ndarray) -> TensorRef:
        if np.array_equal(self._after(ref), wanted):  # type: ignore[arg-type]
            return ref
        if (key := (ref, wanted.tobytes())) not in self._made:
            self._made[key] = self._build(ref, wanted)
        return self._made[key]

    def _old(self, ref: TensorRef) -> np.ndarray:
        value = self._before(ref)
        assert value is not None
        return value

    def _build(self, ref: TensorRef, wanted: np.ndarray) -> TensorRef:
        builder, record = self._builder, self._graph.records[ref[0]]
        if record.constant:
            constant = make_constant(wanted, self._graph.output(ref).get_element_type())
            return builder.attach(builder.in_place_of(record.op, constant).output(0))
        if record.type == "ShapeOf":
            return self._scaled(ref, np.asarray(self._after(ref)), wanted)
        if record.type == "Concat" and wanted.ndim == 1:
            parts = np.split(wanted, np.cumsum([self._old(source).size for source in record.sources])[:-1])
        elif np.array_equal(wanted, self._old(ref)):
            parts = [self._old(source) for source in record.sources]
        else:
            # Only the old value can be scaled exactly. The new one may be rounded, as `n // 12 heads` is.
            return self._scaled(self._with_value(ref, self._old(ref)), self._old(ref), wanted)
        inputs = [self._with_value(*pair) for pair in zip(record.sources, parts, strict=True)]
        return builder.attach(
            builder.rebuild(record.op, list(map(self._graph.output, inputs))).output(ref[1])
        )

    def _scaled(self, ref: TensorRef, actual: np.ndarray, wanted: np.ndarray) -> TensorRef:
        tx, output = self._builder.tx, self._graph.output
        scales, common = (actual > 0) & (wanted > 0), np.maximum(np.gcd(actual, wanted), 1)
        for operator, operand, neutral in (
            (ov.opset13.multiply, np.where(scales, wanted // common, 1), 1),
            (ov.opset13.divide, np.where(scales, actual // common, 1), 1),
            (ov.opset13.add, np.where(scales, 0, wanted - actual), 0),
        ):
            if (operand != neutral).any():
                constant = tx.constant(operand, output(ref).get_element_type())
                ref = tx.attach(operator(output(ref), output(constant)), [ref, constant]), 0
        return ref
