"""`Batch`: some samples for the inputs of a model, with their labels."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import openvino as ov

from graphlab.errors import RunError
from graphlab.graph.graph import Graph
from graphlab.runtime.datasets.array_file import StoredArray
from graphlab.runtime.inputs.images import Images, as_images
from graphlab.runtime.inputs.port import Port
from graphlab.runtime.inputs.validate import given_values, ports, validate_array
from graphlab.runtime.memory import peak_activations
from graphlab.text import plural

_ACTIVATION_BYTES, _MAX_SAMPLES = 32 << 20, 256

Form = frozenset[tuple[Any, ...]]
"""A frozenset keeps its hash, so it is quick to look up."""


@dataclass(slots=True)
class Batch:
    samples: dict[str, Any]
    """Arrays or `Images` by Parameter name. The first axis counts the samples."""
    shared: dict[str, np.ndarray]
    """The inputs that are the same for all samples, such as a scalar."""
    labels: Any = None
    lengths: Sequence[int] = ()
    """Those of the batches that were joined to make this one."""
    form: Form | None = field(default=None, init=False)
    """The `form_of` its arrays, if the reader has it at hand."""

    @classmethod
    def of(cls, graph: Graph, inputs: Any, labels: Any = None) -> Self:
        """From what `run` takes, with any number of samples. A single sample may lack the batch axis."""
        given = given_values(graph, inputs)
        samples: dict[str, Any] = {}
        shared: dict[str, np.ndarray] = {}
        first: Port | None = None
        for port in (port for port in ports(graph) if port.parameter in given):
            value = _as_samples(port, given[port.parameter])
            if first is None and (isinstance(value, Images) or value.ndim):
                first, samples[port.parameter] = port, value
            elif first and _is_sampled(port, value, first, len(samples[first.parameter])):
                samples[port.parameter] = value
            else:
                shared[port.parameter] = np.asarray(value)
        return cls(samples, shared).with_labels(labels)

    def with_labels(self, labels: Any) -> Self:
        found = None if labels is None else as_labels(labels)
        if found is not None and len(found) != len(self):
            counts = f"{plural(len(found), 'label')} for {plural(len(self), 'sample')}"
            advice = " A dict counts as one label, so give a list of dicts." * isinstance(labels, Mapping)
            raise RunError(f"The labels do not fit: got {counts}.{advice}", code="labels")
        batch = type(self)(self.samples, self.shared, found)
        batch.form = self.form
        return batch

    @property
    def arrays(self) -> dict[str, Any]:
        return self.shared | self.samples if self.shared else self.samples

    def __len__(self) -> int:
        for value in self.samples.values():
            return len(value)
        return sum(self.lengths) or 1

    def __getitem__(self, rows: slice) -> Self:
        samples = {name: value[rows] for name, value in self.samples.items()}
        return type(self)(samples, self.shared, None if self.labels is None else self.labels[rows])

    def split(self, size: int) -> Iterator[Self]:
        return (self[start : start + size] for start in range(0, len(self), size))


def form_of(arrays: Mapping[str, Any]) -> Form:
    """The names, shapes and types. For images, it has their number."""
    return frozenset(
        [(name, x.shape, x.dtype) if type(x) is np.ndarray else (name, len(x)) for name, x in arrays.items()]
    )


def to_numpy(value: Any) -> Any:
    if isinstance(value, ov.Tensor):
        return value.data
    return value.detach().cpu().numpy() if hasattr(value, "detach") else value


def as_labels(labels: Any) -> Any:
    """An array, or a list if the labels differ in shape, as bounding boxes do."""
    if isinstance(labels, StoredArray):
        return labels
    try:
        return np.atleast_1d(to_numpy(labels))
    except ValueError:
        return [to_numpy(label) for label in labels]
    except TypeError as error:
        raise RunError(f"Cannot convert the labels to a NumPy array: {error}.", code="labels") from error


def copy_labels(labels: Any) -> Any:
    """A copy of the arrays, tensors, lists and dicts at any depth. Other objects stay the same objects."""
    keys: Iterable[Any]
    if isinstance(labels, np.ndarray):
        if not labels.dtype.hasobject:
            return labels.copy()
        keys = np.ndindex(labels.shape) if labels.dtype == object else ()
    elif isinstance(labels, list | dict):
        keys = labels if isinstance(labels, dict) else range(len(labels))
    elif type(labels) is tuple:
        return tuple(map(copy_labels, labels))
    else:
        return labels.clone() if hasattr(labels, "detach") else labels
    result = copy(labels)
    for key in keys:
        result[key] = copy_labels(labels[key])
    return result


def _as_samples(port: Port, value: Any) -> Any:
    may_be_images = not isinstance(value, np.ndarray) and port.element != ov.Type.string
    if may_be_images and (images := as_images(value)) is not None:
        return images
    try:
        array = value if isinstance(value, StoredArray) else np.asarray(to_numpy(value))
    except (ValueError, TypeError, RuntimeError) as error:
        kind = type(value).__name__
        raise port.error(
            f"The input {port.name!r} takes {port}, and got a {kind} that is not an array."
        ) from error
    one_axis_less = port.bounds and array.ndim == len(port.bounds) - 1
    if one_axis_less and with_any_batch(port, array.ndim + 1).fits((1, *array.shape)):
        return np.asarray(array)[None]
    if array.ndim and port.bounds and array.ndim != len(port.bounds) and not port.fits(array.shape[1:]):
        # This raises. A later error would blame the labels, or name the shape of a single sample.
        validate_array(port.any_batch, np.broadcast_to(np.zeros((), array.dtype), array.shape))
    return array


def _is_sampled(port: Port, value: Any, first: Port, count: int) -> bool:
    if isinstance(value, Images) or (port.bounds is not None and value.ndim > len(port.bounds)):
        sampled = True
    else:
        sampled = bool(value.ndim) and fixed_batch(port) in (None, fixed_batch(first))
    if sampled and len(value) != count:
        if not isinstance(value, Images) and fixed_batch(port) and port.fits(value.shape):
            return False
        raise port.error(
            f"The input {first.name!r} got {plural(count, 'sample')}, and {port.name!r} got {len(value):,}. "
            "The first axis of each input counts the samples."
        )
    return sampled


def fixed_batch(port: Port) -> int | None:
    """The size of the first axis, if it is static."""
    return port.shape[0].get_length() if port.bounds and port.shape[0].is_static else None


def with_any_batch(port: Port, rank: int) -> Port:
    """The input with a dynamic first axis. The axis is added if the samples have one more than the input."""
    if port.bounds is None:
        return port
    if rank <= len(port.bounds):
        return port.any_batch
    return replace(port, shape=ov.PartialShape([ov.Dimension(-1), *port.shape]))


def activation_bytes(graph: Graph, feed: Mapping[str, Any]) -> float:
    """An estimate of the peak size of the activations in a run on these inputs."""
    return peak_activations(graph)[0].bytes * input_growth(graph, feed)


def input_growth(graph: Graph, feed: Mapping[str, Any]) -> float:
    """How many times larger these inputs are than the model's, if each dynamic axis counts as 1."""
    sizes = ((math.prod(feed[port.parameter].shape), port.bounds or []) for port in ports(graph))
    return max((size / _static_size(bounds) for size, bounds in sizes), default=1)


def _static_size(bounds: Iterable[tuple[int, int | None]]) -> int:
    """The number of elements, with each dynamic axis as 1, as `peak_activations` counts them."""
    return max(1, math.prod(low for low, high in bounds if low == high))


def batch_size(graph: Graph, batch: Batch, *, stateful: bool = False) -> int:
    """How many of these samples to run at a time, so that the activations take a few tens of megabytes.

    With `stateful`, those of one inference.
    """
    growth, fixed = 1.0, None
    for port in (port for port in ports(graph) if port.parameter in batch.samples):
        value, bounds = batch.samples[port.parameter], port.bounds or []
        if isinstance(value, Images):
            if len(bounds) != 4 or any(low != high for low, high in bounds[1:]):
                # The images keep their own sizes, which may differ.
                return 1
        else:
            growth = max(growth, math.prod(value.shape[1:]) / _static_size(bounds[1:]))
        fixed = fixed or fixed_batch(port)
    if stateful:
        return fixed or 1
    runs = _ACTIVATION_BYTES // max(peak_activations(graph)[0].bytes * growth, 1)
    return (fixed or 1) * int(max(1, min(runs, _MAX_SAMPLES // (fixed or 1))))
