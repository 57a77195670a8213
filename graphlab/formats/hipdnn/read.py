"""Reading a hipDNN bundle."""

from pathlib import Path

from graphlab.errors import warn
from graphlab.formats.hipdnn.schema import read_graph
from graphlab.formats.hipdnn.tensors import check_length, read_tensor, tensor_file
from graphlab.formats.hipdnn.to_openvino import build_model
from graphlab.formats.load.error_messages import FormatError
from graphlab.formats.load.load import Loaded
from graphlab.text import join_names


def read_hipdnn(path: Path, *_: object, mmap: bool) -> Loaded:
    """The model, with the value of each input that has a tensor file."""
    try:
        graph = read_graph(path)
        model, inputs = build_model(graph)
        files = [(file, spec) for spec in graph.tensors if (file := tensor_file(path, spec)).is_file()]
        for file, spec in files:
            check_length(file, spec)
        stored = {inputs[spec.uid]: read_tensor(file, spec) for file, spec in files if spec.uid in inputs}
    except MemoryError as error:
        raise FormatError("its tensors do not fit in memory") from error
    if stored and (missing := [name for name in inputs.values() if name not in stored]):
        names = join_names(missing)
        warn(f"'{path.name}' has no tensor file for {names}, so a run uses seeded values there.")
    return Loaded(model, path, inputs=stored)
