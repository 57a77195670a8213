"""Exporting models in the format that each path's suffix chooses."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from graphlab.errors import ExportError, GraphlabWarning, Suggestion, warn
from graphlab.formats.atomic_write import as_export_error, destination, uncache
from graphlab.formats.load.source_files import Source
from graphlab.formats.overwrite import replacing_all
from graphlab.formats.registry import (
    EXPORTABLE,
    READABLE,
    SESSION,
    Format,
    check_option,
    format_of,
    list_formats,
)
from graphlab.graph.graph import Graph
from graphlab.pytorch.optional import require_torch
from graphlab.text import join_names, plural


class Export(NamedTuple):
    """One model to write."""

    graph: Graph
    path: str | os.PathLike[str]
    arguments: Mapping[str, Any]
    """The user's options. One that is not None must be in the format's `options`."""
    context: Mapping[str, Any]
    """What the session knows. The writer gets the entries that are in the format's `options`."""
    beside: Mapping[str, bytes] | None = None
    """For a model folder, the companions to write, by file name."""


def export(exports: Sequence[Export], source: Source | None) -> list[Path]:
    """Write all the models or none, and return their absolute paths."""
    targets = [(destination(each.path), _checked_format(each)) for each in exports]
    with replacing_all(targets, source) as temporaries:
        for each, (target, chosen), temporary in zip(exports, targets, temporaries, strict=True):
            if chosen.weights:
                uncache(target.with_suffix(chosen.weights))
            options = {**each.context, **each.arguments}
            with as_export_error(target):
                write = resolve_name(chosen.write)
                write(each.graph, temporary, **{name: options.get(name) for name in chosen.options})
                for name, content in (each.beside or {}).items():
                    temporary.with_name(name).write_bytes(content)
            _warn_of_dangling_nodes(each.graph, target)
    return [target for target, _ in targets]


def export_format(path: Path) -> Format:
    """The format that `export` writes for this path, or an `ExportError` that lists those it can write."""
    if chosen := format_of(path, EXPORTABLE):
        return chosen
    known = format_of(path, READABLE)
    reason = "the suffix chooses the format"
    if known and known is not SESSION:
        reason = f"graphlab reads {known.label} files, but cannot write them"
    use_save = Suggestion.of("use_save", "A session with its history is written by save.")
    raise ExportError(
        f"Cannot export '{path}': {reason}. Use {list_formats(EXPORTABLE)}.",
        suggestions=[use_save] if known is SESSION else [],
    )


def _checked_format(request: Export) -> Format:
    target = destination(request.path)
    chosen = export_format(target)
    for option, value in request.arguments.items():
        if value is not None:
            check_option(target, chosen, option)
    if chosen.needs_torch:
        require_torch(f"export '{target}'")
    return chosen if request.beside is None else _in_folder(chosen)


def _in_folder(chosen: Format) -> Format:
    """The format of a folder's model. Replacing such a model also replaces its companions."""
    return chosen._replace(refers_to="graphlab.formats.folder.companions:belonging_to")


def _warn_of_dangling_nodes(graph: Graph, target: Path) -> None:
    if dangling := graph.dangling_order():
        # A constant is named only if no other node would be.
        named = [name for name in dangling if graph.records[name].type != "Constant"] or dangling
        left_out = f"{plural(len(named), 'node')} that no output depends on: {join_names(named)}"
        warn(GraphlabWarning(f"'{target.name}' leaves out {left_out}.", code="dangling", nodes=dangling))
