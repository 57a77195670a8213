"""Matching the inputs of two models without an edit history."""

from collections.abc import Container
from dataclasses import replace

from graphlab.analysis.node_mapping import NodeMapping
from graphlab.edits.provenance import Converter, Origin
from graphlab.graph.graph import Graph
from graphlab.graph.names import resolve_name
from graphlab.normalization.graph_query import GraphQuery
from graphlab.normalization.input.data_path import follow_path
from graphlab.normalization.input.detect import find_chain
from graphlab.normalization.input.formula import Formula, InverseFormula
from graphlab.runtime.inputs.adapt import Origins, with_channels
from graphlab.runtime.inputs.pixel_format import pixel_format
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.preprocessing import Preprocessing
from graphlab.runtime.inputs.resize import ALGORITHMS
from graphlab.runtime.inputs.validate import ports
from graphlab.runtime.model import RunnableModel


def match_inputs(mapping: NodeMapping, *, cuts: bool) -> dict[str, Origin]:
    """The origin of each new input. With `cuts`, it may be an old inner tensor of the same name."""
    old, origins = mapping.old, {}
    old_ports = {port.parameter: port for port in ports(old)}
    for port in ports(mapping.new):
        was = old_ports.get(mapping.pairs.get(port.parameter, ""))
        found = resolve_name(old, port.name) if cuts else None
        if found and found.node not in old_ports and old.records[found.node].parent is None:
            inner = found.node, found.index or 0
            fits = port.shape.compatible(old.output(inner).get_partial_shape())
            if fits and not (was and was.shape.compatible(port.shape)):
                origins[port.parameter] = Origin(inner)
                continue
        if was:
            converters = _removed_normalization(old, was, port) if cuts else ()
            origins[port.parameter] = Origin((was.parameter, 0), converters)
    return origins


def _removed_normalization(old: Graph, was: Port, port: Port) -> tuple[Converter, ...]:
    """The old normalization, if it changes the number of channels to the number that the new input has."""
    chain = None if was.shape.compatible(port.shape) else find_chain(old, was.parameter)
    if not chain or not (formula := chain.formula).resized:
        return ()
    return (formula,) if with_channels(was.shape, formula, formula.width).compatible(port.shape) else ()


def with_normalization(
    old: RunnableModel, new: RunnableModel, origins: Origins, *, images: Container[str]
) -> dict[str, Origin]:
    """`origins`, with converters for each input that only one model normalizes, or that gets `images`."""
    result = dict(origins)
    for parameter, origin in origins.items():
        before, after = _formula(old, origin.tensor[0]), _formula(new, parameter)
        removed, port = (before,) if before else (), Port.of(new.graph, parameter)
        if after is None:
            result[parameter] = Origin(origin.tensor, removed or origin.converters)
        elif (
            not after.resized
            and origin.tensor[0] in old.graph.parameters
            and (parameter in images or not before)
        ):
            result[parameter] = Origin(
                origin.tensor, (*removed, InverseFormula(after, port.name, port.dtype))
            )
    return result


def with_preprocessing(old: RunnableModel, new: RunnableModel, origins: Origins) -> dict[str, Origin]:
    """`origins`, with a converter for each image that the new model takes in another type, layout or size."""
    result = dict(origins)
    for parameter, origin in origins.items():
        if origin.converters or origin.tensor[0] not in old.graph.parameters:
            continue
        was, port = Port.of(old.graph, origin.tensor[0]), Port.of(new.graph, parameter)
        if not (was.is_image and port.is_image and len(was.shape) == len(port.shape)):
            continue
        resize = _resize(new.graph, parameter) if was.image_size and not port.image_size else None
        to_pixels = was.dtype.kind == "f" and port.dtype.kind in "iu"
        if not (resize or to_pixels or was.channel_axis != port.channel_axis):
            continue
        added = None if _formula(old, was.parameter) else _formula(new, parameter)
        if added and added.parts != ["channel_order"]:
            added = replace(added, axis=was.channel_axis, channels=was.channels, selected=None)
        else:
            added = None
        orders = pixel_format(new, parameter).order, pixel_format(old, was.parameter).order
        axes, size = (port.channel_axis, was.channel_axis), was.image_size if resize else None
        result[parameter] = Origin(
            origin.tensor, (Preprocessing(port.dtype, *axes, *orders, resize, size, added),)
        )
    return result


def _resize(graph: Graph, parameter: str) -> str | None:
    """The algorithm of the resize that follows an input."""
    path = follow_path(GraphQuery(graph), (parameter, 0))
    modes = (
        node.record.op.get_attributes()["mode"] for node in path.nodes if node.record.type == "Interpolate"
    )
    return next((mode for each in modes if (mode := each.removesuffix("_onnx")) in ALGORITHMS), None)


def _formula(model: RunnableModel, parameter: str) -> Formula | None:
    found = model.normalization(parameter)
    return found._chain.formula if found is not None and found._chain else None
