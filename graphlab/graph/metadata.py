"""A model's metadata: its `rt_info`, without the entries in which OpenVINO describes the file.

An ONNX file has flat `metadata_props`. OpenVINO reads them into the section `framework`, and Model API
stores a nested key there by joining its parts with spaces. Only this module knows that.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import openvino as ov

_ABOUT_THE_FILE = ("version", "__weights_path")
_ONNX = "framework"

MODEL_INFO = "model_info"
"""The section that Model API reads."""
INPUT_NORMALIZATION = "input_normalization"
"""The section for a normalization that `model_info` cannot express. Its keys are the names of inputs."""

Path = tuple[str, ...]


def metadata_entries(model: ov.Model) -> dict[str, Any]:
    """Nested dictionaries of OpenVINO's own values, from which `write_metadata` restores it exactly."""
    return {key: value for key, value in model.get_rt_info().items() if key not in _ABOUT_THE_FILE}


def read_metadata(model: ov.Model) -> dict[str, Any]:
    """Nested dictionaries of text, as an IR stores them."""

    def as_text(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: as_text(item) for key, item in value.items()}
        return value.astype(str)

    return dict(as_text(metadata_entries(model)))


def write_metadata(model: ov.Model, metadata: Mapping[str, Any]) -> None:
    """Replace all metadata. Clones share nested dictionaries, so none of the old ones is changed."""
    for key in metadata_entries(model):
        del model.get_rt_info()[key]

    def write(path: list[str], value: Any) -> None:
        if isinstance(value, Mapping) and value:
            for key, item in value.items():
                write([*path, key], item)
        elif path:
            model.set_rt_info(value, path)

    write([], metadata)


def _leaves(metadata: Mapping[str, Any], *path: str) -> Iterator[tuple[Path, str]]:
    for name, value in metadata.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, *path, name)
        else:
            yield (*path, name), value


def _is_onnx(path: Path) -> bool:
    return len(path) == 2 and path[0] == _ONNX


def onnx_properties(metadata: Mapping[str, Any]) -> dict[str, str]:
    """The metadata as ONNX's `metadata_props`. A nested key has priority over its flat form."""
    leaves = sorted(_leaves(metadata), key=lambda leaf: not _is_onnx(leaf[0]))
    return {path[1] if _is_onnx(path) else " ".join(path): text for path, text in leaves}


def paths_by_key(metadata: Mapping[str, Any]) -> dict[str, Path]:
    """The key that users see for each value: its path joined with slashes, or its own key in ONNX."""
    paths = [path for path, _ in _leaves(metadata)]
    nested = {"/".join(path) for path in paths}
    return {path[1] if _is_onnx(path) and path[1] not in nested else "/".join(path): path for path in paths}


def find_path(metadata: Mapping[str, Any], key: str) -> Path | None:
    """Where the value of a key is. The nested and the flat form of a key stand for each other."""
    known = paths_by_key(metadata)
    whole = {"/".join(path): path for path in known.values()}
    forms = key, " ".join(key.split("/")), "/".join(key.split(" ", 1))
    return next((path for form in forms if (path := known.get(form) or whole.get(form))), None)


def new_path(key: str, *, onnx: bool) -> Path:
    """Where the value of a new key goes. In a model from ONNX, a key is written as it is."""
    if key.startswith((f"{INPUT_NORMALIZATION}/", f"{INPUT_NORMALIZATION} ")):
        # The name of an input may contain slashes.
        return INPUT_NORMALIZATION, key[len(INPUT_NORMALIZATION) + 1 :]
    path = tuple(key.split(" " if key.startswith(f"{MODEL_INFO} ") else "/"))
    is_nested = len(path) > 1 and path[0] == MODEL_INFO
    return (_ONNX, key) if (onnx and not is_nested) or path[0] in _ABOUT_THE_FILE else path


def value_at(metadata: Mapping[str, Any], path: Path) -> Any:
    """The text or the section at a path, or None."""
    value: Any = metadata
    for part in path:
        value = value.get(part) if isinstance(value, Mapping) else None
    return value


def with_value(metadata: Mapping[str, Any], path: Path, text: str | None) -> dict[str, Any]:
    """A copy with another value. None deletes it, and each section that becomes empty by that."""
    result, (name, *rest) = dict(metadata), path
    inner = result.get(name)
    value = with_value(inner if isinstance(inner, Mapping) else {}, tuple(rest), text) if rest else text
    if value is None or value == {}:
        result.pop(name, None)
    else:
        result[name] = value
    return result


def section(metadata: Mapping[str, Any], name: str) -> dict[str, str]:
    """The values directly in a section, whether they are nested or flat."""
    paths = {path[1].removeprefix(f"{name} "): path for path in _flat_paths(metadata, name)}
    paths |= {path[1]: path for path, _ in _leaves(metadata) if len(path) == 2 and path[0] == name}
    return {key: value_at(metadata, path) for key, path in paths.items()}


def _flat_paths(metadata: Mapping[str, Any], name: str) -> list[Path]:
    return [path for path, _ in _leaves(metadata) if _is_onnx(path) and path[1].startswith(f"{name} ")]


def with_section(metadata: Mapping[str, Any], name: str, values: Mapping[str, str | None]) -> dict[str, Any]:
    """A copy in which these keys of a section are set or deleted. A flat section stays flat."""
    result = dict(metadata)
    is_flat = bool(_flat_paths(metadata, name)) and name not in metadata
    for key, text in values.items():
        for path, wanted in ((name, key), not is_flat), ((_ONNX, f"{name} {key}"), is_flat):
            if wanted or value_at(result, path) is not None:
                result = with_value(result, path, text if wanted else None)
    return result


def nest_model_info(model: ov.Model) -> None:
    """Make a flat `model_info` nested. In an IR, Model API finds it only in that form."""
    metadata = read_metadata(model)
    if _flat_paths(metadata, MODEL_INFO) and not isinstance(metadata.get(MODEL_INFO), str):
        nested: dict[str, Any] = {MODEL_INFO: {}} | metadata
        write_metadata(model, with_section(nested, MODEL_INFO, section(metadata, MODEL_INFO)))


def labels_of(model: ov.Model) -> list[str]:
    """The names of the classes. Model API separates them with white space."""
    return section(read_metadata(model), MODEL_INFO).get("labels", "").split()


def read_header(model: ov.Model) -> tuple[str, int | None]:
    """The model's name, and the version of the IR that it came from, if any."""
    version = int(model.get_rt_info("version").astype(str)) if model.has_rt_info("version") else None
    return model.get_friendly_name(), version


def write_header(model: ov.Model, name: str, ir_version: int | None) -> None:
    model.set_friendly_name(name)
    if ir_version is not None:
        model.set_rt_info(ir_version, "version")
    elif model.has_rt_info("version"):
        del model.get_rt_info()["version"]
