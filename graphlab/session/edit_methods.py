"""The methods of a `Session` that change the model."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from graphlab.edits.build.replacement import Convertible
from graphlab.edits.edit import Edit
from graphlab.edits.ops import cut, fold_constants, freeze, insert, remove, rename, replace, reshape
from graphlab.graph.handles import Node, Tensor
from graphlab.graph.lookup import Target
from graphlab.normalization.edit import ops as normalizing
from graphlab.normalization.edit.fold import Folding
from graphlab.normalization.normalization import Normalization
from graphlab.pytorch.optional import is_module
from graphlab.session.query_methods import QueryMethods


def _op(op: Any) -> Any:
    if isinstance(op, QueryMethods):
        return op._graph.model
    if not is_module(op):
        return op
    from graphlab.pytorch.from_torch.convert import convert_block

    return Convertible(lambda inputs: convert_block(op, inputs))


class EditMethods(QueryMethods):
    def freeze(self, *targets: Any, lock: bool = True) -> None:
        """Keep the constants of these nodes, subgraphs or lists from training, and lock them against edits.

        >>> s = gl.example()
        >>> s.freeze(s.find(type="Convolution"), lock=False)
        >>> s["conv1_w"].frozen
        True
        """
        freeze.set_marks(self._history, targets, bool(lock))

    def unfreeze(self, *targets: Any) -> None:
        """Take the frozen mark off these nodes, subgraphs or lists.

        >>> s = gl.example()
        >>> s.unfreeze(s.normalizations[0])
        >>> s.normalizations[0].frozen
        False
        """
        freeze.set_marks(self._history, targets, None)

    def remove_normalization(self, input: Target | None = None) -> Normalization:
        """Take an input's normalization out, and return it. Then `new(norm.apply(x))` equals `old(x)`.

        >>> s = gl.example()
        >>> s.remove_normalization().channel_order
        (2, 1, 0)
        """
        return normalizing.remove_normalization(self._history, self._normalizations, input)

    def add_normalization(
        self,
        mean: Any = 0,
        std: Any = 1,
        *,
        input: Target | None = None,
        channel_axis: int | None = None,
        channel_order: Any = None,
    ) -> Normalization | None:
        """Bake `(x[channel_order] - mean) / std` into the model, frozen. Returns the input's normalization.

        >>> s = gl.example()
        >>> norm = s.remove_normalization()
        >>> s.add_normalization(norm.mean, norm.std, channel_order=norm.channel_order).frozen
        True
        """
        return normalizing.add_normalization(
            self._history,
            self._normalizations,
            mean,
            std,
            input=input,
            channel_axis=channel_axis,
            channel_order=channel_order,
        )

    def fold_normalization(self, input: Target | None = None) -> Folding:
        """Move into the first weights whatever can move exactly. The report says what stayed, and why.

        >>> s = gl.example()
        >>> report = s.fold_normalization()
        >>> s.compare().equal
        True
        """
        return normalizing.fold_normalization(self._history, self._normalizations, input)

    def remove(self, target: Any, *, keep: Target | None = None, downstream: bool = False) -> None:
        """Remove a node, a subgraph, or each in a list, and join the neighbours.

        `keep` is the tensor that passes through. By default it is the only data input, or else the only one
        with the output's shape and type. With `downstream`, all that follows goes too, and what fed the
        target becomes an output.

        >>> s = gl.example()
        >>> s.remove("softmax")
        >>> s.outputs[0].name, s.outputs[0].node.name
        ('probabilities', 'bias5')
        """
        remove.remove(self._history, target, keep, downstream)

    def replace(self, target: Any, op: Any, *operands: Any, **attrs: Any) -> Any:
        """Replace a node, a subgraph, or each in a list. Returns the new last `Node`, or a list of them.

        `op` is an operator's name, a function written with `openvino.opset*`, an `ov.Model` or a
        `torch.nn.Module`. `operands` are its complete inputs; without them it gets the old ones. Another
        version of the same operator keeps the attributes that you leave out.

        >>> s = gl.example()
        >>> s.replace("relu1", "Clamp", min=0, max=6)
        <Clamp 'relu1'>
        """
        return replace.replace(self._history, target, _op(op), operands, attrs)

    def insert(self, after: Any, op: Any, *operands: Any, before: Any = None, **attrs: Any) -> Node:
        """Put `op` after a tensor. It gets that tensor and then `operands`.

        All consumers move to it, or only those in `before`. After an output, the output and its name move.

        >>> s = gl.example()
        >>> s.insert("bias5", "Divide", 2.0)
        <Divide 'Divide_1'>
        """
        return insert.insert(self._history, after, _op(op), operands, before, attrs)

    def add(self, op: Any, *operands: Any, name: str | None = None, **attrs: Any) -> Node:
        """Add a loose node. It is not exported until something reads it or it becomes an output.

        >>> s = gl.example()
        >>> best = s.add("ReduceMax", "softmax", [1], name="confidence")
        >>> s.add_output(best).shape
        (None,)
        """
        return insert.add(self._history, _op(op), operands, name, attrs)

    def connect(self, operand: Any, node: Target, port: int) -> None:
        """Make one port of a node read a tensor, or numbers. Other consumers of the old tensor keep it.

        >>> s = gl.example()
        >>> s.connect("bias1", "pool1", 0)
        >>> "relu1" in s
        False
        """
        insert.connect(self._history, operand, node, port)

    def set_attrs(self, node: Target, **attrs: Any) -> None:
        """Change some attributes of a node, spelt as in `Node.attrs`.

        >>> s = gl.example()
        >>> s.set_attrs("pool1", kernel=[3, 3])
        >>> s["pool1"].outputs[0].shape
        (None, 16, 15, 15)
        """
        replace.set_attrs(self._history, node, attrs)

    def set_value(self, tensor: Target, array: Any) -> None:
        """Change a constant for all its consumers. A compressed weight is then stored decompressed.

        A number fills a float constant, and a flat list of the right length takes the constant's shape.

        >>> s = gl.example()
        >>> s.set_value("dense_b", 0)
        >>> s["dense_b"].outputs[0].value.any()
        np.False_
        """
        insert.set_value(self._history, tensor, array)

    def rename(self, target: Target, name: str) -> None:
        """Rename a node, or give a model input or output exactly this name.

        >>> s = gl.example()
        >>> s.rename("probabilities", "scores")
        >>> s.outputs[0].name
        'scores'
        """
        rename.rename(self._history, target, name)

    def add_output(self, tensor: Target, name: str | None = None) -> Tensor:
        """Make a tensor the last output too, under its own name or this one. Returns that output.

        >>> gl.example().add_output("average", "embedding").name
        'embedding'
        """
        result = rename.add_output(self._history, tensor, name)
        return Tensor(self._graph, self._graph.records[result].sources[0], result)

    def remove_output(self, output: Target) -> None:
        """Drop an output, and whatever only it needed.

        >>> s = gl.example()
        >>> _ = s.add_output("average")
        >>> s.remove_output("probabilities")
        >>> "dense" in s
        False
        """
        rename.remove_output(self._history, output)

    def cut(self, inputs: Any = None, outputs: Any = None) -> None:
        """Keep what lies between these tensors, and the model inputs that are still needed.

        >>> s = gl.example()
        >>> s.cut(outputs=["pool1"])
        >>> s.outputs
        [<Tensor 'pool1' f32 [?, 16, 16, 16]>]
        """
        cut.cut(self._history, inputs, outputs)

    def reshape(self, shapes: Mapping[Any, Any]) -> None:
        """Change the shapes of inputs, given as `{input: shape}`. None or -1 makes an axis dynamic.

        A Reshape to the old batch size is repaired if its batch axis is clear, and named if not.

        >>> s = gl.example()
        >>> s.reshape({"image": [None, 3, 64, 64]})
        >>> s["pool1"].outputs[0].shape
        (None, 16, 32, 32)
        """
        reshape.reshape(self._history, shapes)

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

    def fold_constants(self) -> None:
        """Compute ahead whatever depends only on constants and static shapes.

        An If with a constant condition gives way to the branch that it takes. Compressed and quantized
        weights stay as they are, and so do locked nodes.

        >>> s = gl.example()
        >>> _ = s.insert("dense_b", "Multiply", 2)
        >>> s.fold_constants()
        >>> s["Multiply_1"].type
        'Constant'
        """
        fold_constants.fold_constants(self._history)

    def remove_unused(self) -> None:
        """Drop the loose nodes, and the inputs that nothing reads.

        >>> s = gl.example()
        >>> _ = s.add("Abs", "conv1")
        >>> s.remove_unused()
        >>> s.find(type="Abs")
        []
        """
        fold_constants.remove_unused(self._history)

    @property
    def history(self) -> list[Edit]:
        """The edits in force, oldest first, whether clicked or typed."""
        return list(self._history.edits)

    def undo(self) -> None:
        """Take back the last edit. Raises `EditError` if there is none.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.undo()
        >>> s["relu1"]
        <Relu 'relu1'>
        """
        self._history.undo()

    def redo(self) -> None:
        """Make the last undone edit again. A new edit ends the chance to.

        >>> s = gl.example()
        >>> s.remove("relu1")
        >>> s.undo()
        >>> s.redo()
        >>> "relu1" in s
        False
        """
        self._history.redo()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the edits in the block one undo. Mismatches count only at its end.

        An exception rolls all of it back. A nested transaction joins the outermost.

        >>> s = gl.example()
        >>> with s.transaction():  # Keep 8 of the last convolution's channels.
        ...     s.set_value("conv4_w", s["conv4_w"].outputs[0].value[:8])
        ...     s.set_value("conv4_b", s["conv4_b"].outputs[0].value[:, :8])
        ...     s.set_value("dense_w", s["dense_w"].outputs[0].value[:, :8])
        >>> s["average"].outputs[0].shape
        (None, 8)
        """
        with self._history.edit("finish the transaction", group="transaction"):
            yield
