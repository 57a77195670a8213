"""Creating and moving model outputs, so that each keeps exactly its tensor names.

A Result shares its tensor with its producer. Rewiring a Result changes the names of both, and this cannot
be undone. So an output is never rewired: it gets a new Result, and separate steps move its names.
"""

from collections.abc import Collection, Iterable

import openvino as ov

from graphlab.edits.steps import SetLayout
from graphlab.edits.transaction import Transaction
from graphlab.errors import EditRejected
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import interface, is_node, tensor_name, tensor_names
from graphlab.opset import schema
from graphlab.text import unique_name


def is_output(graph: Graph, name: str) -> bool:
    return graph.records[name].type == "Result" and graph.records[name].parent is None


def replace_all_uses_with(
    tx: Transaction, old: TensorRef, new: TensorRef, consumers: Iterable[tuple[str, int]] | None = None
) -> None:
    """Connect all consumers of `old`, or only these (node, port) pairs, to `new`. Outputs keep names."""
    graph = tx.graph
    for consumer, port in graph.consumers(old) if consumers is None else list(consumers):
        if not is_output(graph, consumer):
            tx.connect(consumer, port, new)
        elif old != new:
            move(tx, consumer, new)


def names_of(graph: Graph, result: str) -> set[str]:
    return set(graph.output((result, 0)).get_names())


def _position_name(graph: Graph, result: str) -> str:
    return f"output_{graph.results.index(result)}"


def move(tx: Transaction, result: str, ref: TensorRef, names: Collection[str] | None = None) -> None:
    """Connect an output to another tensor, or give it other names. It keeps its index."""
    graph = tx.graph
    old = graph.records[result]
    source, own = old.sources[0], names_of(graph, result)
    if names is None:
        names = own or ({_position_name(graph, result)} if graph.output(ref).get_names() else set())
        if graph.records[source[0]].type == "Parameter" and own <= graph.output(source).get_names():
            names = {unused_name(graph, f"{tensor_name(graph, source)}_out")}
    layout = old.op.get_layout()
    same_rank = graph.output(source).get_partial_shape().rank == graph.output(ref).get_partial_shape().rank
    order = graph.results
    tx.drop([result])
    _remove_names(tx, source, own)
    new = make(tx, ref, names)
    for key, value in old.op.get_rt_info().items():
        graph.records[new].op.set_rt_info(value, key)
    tx.rename(new, result)
    tx.set_members("result", order)
    now = graph.records[result].op.get_layout()
    if same_rank and now.empty and not layout.empty:
        tx.do(SetLayout(now, layout, result))


def _remove_names(tx: Transaction, ref: TensorRef, names: set[str]) -> None:
    graph = tx.graph
    shared = any(is_output(graph, name) and names & names_of(graph, name) for name, _ in graph.consumers(ref))
    if graph.records[ref[0]].type != "Parameter" and not shared:
        tx.set_names(ref, graph.output(ref).get_names() - names)


def make(tx: Transaction, ref: TensorRef, names: Collection[str]) -> str:
    """Add a Result with exactly these names. The caller must add it to the model's results."""
    graph = tx.graph
    if graph.records[ref[0]].type == "Parameter" and set(names) == graph.output(ref).get_names():
        return tx.attach(ov.op.Result(graph.output(ref)), [ref])
    # Without an Identity, the output's name would replace a model input's name in the file, and two outputs
    # of one tensor would share their names.
    if graph.records[ref[0]].type == "Parameter" or any(is_output(graph, n) for n, _ in graph.consumers(ref)):
        ref = tx.attach(schema.factory("opset16").create("Identity", [graph.output(ref)]), [ref]), 0
    tx.set_names(ref, graph.output(ref).get_names() | set(names))
    result = ov.op.Result(graph.output(ref))
    result.output(0).get_tensor().set_names(set(names))
    return tx.attach(result, [ref])


def set_outputs(tx: Transaction, results: list[str]) -> None:
    """Make these Results the outputs, and drop the rest. An unnamed output keeps its name `output_N`."""
    graph = tx.graph
    before = graph.results
    shifted = {
        name: _position_name(graph, name)
        for number, name in enumerate(results)
        if name in before and before.index(name) != number and not names_of(graph, name)
    }
    tx.drop([name for name in before if name not in results])
    tx.set_members("result", results)
    for result, name in shifted.items():
        move(tx, result, graph.records[result].sources[0], {name})


def unused_name(graph: Graph, wanted: str, taken: Collection[str] = ()) -> str:
    """`wanted`, with a counter if a model input or output has that name."""
    return unique_name(wanted, interface(graph), taken)


def require_text(name: object) -> None:
    if not isinstance(name, str) or not name.strip():
        raise EditRejected("a name must be text, and not empty")
    if name != name.strip() or any(
        not letter.isprintable() and letter not in "\n\t\u200d" for letter in name
    ):
        raise EditRejected(
            "a name with control characters, or with spaces at its ends, would not survive in a file"
        )


def require_free(graph: Graph, name: str, ref: TensorRef, own: Collection[str] = ()) -> None:
    """Reject an ambiguous name for a model input or output."""
    require_text(name)
    if name in own:
        return
    if found := interface(graph).get(name):
        raise EditRejected(f"the model already has an {'output' if found.result else 'input'} named {name!r}")
    if is_node(graph, name) and name != ref[0]:
        reason = f"the name {name!r} is already taken by a {graph.records[name].type} node"
        raise EditRejected(reason, nodes=[name])


def claim(tx: Transaction, names: Collection[str], ref: TensorRef) -> None:
    """Remove these names from intermediate tensors, so that the input or output at `ref` can have them."""
    graph = tx.graph
    holders = {holder for name in names if (holder := tensor_names(graph).get(name)) and holder != ref}
    for holder in holders:
        if graph.records[holder[0]].type != "Parameter":
            tx.set_names(holder, graph.output(holder).get_names() - set(names))


def expose(tx: Transaction, ref: TensorRef, name: str | None = None) -> str:
    """A Result for the tensor, named `name` or after the tensor. A matching Result is reused."""
    graph = tx.graph
    if (parent := graph.records[ref[0]].parent) is not None:
        raise EditRejected(f"{ref[0]!r} is inside the body of {parent!r}", nodes=[ref[0]])
    for consumer, _ in graph.consumers(ref):
        if is_output(graph, consumer) and (name is None or name in names_of(graph, consumer)):
            return consumer
    if name is None and graph.records[ref[0]].type == "Parameter":
        tx.set_names(ref, graph.output(ref).get_names() or {ref[0]})
        return make(tx, ref, graph.output(ref).get_names())
    if name is None:
        name = tensor_name(graph, ref)
    else:
        require_free(graph, name, ref)
    claim(tx, [name], ref)
    return make(tx, ref, {name})
