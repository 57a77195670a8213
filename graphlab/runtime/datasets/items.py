"""Telling the inputs from the labels, in what a user gave and in each item of an iterable."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from graphlab.errors import RunError
from graphlab.graph.graph import Graph
from graphlab.graph.names import interface
from graphlab.runtime.caches import remember
from graphlab.runtime.datasets.batch import Batch, Form, form_of, to_numpy
from graphlab.runtime.inputs.images import Images, as_images
from graphlab.runtime.inputs.validate import ports
from graphlab.text import join_names

_LABEL_KEYS = ("labels", "label", "y", "targets", "target")


def items_like(graph: Graph, first: Any) -> Callable[[Any], Batch | None] | None:
    """If `first` holds only arrays and numbers, a function that makes a batch of each item like it.

    It leaves out the other checks, which take as long as the inference of a small model. The samples of an
    item may have other sizes, and their number may differ.
    """
    container, bare, keyed = type(first), _is_array(first), isinstance(first, Mapping)
    if not bare and not keyed and container not in (tuple, list):
        return None
    if container in (tuple, list) and len(first) == 2 and isinstance(first[0], tuple | list | Mapping):
        return _pairs_like(graph, first)
    given = first if keyed else dict(enumerate([first] if bare else first))
    values = given.values()
    if not any(map(_is_array, values)) or not all(
        _is_array(each) or isinstance(each, Real) for each in values
    ):
        return None
    # Each view is a new object, so the batch shows where it went, even if one array was given twice.
    views = {key: np.asarray(to_numpy(value)).view() for key, value in given.items()}
    probe = views if keyed else views[0] if bare else container(views.values())
    batch = Batch.of(graph, *separate_labels(graph, probe))
    keys = {id(view): key for key, view in views.items()}
    labels: dict[Any, Any] = {} if batch.labels is None else {None: batch.labels}
    targets = batch.samples | batch.shared | labels
    if not len(batch) or set(map(id, targets.values())) != set(keys):
        return None
    sources = {name: keys[id(view)] for name, view in targets.items()}
    fields = [(name, key, type(given[key])) for name, key in sources.items()]
    shared, shapes = list(batch.shared), {name: view.shape for name, view in targets.items()}
    forms: dict[tuple[Any, ...], Form] = {}

    def like_first(item: Any) -> Batch | None:
        if bare:
            item = (item,)
        elif type(item) is not container or len(item) != len(fields):
            return None
        arrays = {}
        types: tuple[Any, ...] = ()
        for name, key, kind in fields:
            value = item.get(key) if keyed else item[key]
            if type(value) is not kind:
                return None
            arrays[name] = array = value if kind is np.ndarray else np.asarray(to_numpy(value))
            types += (array.shape, array.dtype)
        if not (form := forms.get(types)):
            if not _splits_alike(shapes, arrays, shared):
                return None
            form = remember(
                forms, types, form_of({name: x for name, x in arrays.items() if name is not None})
            )
        same_for_all = {name: arrays.pop(name) for name in shared} if shared else {}
        batch = Batch(arrays, same_for_all, arrays.pop(None, None))
        batch.form = form
        return batch

    return like_first


def _splits_alike(
    first: dict[Any, tuple[int, ...]], arrays: dict[Any, np.ndarray], shared: list[str]
) -> bool:
    """Whether these arrays make a batch as those of the shapes `first` did, with the same ones `shared`."""
    if all(array.shape == first[name] for name, array in arrays.items()):
        return True
    # Whether an array with an axis is the same for all samples can depend on their number.
    if any(first[name] for name in shared) or any(x.ndim != len(first[name]) for name, x in arrays.items()):
        return False
    counts = {len(array) for name, array in arrays.items() if name not in shared}
    return len(counts) == 1 and 0 not in counts


def _pairs_like(graph: Graph, first: Sequence[Any]) -> Callable[[Any], Batch | None] | None:
    """`items_like` for a list or dict of inputs, followed by an array of labels."""
    inputs_like, labels = items_like(graph, first[0]), first[1]
    inputs = inputs_like and inputs_like(first[0])
    if not (inputs_like and inputs and inputs.labels is None and _is_array(labels) and len(labels.shape)):
        return None
    if not (counted := next(iter(inputs.samples), None)):
        return None
    container, kind = type(first), type(labels)

    def like_first(item: Any) -> Batch | None:
        fits = type(item) is container and len(item) == 2 and type(item[1]) is kind
        if (batch := inputs_like(item[0]) if fits else None) is None:
            return None
        batch.labels = labels = item[1] if kind is np.ndarray else np.asarray(to_numpy(item[1]))
        return batch if labels.ndim and len(labels) == len(batch.samples[counted]) else None

    return like_first if separate_labels(graph, first)[1] is labels else None


def _is_array(value: Any) -> bool:
    return isinstance(value, (np.ndarray, ov.Tensor)) or hasattr(value, "detach")


def _is_plain(value: Any) -> bool:
    """Whether this is a number or a string, or nested lists of them."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return bool(np.isscalar(value))


def is_stream(graph: Graph, inputs: Any) -> bool:
    """Whether `inputs` is an iterable of batches, and not the values of the inputs."""
    if _is_array(inputs) or isinstance(inputs, Mapping | str | os.PathLike | Images | np.generic):
        return False
    if not isinstance(inputs, list | tuple):
        # A map-style torch Dataset has no `__iter__`.
        return isinstance(inputs, Iterable) or (isinstance(inputs, Sized) and hasattr(inputs, "__getitem__"))
    if not inputs:
        return True
    first, count = inputs[0], len(ports(graph))
    if isinstance(first, Mapping) or (isinstance(first, list | tuple) and not _is_plain(first)):
        return not (isinstance(inputs, tuple) and len(inputs) == 2 and _is_array(inputs[1]))
    if isinstance(first, tuple) and first and isinstance(first[0], str):
        return True
    if not _is_array(first):
        return False
    if count > 1:
        return len(inputs) not in (count, count + isinstance(inputs, tuple))
    return not (len(inputs) == 2 and len(first.shape) != _rank(inputs[1]))


def _rank(value: Any) -> int:
    return len(value.shape) if _is_array(value) else 1


def separate_labels(graph: Graph, item: Any) -> tuple[Any, Any]:
    """(inputs, labels or None), from a pair, a dict with labels, or the inputs followed by the labels."""
    count = len(ports(graph))
    if isinstance(item, Mapping):
        key = next((key for key in _LABEL_KEYS if key in item and key not in interface(graph)), None)
        return _first_input(graph, {k: v for k, v in item.items() if k != key}), item[key] if key else None
    if isinstance(item, list | tuple) and len(item) > 1 and not _is_one_value(item):
        if len(item) == count + 1:
            return (item[0] if count == 1 else list(item[:-1])), item[-1]
        nested = isinstance(item[0], Mapping | list | tuple) and not _is_plain(item[0])
        if len(item) == 2 and (count > 2 or nested):
            return _first_input(graph, item[0]), item[1]
    return _first_input(graph, item), None


def _is_one_value(item: Sequence[Any]) -> bool:
    """Whether this is a list of images or strings, or an array written as nested lists."""
    if any(map(_is_array, item)):
        return False
    if all(isinstance(each, str) for each in item) or all(np.isscalar(each) for each in item):
        return True
    if isinstance(item, list) and all(isinstance(each, list) and _is_plain(each) for each in item):
        return True
    return not _is_plain(item[-1]) and as_images(item) is not None


def _first_input(graph: Graph, value: Any) -> Any:
    """A lone array goes to `input_ids`, or else to the first input. The other inputs get their defaults."""
    known = ports(graph)
    if len(known) > 1 and not isinstance(value, Mapping | list | tuple):
        return {next((n for n, port in enumerate(known) if port.name == "input_ids"), 0): value}
    return value


def assign_arrays(graph: Graph, arrays: dict[str, Any], path: Path) -> tuple[dict[Any, Any], Any]:
    """The inputs and labels of a file. Arrays go by name, or in order if no array has an input's name."""
    known, names = ports(graph), interface(graph)
    inputs = {port.parameter for port in known}
    named = {key for key in arrays if key in names and names[key].node in inputs}
    label_key = next((k for k in (*_LABEL_KEYS, f"arr_{len(known)}") if k in arrays and k not in named), None)
    rest = [key for key in arrays if key != label_key]
    labels = arrays[label_key] if label_key else None
    if named:
        return {key: arrays[key] for key in named}, labels
    if len(rest) == 1:
        return _first_input(graph, arrays[rest[0]]), labels
    if rest and rest == [f"arr_{number}" for number in range(len(known))]:
        return dict(enumerate(arrays[key] for key in rest)), labels
    raise RunError(
        f"Cannot tell the inputs in '{path}', which holds {join_names(arrays, 8) or 'no arrays'}. Name the "
        f"arrays after the model's inputs ({join_names(port.name for port in known)}), "
        "and the labels 'labels'."
    )
