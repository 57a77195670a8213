"""The companions of an exported model folder."""

import os
from contextlib import suppress
from pathlib import Path

from graphlab.edits.history import History
from graphlab.errors import GraphlabWarning, warn
from graphlab.formats.atomic_write import destination
from graphlab.formats.folder.companions import CONFIG, ModelFolder, companions_in
from graphlab.formats.folder.config import updated_config
from graphlab.formats.registry import FORMATS, format_of
from graphlab.text import join_names


def names_folder(path: str | os.PathLike[str]) -> bool:
    """Whether the path ends in a slash, or is an existing folder that is not named like a model file."""
    target = destination(path)
    if os.fspath(path).endswith(("/", os.sep)):
        return True
    with suppress(OSError):
        return target.is_dir() and not format_of(target, FORMATS.values())
    return False


def companions_to_write(folder: ModelFolder, history: History, target: Path) -> dict[str, bytes]:
    """The files that `target` does not have yet, with the configuration updated."""
    config, problems = _config(folder, history)
    files = {**folder.files, **({} if config is None else {CONFIG: config})}
    if problems:
        text = f"The {CONFIG} in '{target.name}' does not fully describe the model: {'; '.join(problems)}."
        warn(GraphlabWarning(text, code="config_untrue"))
    if missing := [name for name in folder.other_models if not (target / name).exists()]:
        text = f"The loaded folder also had {join_names(missing)}. Only '{folder.model}' is exported."
        warn(GraphlabWarning(text, code="other_models"))
    if left := [file.name for file in companions_in(target) if file.name not in files]:
        text = (
            f"'{target.name}' already has {join_names(left)}, which did not come with this model. "
            "Programs that open the folder may use that."
        )
        warn(GraphlabWarning(text, code="other_companions"))
    return {name: content for name, content in files.items() if not _holds(target / name, content)}


def warn_of_outdated_config(folder: ModelFolder, history: History, written: Path) -> None:
    """For a model file that was exported alone, into a folder that has the configuration as loaded."""
    loaded = folder.files.get(CONFIG)
    if loaded and written.name == folder.model and _holds(written.with_name(CONFIG), loaded):
        config, problems = _config(folder, history)
        if problems or config != loaded:
            text = (
                f"The {CONFIG} beside '{written.name}' describes the model as it was loaded. "
                "Export the folder to update it."
            )
            warn(GraphlabWarning(text, code="config_untrue"))


def _config(folder: ModelFolder, history: History) -> tuple[bytes | None, list[str]]:
    if CONFIG not in folder.files or not history.edits:
        return folder.files.get(CONFIG), []
    return updated_config(folder.files[CONFIG], history.original, history.graph, history.loaded_names())


def _holds(file: Path, content: bytes) -> bool:
    with suppress(OSError):
        return file.stat().st_size == len(content) and file.read_bytes() == content
    return False
