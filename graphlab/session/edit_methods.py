"""The methods of a `Session` that change the model."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import openvino as ov

from graphlab.edits.build.replacement import Convertible
from graphlab.edits.ops import (
    append,
    cut,
    fold_constants,
    freeze,
    insert,
    outputs,
    remove,
    rename,
    replace,
    reshape,
    set_value,
)
from graphlab.edits.registry import edit_op
from graphlab.errors import EditError, GraphlabWarning
from graphlab.graph.handles import Node, Tensor
from graphlab.graph.lookup import Target
from graphlab.pytorch.optional import is_module
from graphlab.session.load import LoadMethods
from graphlab.session.state import SessionState


def _as_operator(op: Any) -> Any:
    if isinstance(op, SessionState):
        op._history.require_valid(EditError, "use that session")
        return op._graph.model
    if not is_module(op):
        return op
    from graphlab.pytorch.from_torch.convert import convert_block

    return Convertible(lambda inputs: convert_block(op, inputs))


class EditMethods(LoadMethods):
    @edit_op
    def freeze(self, *targets: Any, lock: bool = True) -> None:
        """Exclude the constants of these nodes, subgraphs or lists from training, and lock the nodes.

        >>> s = gl.example()
        >>> s.freeze(s.find(type="Convolution"), lock=False)
        >>> s["conv1_w"].frozen
        True
        """
        freeze.set_marks(self._history, targets, bool(lock))

    @edit_op
    def unfreeze(self, *targets: Any) -> None:
        """Remove the frozen mark from these nodes, subgraphs or lists.

        >>> s = gl.example()
        >>> s.unfreeze(s.normalizations[0])
        >>> s.normalizations[0].frozen
        False
        """
        freeze.set_marks(self._history, targets, None)

    @edit_op
    def remove(self, target: Any, *, keep: Target | None = None, downstream: bool = False) -> None:
        """Remove a node, a subgraph, or each in a list, and connect its consumers to its input.

        `keep` is the tensor that passes through. By default it is the only data input, or else the only one
        with the output's shape and type. With `downstream`, all nodes after it are removed too, and the
        target's inputs become outputs.

        >>> s = gl.example()
        >>> s.remove("softmax")
        >>> s.outputs[0].name, s.outputs[0].node.name
        ('probabilities', 'bias5')
        """
        remove.remove(self._history, target, keep, downstream)

    @edit_op
    def replace(self, target: Any, op: Any, *operands: Any, **attrs: Any) -> Any:
        """Replace a node, a subgraph, or each in a list. Returns the new last `Node`, or a list of them.

        `op` is an operator's name, a function written with `openvino.opset*`, an `ov.Model` or a
        `torch.nn.Module`. `operands` are its complete inputs. Without them, an operator inherits the old
        inputs that mean the same to it. Another version of it keeps the attributes that you leave out.

        For the results of `match`, a function gets each match's own `inputs`, and then its `weights` if it
        has parameters for them. Inner nodes that other nodes consume stay.

        >>> s = gl.example()
        >>> s.replace("relu1", "Clamp", min=0, max=6)
        <Clamp 'relu1'>
        """
        return replace.replace(self._history, target, _as_operator(op), operands, attrs)

    @edit_op
    def insert(self, after: Any, op: Any, *operands: Any, before: Any = None, **attrs: Any) -> Node:
        """Put `op` after a tensor. It gets that tensor and then `operands`.

        All consumers move to it, or only those in `before`. After an output, the output and its name move.

        >>> s = gl.example()
        >>> s.insert("bias5", "Divide", 2.0)
        <Divide 'Divide_1'>
        """
        return insert.insert(self._history, after, _as_operator(op), operands, before, attrs)

    @edit_op
    def add(self, op: Any, *operands: Any, name: str | None = None, **attrs: Any) -> Node:
        """Add a dangling node. It is not exported until it has a consumer or becomes an output.

        >>> s = gl.example()
        >>> best = s.add("ReduceMax", "softmax", [1], name="confidence")
        >>> s.add_output(best).shape
        (None,)
        """
        return insert.add(self._history, _as_operator(op), operands, name, attrs)

    @edit_op
    def connect(self, operand: Any, node: Target, port: int | None = None) -> None:
        """Connect a tensor, or numbers, to one input port. Other consumers of the old tensor keep it.

        Without `port`, `node` names a model output, which keeps its name and position.

        >>> s = gl.example()
        >>> s.connect("bias1", "pool1", 0)
        >>> "relu1" in s
        False
        """
        insert.connect(self._history, operand, node, port)

    @edit_op
    def set_attrs(self, node: Target, **attrs: Any) -> None:
        """Change some attributes of a node, named as in `Node.attrs`.

        >>> s = gl.example()
        >>> s.set_attrs("pool1", kernel=[3, 3])
        >>> s["pool1"].outputs[0].shape
        (None, 16, 15, 15)
        """
        replace.set_attrs(self._history, node, attrs)

    @edit_op
    def set_value(self, tensor: Target, array: Any) -> None:
        """Change a constant for all its consumers.

        A compressed weight stays compressed if its stored type holds the values exactly. Otherwise there is
        a warning.

        A number fills a float constant, and a flat list of the right length takes the constant's shape.

        >>> s = gl.example()
        >>> s.set_value("dense_b", 0)
        >>> s["dense_b"].outputs[0].value.any()
        np.False_
        """
        set_value.set_value(self._history, tensor, array)

    @edit_op
    def rename(self, target: Target, name: str) -> None:
        """Rename a node, or give a model input or output exactly this name.

        >>> s = gl.example()
        >>> s.rename("probabilities", "scores")
        >>> s.outputs[0].name
        'scores'
        """
        rename.rename(self._history, target, name)

    @edit_op
    def add_output(self, tensor: Target, name: str | None = None) -> Tensor:
        """Add a tensor as the last output, under its own name or this one. Returns that output.

        >>> gl.example().add_output("average", "embedding").name
        'embedding'
        """
        return outputs.add_output(self._history, tensor, name)

    @edit_op
    def remove_output(self, output: Target) -> None:
        """Remove an output, and the nodes that only this output needed.

        >>> s = gl.example()
        >>> _ = s.add_output("average")
        >>> s.remove_output("probabilities")
        >>> "dense" in s
        False
        """
        outputs.remove_output(self._history, output)

    @edit_op
    def cut(self, inputs: Any = None, outputs: Any = None) -> None:
        """Keep what lies between these tensors, and the model inputs that are still needed.

        >>> s = gl.example()
        >>> s.cut(outputs=["pool1"])
        >>> s.outputs
        [<Tensor 'pool1' f32 [?, 16, 16, 16]>]
        """
        cut.cut(self._history, inputs, outputs)

    @edit_op
    def reshape(self, shapes: Mapping[Any, Any]) -> None:
        """Change the shapes of inputs, given as `{input: shape}`. None or -1 makes an axis dynamic.

        A Reshape whose target holds the old batch size or image size is repaired if it is clear which axes
        change. If not, the error names it.

        >>> s = gl.example()
        >>> s.reshape({"image": [None, 3, 64, 64]})
        >>> s["pool1"].outputs[0].shape
        (None, 16, 32, 32)
        """
        reshape.reshape(self._history, shapes)

    @edit_op
    def fix_input(self, input: Target, value: Any) -> None:
        """Turn a model input into a constant.

        >>> s = gl.example()
        >>> factor = s.add("Parameter", shape=[], name="temperature")
        >>> _ = s.insert("bias5", "Divide", factor)
        >>> s.fix_input("temperature", 2.0)
        >>> [tensor.name for tensor in s.inputs]
        ['image']
        """
        reshape.fix_input(self._history, input, value)

    @edit_op
    def fold_constants(self) -> None:
        """Precompute all that depends only on constants and static shapes.

        An If with a constant condition is replaced by the branch that it takes. Compressed and quantized
        weights stay as they are, and so do locked nodes.

        >>> s = gl.example()
        >>> _ = s.insert("dense_b", "Multiply", 2)
        >>> s.fold_constants()
        >>> s["Multiply_1"].type
        'Constant'
        """
        fold_constants.fold_constants(self._history)

    @edit_op
    def remove_unused(self) -> None:
        """Remove the dangling nodes, and the inputs that have no consumers.

        >>> s = gl.example()
        >>> _ = s.add("Abs", "conv1")
        >>> s.remove_unused()
        >>> s.find(type="Abs")
        []
        """
        remove.remove_unused(self._history)

    def split(self, at: Any) -> tuple[Self, Self]:
        """Two new sessions: the parts before and after a tensor, or a list of them. This one is unchanged.

        Every tensor that crosses, such as a skip connection, has the same name in both.

        >>> head, tail = gl.example().split("relu2")
        >>> [tensor.name for tensor in head.outputs] == [tensor.name for tensor in tail.inputs]
        True
        """
        cuts = cut.plan_split(self._graph, at)
        head, tail = self._copy(), self._copy()
        with warnings.catch_warnings(action="ignore", category=GraphlabWarning):
            head.cut(outputs=cuts.head_outputs)
            tail.cut(cuts.tail_inputs, cuts.tail_outputs)
        return self._autosave_copy(head), self._autosave_copy(tail)

    @edit_op
    def append(self, other: Any, connect: Mapping[Any, Any] | None = None) -> None:
        """Feed this model's outputs to another's inputs: in order, or by `{output: input}`.

        `other` is a `Session`, or anything that `gl.load` opens. Its outputs replace those that feed it.

        >>> head, tail = gl.example().split("relu2")
        >>> head.append(tail)
        >>> head.compare(other=gl.example()).equal
        True
        """
        frozen = dict(other._graph.frozen) if isinstance(other, SessionState) else {}
        model = other if isinstance(other, ov.Model) else self._session_of(other)._copy_model()
        with self._history.edit("append that model", group="append"):
            names = append.append(self._history, model, connect)
            for lock in (True, False):
                kept = (names.get(name) for name in frozen if frozen[name] == lock)
                self.freeze(
                    [Node(self._graph, name) for name in kept if name in self._graph.records], lock=lock
                )
