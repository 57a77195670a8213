"""Deciding which nodes of the source file stay, and which operators are written anew."""

from collections.abc import Set

import openvino as ov

from graphlab.formats.onnx.match import Conversion, Key, Producer, computed_from_data, key
from graphlab.graph.traversal import post_order, reachable


class Plan:
    """A walk from the outputs to the inputs, which keeps the source nodes that it finds."""

    def __init__(
        self,
        source: Conversion,
        model: ov.Model,
        inputs: dict[str, ov.Output],
        outputs: dict[str, ov.Output],
        rejected: Set[Producer],
        exact: bool,
    ) -> None:
        self.source, self._rejected, self._exact = source, rejected, exact
        self.kept: dict[Producer, dict[str, ov.Output]] = {}
        """For each node or initializer that stays, the tensors that stand for its inputs."""
        self.tensors: dict[str, ov.Output] = {}
        """The tensor that each of their outputs stands for."""
        self.names: dict[Key, str] = {key(tensor): name for name, tensor in inputs.items()}
        self.hints: dict[Key, list[str]] = {}
        """The names by which the nodes that stay read a tensor."""
        self.new: dict[int, ov.Node] = {}
        self.unchanged = {name for name, tensor in inputs.items() if self.has_old_shape(name, tensor)}
        """The source's tensors that have the same values as before."""
        self.unchanged -= source.producers.keys()
        self.impossible = set[Producer]()
        """Nodes that need an input that the converter has read, and that has changed or is gone."""
        self.doubtful = set[Producer]()
        """Nodes that the converter may now turn into other operators, as a shape or a constant differs."""
        self._inputs = inputs
        self._walk(outputs)
        self._follow_changes(computed_from_data(model))
        self._keep_unused()

    def has_old_shape(self, name: str, tensor: ov.Output) -> bool:
        old = self.source.tensors.get(name)
        return (
            old is not None
            and old.get_element_type() == tensor.get_element_type()
            and old.get_partial_shape() == tensor.get_partial_shape()
        )

    def provides(self, name: str, tensor: ov.Output) -> bool:
        """Whether the source's tensor of that name stays, and stands for this one."""
        found = self.tensors.get(name, self._inputs.get(name))
        return found is not None and key(found) == key(tensor)

    def _walk(self, outputs: dict[str, ov.Output]) -> None:
        source, pending = self.source, list(outputs.items())
        while pending:
            hint, tensor = pending.pop()
            self.hints.setdefault(key(tensor), []).append(hint)
            if source.is_alias(hint) and hint not in self.tensors and self._keep(hint, tensor):
                pending += self.kept[source.producers[hint]].items()
                continue
            op = tensor.get_node()
            if key(tensor) in self.names or op.get_instance_id() in self.new:
                continue
            candidates = [
                *source.names_by_operator.get((op.get_friendly_name(), tensor.get_index()), ()),
                *sorted(tensor.get_names()),
            ]
            if op.get_type_name() == "Constant":
                candidates = [*candidates, hint] if hint not in candidates else [hint, *candidates]
            name = next((n for n in candidates if not source.is_alias(n) and self._keep(n, tensor)), None)
            if name:
                self.names[key(tensor)] = name
                pending += self.kept[source.producers[name]].items()
            else:
                self.new[op.get_instance_id()] = op
                pending += [("", each) for each in op.input_values()]

    def _keep(self, name: str, tensor: ov.Output) -> bool:
        producer = self.source.producers.get(name)
        if producer is None or producer in self._rejected or name in self.tensors:
            return False
        bound = self.source.match(name, tensor)
        inexact = bound is None and not self._exact
        if inexact:
            bound = self.source.match(name, tensor, "nothing")
        earlier = self.kept.get(producer, {})
        if bound is None or any(key(earlier.get(each, new)) != key(new) for each, new in bound.items()):
            return False
        if inexact:
            self.doubtful.add(producer)
        self.kept[producer], self.tensors[name] = earlier | bound, tensor
        return True

    def _follow_changes(self, from_data: Set[int]) -> None:
        source, copyable = self.source, set(self.unchanged)
        for producer in self._in_order():
            bound = self.kept.get(producer, {})
            read = [name for name in source.inputs(producer) if name not in bound]
            same = {name for name, t in bound.items() if name in self.unchanged and self.provides(name, t)}
            if not copyable.issuperset(read):
                self.impossible |= {producer} & self.kept.keys()
            elif len(same) == len(bound) and producer not in self.doubtful:
                copyable.update(source.outputs(producer))
                self.unchanged.update(source.outputs(producer))
            if any(
                not self.has_old_shape(name, tensor) or key(tensor)[0] not in from_data
                for name, tensor in bound.items()
                if name not in same
            ):
                self.doubtful.add(producer)
        for producer in reachable(list(self.kept), self._copied_producers):
            self.kept.setdefault(producer, {})

    def _copied_producers(self, producer: Producer) -> list[Producer]:
        source, bound = self.source, self.kept.get(producer, {})
        return [
            source.producers[n] for n in source.inputs(producer) if n not in bound and n in source.producers
        ]

    def _producers_of(self, producer: Producer) -> list[Producer]:
        return [self.source.producers[n] for n in self.source.inputs(producer) if n in self.source.producers]

    def _in_order(self) -> list[Producer]:
        return post_order(self.source.producers.values(), self._producers_of)

    def _keep_unused(self) -> None:
        """Keep what no output of the source needs either, if its inputs are as they were."""
        source = self.source
        last = [source.producers[o.name] for o in source.proto.graph.output if o.name in source.producers]
        used = set(reachable(last, self._producers_of))
        for producer in self._in_order():
            if (
                producer not in used
                and self.unchanged.issuperset(source.outputs(producer))
                and all(each in self.kept for each in self._producers_of(producer))
            ):
                self.kept.setdefault(producer, {})
