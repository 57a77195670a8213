"""The module that each node came from, according to the names that converters give."""

import re
from functools import lru_cache
from itertools import accumulate, takewhile

from graphlab.graph.graph import Graph
from graphlab.graph.traversal import reachable
from graphlab.opset.traits import WEIGHTS

_GENERATED = re.compile(r"[A-Z][A-Za-z0-9]*(_\d+)+|\d+")
_WITHOUT_BIAS = "/WithoutBiases"
_BATCH_NORM = re.compile(r"/(aten::batch_norm/|BatchNormalization)")
_WEIGHT = re.compile(r"(?:self\.)?(.+)\.weight(?:_compressed)?")


@lru_cache(maxsize=1 << 16)
def stated_scope(name: str) -> str | None:
    """The scope that a node name contains. None if it contains none.

    PyTorch gives `__module.layer1.0.conv/aten::_convolution/Convolution`, its ONNX exporter
    `/layer1/layer1.0/conv/Conv`, and TensorFlow `model/block/conv/Conv2D`.
    """
    first, slash, _ = name.partition("/")
    if first.startswith("__module."):
        return first.removeprefix("__module.")
    if "::" in first:
        return ""
    if not slash or _GENERATED.fullmatch(first):
        return None
    parts = [part for part in name.split("/")[:-1] if part]
    return ".".join(
        part for part, after in zip(parts, [*parts[1:], ""], strict=False) if not after.startswith(part + ".")
    )


def scopes(graph: Graph) -> dict[str, str]:
    """Each node's scope. A constant, or a node with a generated name, takes that of its consumers."""
    return graph.cached("scopes", lambda: _infer(graph))


def _infer(graph: Graph) -> dict[str, str]:
    found: dict[str, str] = {}
    records = graph.records
    stated = {name: stated_scope(name) for name, record in records.items() if record.type != "Constant"}
    for name in [
        name for name in stated if name.startswith(("/", "node_")) and records[name].type in WEIGHTS
    ]:
        stated.update(_onnx_layer_scopes(graph, name))
    used = {scope.partition(".")[0] for scope in set(stated.values()) if scope}
    operators = [scope for name, scope in stated.items() if not records[name].constant]
    # A few names with a slash are no module tree, and their scopes must not spread over the whole model.
    is_named = sum(map(bool, operators)) >= len(operators) / 10
    for name in reversed(graph.all_nodes()):
        op_type, scope = records[name].type, stated.get(name)
        if op_type in ("Parameter", "Result"):
            scope = ""
        elif op_type == "Constant" or (
            scope is None and is_named and _GENERATED.fullmatch(name.partition("/")[0])
        ):
            scope = common_scope({found[consumer] for consumer in graph.successors(name)})
            if op_type in WEIGHTS and any(map(_BATCH_NORM.search, graph.successors(name))):
                scope = _folded_layer_scope(graph, name, scope)
        elif scope is None:
            # Caffe models name a layer `conv1`, and its other parts `conv1/WithoutBiases`.
            scope = name if name in used else ""
        found[name] = scope
    return found


def _onnx_layer_scopes(graph: Graph, name: str) -> dict[str, str | None]:
    """The scope of the nodes that OpenVINO makes of one ONNX layer, up to the Add of its bias.

    That Add has the output's name if it gives a model output. An export with `dynamo=True` names a layer
    `node_conv2d`, and only its weight after the module.
    """

    def following(node: str) -> list[str]:
        after = [to for to in graph.successors(node) if graph.records[to].type in ("Multiply", "Add")]
        return after if len(after) == 1 and graph.records[node].type != "Add" else []

    told = [stated_scope(name.removesuffix(_WITHOUT_BIAS))] if name[0] == "/" else _weight_scopes(graph, name)
    names = reachable([name], following) if name.endswith(_WITHOUT_BIAS) else [name]
    return dict.fromkeys(names, told[0]) if told else {}


def _weight_scopes(graph: Graph, name: str) -> list[str | None]:
    """The module in the name of a layer's weight, such as the `fc` of `fc.weight`."""
    record = graph.records[name]
    sources = record.sources[WEIGHTS[record.type].port :][:1]
    weights = [graph.records[source].op for source, _ in sources if graph.records[source].constant]
    ops = reachable(weights, lambda op: [source.get_node() for source in op.input_values()])
    names = [text for op in ops for text in (op.get_friendly_name(), *sorted(op.output(0).get_names()))]
    return [match[1] for text in names if (match := _WEIGHT.fullmatch(text))]


def _folded_layer_scope(graph: Graph, name: str, norm_scope: str) -> str:
    """The scope of a layer that lost its name when a converter folded a batch norm into it.

    Its former name or its weight's name may still tell. If not, it belongs to the module around the norm.
    """
    record, outer = graph.records[name], norm_scope.rpartition(".")[0]
    rt_info = record.op.get_rt_info()
    former = rt_info["fused_names_0"].astype(str).split(",") if "fused_names_0" in rt_info else []
    told = [stated_scope(each.strip()) for each in former if not _BATCH_NORM.search(each)]
    told += _weight_scopes(graph, name)
    siblings = (scope for scope in told if scope and scope != norm_scope and scope.startswith(outer))
    return next(siblings, outer)


def scope_members(graph: Graph) -> dict[str, list[str]]:
    """The nodes of every scope, with those of the scopes inside it, in topological order."""

    def collect() -> dict[str, list[str]]:
        members: dict[str, list[str]] = {}
        scope_of = scopes(graph)
        for name in graph.all_nodes():
            for path in enclosing_scopes(scope_of[name]):
                members.setdefault(path, []).append(name)
        return members

    return graph.cached("scope members", collect)


@lru_cache(maxsize=1 << 14)
def enclosing_scopes(scope: str) -> tuple[str, ...]:
    """The scopes that contain this one, outermost first, and then itself."""
    return tuple(accumulate(scope.split("."), "{}.{}".format)) if scope else ()


def scopes_named(graph: Graph, text: str) -> list[str]:
    """The scope with this whole path, or else every scope that has this dotted ending."""

    def by_last_part() -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in scope_members(graph):
            paths.setdefault(path.rpartition(".")[2], []).append(path)
        return paths

    paths = graph.cached("scopes by last part", by_last_part).get(text.rpartition(".")[2], [])
    return [text] if text in paths else [path for path in paths if path.endswith(f".{text}")]


def common_scope(paths: set[str]) -> str:
    """The innermost scope that holds all of these."""
    if len(paths) == 1:
        return next(iter(paths))
    levels = zip(*(path.split(".") for path in paths), strict=False)
    return ".".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
