"""The module that each node came from, according to the names that converters give."""

import re
from functools import lru_cache
from itertools import accumulate, takewhile

from graphlab.graph.graph import Graph

_GENERATED = re.compile(r"[A-Z][A-Za-z0-9]*(_\d+)+|\d+")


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
    stated = {name: stated_scope(name) for name in graph.records}
    used = {scope.partition(".")[0] for scope in stated.values() if scope}
    for name in reversed(graph.all_nodes()):
        op_type, scope = graph.records[name].type, stated[name]
        if op_type in ("Parameter", "Result"):
            scope = ""
        elif op_type == "Constant" or (scope is None and _GENERATED.fullmatch(name.partition("/")[0])):
            scope = common_scope({found[consumer] for consumer in graph.successors(name)})
        elif scope is None:
            # Caffe models name a layer `conv1`, and its other parts `conv1/WithoutBiases`.
            scope = name if name in used else ""
        found[name] = scope
    return found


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
    members = scope_members(graph)
    return [text] if text in members else [path for path in members if path.endswith(f".{text}")]


def common_scope(paths: set[str]) -> str:
    """The innermost scope that holds all of these."""
    if len(paths) == 1:
        return next(iter(paths))
    levels = zip(*(path.split(".") for path in paths), strict=False)
    return ".".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
