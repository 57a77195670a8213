"""Opening a hipDNN bundle."""

from pathlib import Path

import numpy as np
import openvino as ov

from graphlab.errors import LoadError, warn
from graphlab.formats.hipdnn.schema import BundleError, read_graph
from graphlab.formats.hipdnn.tensors import check_length, read_tensor, tensor_file
from graphlab.formats.hipdnn.to_openvino import build_model
from graphlab.formats.load.load import Loaded


def read_hipdnn(path: Path, *_: object, mmap: bool) -> Loaded:
    model, inputs = read_bundle(path)
    return Loaded(model, path, inputs=inputs)


def read_bundle(path: str | Path) -> tuple[ov.Model, dict[str, np.ndarray]]:
    """The model, and by name the value of each input that has a file."""
    path = Path(path)
    try:
        graph = read_graph(path)
        model, inputs = build_model(graph)
        files = {spec.uid: file for spec in graph.tensors if (file := tensor_file(path, spec)).is_file()}
        specs = [spec for spec in graph.tensors if spec.uid in files]
        for spec in specs:
            check_length(files[spec.uid], spec)
        stored = {
            inputs[spec.uid]: read_tensor(files[spec.uid], spec) for spec in specs if spec.uid in inputs
        }
    except BundleError as error:
        raise LoadError(f"Cannot load '{path}': {error}.") from error
    except OSError as error:
        raise LoadError(f"Cannot load '{error.filename or path}': {error.strerror}.") from error
    except MemoryError as error:
        raise LoadError(f"Cannot load '{path}': its tensors do not fit in memory.") from error
    if stored and (missing := [name for name in inputs.values() if name not in stored]):
        listed = ", ".join(map(repr, missing[:5])) + (", ..." if missing[5:] else "")
        warn(f"'{path.name}' has no tensor file for {listed}, so a run uses seeded values there.")
    return model, stored
