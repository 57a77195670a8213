"""Making and moving model outputs, so that each keeps exactly its names.

A Result shares its tensor with the node before it, and rewiring one changes the names of both in ways
that cannot be undone. So an output is never rewired: it gets a new Result, and its names move as steps.
"""

from collections.abc import Collection, Iterable

import openvino as ov

from graphlab.edits.refusal import Refusal
from graphlab.edits.steps import SetLayout
from graphlab.edits.transaction import Draft
from graphlab.graph.graph import Graph, Ref
from graphlab.graph.names import interface, is_node, tensor_name, tensor_names
from graphlab.opset import schema


def is_output(graph: Graph, name: str) -> bool:
    return graph.entries[name].type == "Result" and graph.entries[name].parent is None


def reroute(draft: Draft, old: Ref, new: Ref, readers: Iterable[tuple[str, int]] | None = None) -> None:
    """Make the readers of `old`, or only these (node, port) pairs, read `new`. Outputs keep their names."""
    graph = draft.graph
    for reader, port in graph.readers(old) if readers is None else list(readers):
        if not is_output(graph, reader):
            draft.connect(reader, port, new)
        elif old != new:
            move(draft, reader, new)


def names_of(graph: Graph, result: str) -> set[str]:
    return set(graph.output((result, 0)).get_names())


def _position_name(graph: Graph, result: str) -> str:
    return f"output_{graph.results.index(result)}"


def move(draft: Draft, result: str, ref: Ref, names: Collection[str] | None = None) -> None:
    """Make an output read another tensor, or give it other names. Its place among the outputs stays."""
    graph = draft.graph
    old = graph.entries[result]
    source, own = old.sources[0], names_of(graph, result)
    if names is None:
        names = own or ({_position_name(graph, result)} if graph.output(ref).get_names() else set())
        if graph.entries[source[0]].type == "Parameter" and own <= graph.output(source).get_names():
            names = {unused_name(graph, f"{tensor_name(graph, source)}_out")}
    layout = old.op.get_layout()
    same_rank = graph.output(source).get_partial_shape().rank == graph.output(ref).get_partial_shape().rank
    order = graph.results
    draft.drop([result])
    _forget_names(draft, source, own)
    fresh = make(draft, ref, names)
    for key, value in old.op.get_rt_info().items():
        graph.entries[fresh].op.set_rt_info(value, key)
    draft.rename(fresh, result)
    draft.set_members("result", order)
    now = graph.entries[result].op.get_layout()
    if same_rank and now.empty and not layout.empty:
        draft.do(SetLayout(now, layout, result))


def _forget_names(draft: Draft, ref: Ref, names: set[str]) -> None:
    graph = draft.graph
    others = [name for name, _ in graph.readers(ref) if is_output(graph, name)]
    if graph.entries[ref[0]].type != "Parameter" and not any(
        names & names_of(graph, each) for each in others
    ):
        draft.set_names(ref, graph.output(ref).get_names() - names)


def make(draft: Draft, ref: Ref, names: Collection[str]) -> str:
    """A Result of exactly these names, which the caller must put on the model's list."""
    graph = draft.graph
    if graph.entries[ref[0]].type == "Parameter" and set(names) == graph.output(ref).get_names():
        return draft.attach(ov.op.Result(graph.output(ref)), [ref])
    # On an input, the output's name would replace the input's in the file. On another output, the two
    # would share their names.
    if graph.entries[ref[0]].type == "Parameter" or any(is_output(graph, n) for n, _ in graph.readers(ref)):
        ref = draft.attach(schema.factory("opset16").create("Identity", [graph.output(ref)]), [ref]), 0
    draft.set_names(ref, graph.output(ref).get_names() | set(names))
    result = ov.op.Result(graph.output(ref))
    result.output(0).get_tensor().set_names(set(names))
    return draft.attach(result, [ref])


def set_outputs(draft: Draft, results: list[str]) -> None:
    """Make these Results the outputs, and drop the rest. An unnamed one keeps its `output_N`."""
    graph = draft.graph
    before = graph.results
    shifted = {
        name: _position_name(graph, name)
        for number, name in enumerate(results)
        if name in before and before.index(name) != number and not names_of(graph, name)
    }
    draft.drop([name for name in before if name not in results])
    draft.set_members("result", results)
    for result, name in shifted.items():
        move(draft, result, graph.entries[result].sources[0], {name})


def unused_name(graph: Graph, wanted: str, taken: Collection[str] = ()) -> str:
    """`wanted`, with a counter if a model input or output has that name."""
    name, count = wanted, 0
    while name in interface(graph) or name in taken:
        count += 1
        name = f"{wanted}_{count}"
    return name


def require_text(name: object) -> None:
    if not isinstance(name, str) or not name.strip():
        raise Refusal("a name must be text, and not empty")
    if name != name.strip() or any(
        not letter.isprintable() and letter not in "\n\t\u200d" for letter in name
    ):
        raise Refusal(
            "a name with control characters, or with spaces at its ends, would not survive in a file"
        )


def require_free(graph: Graph, name: str, ref: Ref, own: Collection[str] = ()) -> None:
    """Refuse a name for a model input or output that would be ambiguous."""
    require_text(name)
    if name in own:
        return
    if found := interface(graph).get(name):
        raise Refusal(f"the model already has an {'output' if found.result else 'input'} named {name!r}")
    if is_node(graph, name) and name != ref[0]:
        raise Refusal(f"the name {name!r} is already taken by a {graph.entries[name].type} node")


def claim(draft: Draft, names: Collection[str], ref: Ref) -> None:
    """Take names from the inner tensors that have them, for the model input or output at `ref`."""
    graph = draft.graph
    holders = {holder for name in names if (holder := tensor_names(graph).get(name)) and holder != ref}
    for holder in holders:
        if graph.entries[holder[0]].type != "Parameter":
            draft.set_names(holder, graph.output(holder).get_names() - set(names))


def expose(draft: Draft, ref: Ref, name: str | None = None) -> str:
    """A Result for a tensor, under its own name or this one: the one it has, if that will do."""
    graph = draft.graph
    if graph.entries[ref[0]].parent is not None:
        raise Refusal(f"{ref[0]!r} is inside the body of {graph.entries[ref[0]].parent!r}")
    for reader, _ in graph.readers(ref):
        if is_output(graph, reader) and (name is None or name in names_of(graph, reader)):
            return reader
    if name is None and graph.entries[ref[0]].type == "Parameter":
        draft.set_names(ref, graph.output(ref).get_names() or {ref[0]})
        return make(draft, ref, graph.output(ref).get_names())
    if name is None:
        name = tensor_name(graph, ref)
    else:
        require_free(graph, name, ref)
    claim(draft, [name], ref)
    return make(draft, ref, {name})
