"""A model's metadata: its `rt_info`, without the entries in which OpenVINO describes the file."""

from collections.abc import Mapping
from typing import Any

import openvino as ov

_ABOUT_THE_FILE = ("version", "__weights_path")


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
        if not isinstance(value, Mapping):
            model.set_rt_info(value, path)
        else:
            for key, item in value.items():
                write([*path, key], item)

    write([], metadata)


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
