"""Inputs for two models that mean the same, though one has lost its normalization or its front."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import openvino as ov

from graphlab.edits.provenance import Converter, Origin
from graphlab.errors import RunError
from graphlab.graph.graph import Graph, TensorRef
from graphlab.graph.names import resolve_name
from graphlab.normalization.input.detect import find_chain
from graphlab.normalization.input.formula import Formula
from graphlab.runtime.compute import compute
from graphlab.runtime.inputs.random import default_shapes, seeded
from graphlab.runtime.inputs.validate import Port, checked, complete, given_values, ports
from graphlab.runtime.model import Feed, RunnableModel
from graphlab.runtime.node_mapping import Matching
from graphlab.runtime.worker.engine import Settings

Origins = Mapping[str, Origin]


class Feeds(NamedTuple):
    old: Feed
    new: Feed
    pins: dict[TensorRef, np.ndarray]
    """The old model's tensors at a cut. Started from there too, it is fused as the new model is."""


def shape_before(origin: Origin, shape: ov.PartialShape | tuple[int, ...]) -> ov.PartialShape:
    """The shape that the converters turn into this one. A normalization may drop or repeat channels."""
    before = ov.PartialShape(list(shape) if isinstance(shape, tuple) else shape)
    for converter in reversed(origin.converters):
        if isinstance(converter, Formula):
            before = _with_channels(before, converter, converter.channels)
    return before


def _with_channels(shape: ov.PartialShape, formula: Formula, count: int | None) -> ov.PartialShape:
    shape = ov.PartialShape(shape)
    if formula.resized and formula.axis and shape.rank.is_static and len(shape) >= -formula.axis:
        shape[len(shape) + formula.axis] = count
    return shape


def old_feed(
    old: RunnableModel, new: RunnableModel, origins: Origins, inputs: Any, fixed: Feed | None = None
) -> Feed:
    """The user's inputs for the old model, or seeded ones, in shapes that the new one takes too."""
    heirs = {
        origin.tensor[0]: replace(port, shape=shape_before(origin, port.shape))
        for port in ports(new.graph)
        if (origin := origins.get(port.parameter))
    }
    known = []
    for port in ports(old.graph):
        heir = heirs.get(port.parameter)
        # After `reshape` the arrays may fit the new model alone. `Runnable.taking` reshapes the old one.
        suits = port.shape.compatible if inputs is None else port.shape.relaxes
        resized = heir and heir.shape.rank == port.shape.rank and not suits(heir.shape)
        known.append(replace(port, shape=heir.shape) if heir and resized else port)
    preset = {
        port.parameter: value.astype(port.dtype)
        for port in known
        if (value := (fixed or {}).get(port.parameter)) is not None
    }
    if inputs is not None:
        return complete(old, preset | given_values(old.graph, inputs), known)
    sizes = default_shapes(new, ports(new.graph)) if heirs.keys() & set(old.graph.parameters) else {}
    shapes = {
        port.parameter: shape
        for port in known
        if (heir := heirs.get(port.parameter))
        and port.fits(shape := tuple(shape_before(origins[heir.parameter], sizes[heir.parameter]).to_shape()))
    }
    shapes |= {name: value.shape for name, value in preset.items()}
    return seeded(old, known, default_shapes(old, known, shapes)) | preset


def adapted(
    old: RunnableModel, new: RunnableModel, origins: Origins, feed: Feed, settings: Settings
) -> Feeds:
    """The new model's equivalent of the old one's `feed`. An input that has none gets seeded values."""
    cuts = [origin.tensor for origin in origins.values() if origin.tensor[0] not in feed]
    pins = dict(zip(cuts, compute(old, feed, cuts, settings), strict=True))
    made: Feed = {}
    for port in ports(new.graph):
        if origin := origins.get(port.parameter):
            value = pins[origin.tensor] if origin.tensor in pins else feed[origin.tensor[0]]
            try:
                made[port.parameter] = converted(port, origin, value)
            except RunError as error:
                raise RunError(f"The edited model cannot take the original's inputs. {error}") from error
    if rest := [port for port in ports(new.graph) if port.parameter not in made]:
        shapes = default_shapes(new, ports(new.graph), {name: value.shape for name, value in made.items()})
        made |= seeded(new, rest, shapes)
    return Feeds(feed, made, pins)


def converted(port: Port, origin: Origin, value: np.ndarray) -> np.ndarray:
    for converter in origin.converters:
        value = converter(value)
    return checked(port, value)


def same_inputs(matching: Matching, *, cuts: bool) -> dict[str, Origin]:
    """Inputs paired as they stand. With `cuts`, one may stand for the old inner tensor of its name."""
    old, origins = matching.old, {}
    taken = {port.parameter: port for port in ports(old)}
    for port in ports(matching.new):
        was = taken.get(matching.pairs.get(port.parameter, ""))
        found = resolve_name(old, port.name) if cuts else None
        if found and found.node not in taken and old.records[found.node].parent is None:
            inner = found.node, found.index or 0
            fits = port.shape.compatible(old.output(inner).get_partial_shape())
            if fits and not (was and was.shape.compatible(port.shape)):
                origins[port.parameter] = Origin(inner)
                continue
        if was:
            converters = _lost_with_channels(old, was, port) if cuts else ()
            origins[port.parameter] = Origin((was.parameter, 0), converters)
    return origins


def _lost_with_channels(old: Graph, was: Port, port: Port) -> tuple[Converter, ...]:
    """The old normalization, if the new input takes just the number of channels that it turned out."""
    chain = None if was.shape.compatible(port.shape) else find_chain(old, was.parameter)
    if chain and chain.formula.resized:
        formula = chain.formula
        if _with_channels(was.shape, formula, formula.width).compatible(port.shape):
            return (formula,)
    return ()


def through_normalization(old: RunnableModel, new: RunnableModel, origins: Origins) -> dict[str, Origin]:
    """`origins`, converted wherever only one of the two models normalizes an input."""
    result = dict(origins)
    for parameter, origin in origins.items():
        before, after = _formula(old, origin.tensor[0]), _formula(new, parameter)
        if before is not None and after is None:
            result[parameter] = Origin(origin.tensor, (before,))
        elif after and not after.resized and before is None and origin.tensor[0] in old.graph.parameters:
            result[parameter] = Origin(origin.tensor, (after.undo,))
    return result


def _formula(model: RunnableModel, parameter: str) -> Formula | None:
    found = model.normalization(parameter)
    return found._chain.formula if found is not None and found._chain else None
