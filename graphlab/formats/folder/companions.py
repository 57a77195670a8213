"""The files that belong to the model in a model folder."""

import json
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from graphlab.errors import LoadError
from graphlab.formats.load.paths import is_tokenizer, models_in
from graphlab.formats.registry import EXPORTABLE, format_of

MAIN, CONFIG = "openvino_model.xml", "config.json"
_PATTERNS = (
    *(CONFIG, "*_config.json", "configuration_*.py", "modeling_*.py", "LICENSE*", "NOTICE*"),
    *("tokenizer.json", "special_tokens_map.json", "added_tokens.json", "chat_template.*", "normalizer.json"),
    *("vocab.*", "merges.txt", "tokenizer.model", "spiece.model", "sentencepiece*.model", "*.spm"),
    *("*.tiktoken", "tokenization_*.py", "openvino_*tokenizer.xml", "openvino_*tokenizer.bin"),
)


class ModelFolder(NamedTuple):
    """What a session keeps of a folder. It holds the content, since the files may move or be replaced."""

    model: str = MAIN
    """The file name under which the model is exported."""
    files: Mapping[str, bytes] = {}
    other_models: tuple[str, ...] = ()


def read_folder(model: Path) -> ModelFolder:
    """The companions beside this model file. A folder that is not a model folder has none."""
    try:
        if not model.is_file() or is_tokenizer(model) or not _is_model_folder(model):
            return ModelFolder()
        files = {file.name: file.read_bytes() for file in companions_in(model.parent)}
        others = tuple(file.name for file in models_in(model.parent) if file != model)
    except OSError as error:
        raise LoadError(
            f"Cannot load '{model}': cannot read '{error.filename}': {error.strerror}."
        ) from error
    return ModelFolder(model.name if is_model_name(model.name) else MAIN, files, others)


def is_companion_name(name: str) -> bool:
    return _is_plain(name) and ".bak" not in name and any(fnmatchcase(name, p) for p in _PATTERNS)


def is_model_name(name: str) -> bool:
    return _is_plain(name) and Path(name).suffix.lower() in (".xml", ".onnx")


def companions_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*") if is_companion_name(file.name) and file.is_file())


def belonging_to(model: Path) -> list[Path]:
    """An existing model's weights, and the companions too unless another model in the folder needs them."""
    known = format_of(model, EXPORTABLE)
    weights = resolve_name(known.refers_to)(model) if known else []
    return [*weights, *(companions_in(model.parent) if models_in(model.parent) == [model] else ())]


def _is_plain(name: str) -> bool:
    """A name from a session file must not lead out of the folder that is exported."""
    return name.isprintable() and not name.startswith(".") and not set(name) & set("/\\:")


def _is_model_folder(model: Path) -> bool:
    # Many programs have a config.json, and theirs must not end up in a saved session.
    if model.name == MAIN:
        return True
    with suppress(OSError, ValueError, TypeError, RecursionError):
        if "model_type" in json.loads(model.with_name(CONFIG).read_bytes()):
            return True
    return any(model.with_name(name).is_file() for name in ("tokenizer.json", "openvino_tokenizer.xml"))
