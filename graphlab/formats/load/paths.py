"""Finding a model's files from the path that the user gave."""

import difflib
import os
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from xml.etree import ElementTree

from graphlab.errors import LoadError, Suggestion
from graphlab.formats.atomic_write import recover
from graphlab.formats.registry import READABLE, format_of

PASS_WEIGHTS = Suggestion.of("pass_weights", "If the weights are in another place, pass weights=.")
_WEIGHTS = {suffix: each.weights for each in READABLE if each.weights for suffix in each.suffixes}
_MODELS = {suffix for each in READABLE if each.found_in_folders for suffix in each.suffixes}


def locate(source: str | os.PathLike[str]) -> Path:
    """The model file for `source`, which is a model, its weights file, or a folder with one model."""
    path = user_path(source)
    try:
        if not path.exists():
            recover(path.parent)
        if not path.exists():
            raise LoadError(f"Cannot load '{path}': {_why_missing(path, str(source))}")
        if path.is_dir():
            return _only_model(path)
        if not path.is_file():
            raise LoadError(f"Cannot load '{path}': it is a device or a pipe, not a file.")
        return _model_of(path)
    except OSError as error:
        raise LoadError(f"Cannot load '{path}': {error.strerror}.") from error


def user_path(source: str | os.PathLike[str]) -> Path:
    """An absolute path with `~` expanded. Links are not resolved: the weights are beside the link."""
    if source == "":
        raise LoadError("Cannot load '': the path is empty.")
    try:
        return Path(os.fsdecode(source)).expanduser().absolute()
    except (TypeError, RuntimeError) as error:
        raise LoadError(f"Cannot load {source!r}: it is not the path of a file.") from error


def weights_of(path: Path) -> Path | None:
    """The model's separate weights file, which may not exist. None if its format has none."""
    suffix = _WEIGHTS.get(path.suffix.lower())
    return _sibling(path, suffix) if suffix else None


def ir_version(path: Path) -> int | None:
    """The version in an IR's first tag (0 if it has none), or None for any other file."""
    with suppress(OSError, ElementTree.ParseError, ValueError, LookupError), path.open("rb") as file:
        for _, root in ElementTree.iterparse(file, events=("start",)):
            if root.tag.lower() != "net":
                break
            version = root.get("version", "")
            return int(version) if version.isdecimal() else 0
    return None


def models_in(folder: Path) -> list[Path]:
    """The model files of a folder. A tokenizer's IR is not one, nor is an .xml that is not an IR."""
    files = (file for file in _visible_files(folder) if file.suffix.lower() in _MODELS)
    models = (file for file in files if file.suffix.lower() != ".xml" or ir_version(file) is not None)
    return [file for file in models if not is_tokenizer(file)]


def is_tokenizer(file: Path) -> bool:
    return file.name in ("openvino_tokenizer.xml", "openvino_detokenizer.xml")


def _visible_files(folder: Path) -> list[Path]:
    """Hidden files are skipped, such as the "._model.xml" that macOS leaves in archives."""
    return sorted(file for file in folder.iterdir() if file.is_file() and not file.name.startswith("."))


def _sibling(path: Path, suffix: str) -> Path:
    files = [path.with_suffix(each) for each in (suffix, suffix.upper(), "." + suffix[1:].title())]
    return next((file for file in files if file.exists()), files[0])


def _model_of(path: Path) -> Path:
    if path.name == "saved_model.pb":
        return path.parent
    for model_suffix, weights_suffix in _WEIGHTS.items():
        if path.suffix.lower() == weights_suffix:
            model = _sibling(path, model_suffix)
            if not model.is_file():
                raise LoadError(
                    f"Cannot load '{path}': it holds only weights, and there is no '{model.name}' beside it. "
                    f"Load the {model_suffix} file.",
                    suggestions=[PASS_WEIGHTS],
                )
            return model
    return path


def _only_model(folder: Path) -> Path:
    if (folder / "saved_model.pb").is_file():
        return folder
    files = _visible_files(folder)
    found = models_in(folder) or [file for file in files if file.suffix.lower() in _MODELS]
    found = found or list(filter(_has_companions, files))
    if len(found) == 1:
        return found[0]
    if found:
        problem = "it is a folder with several models. Name one of them"
    else:
        found = sorted(file for file in folder.glob("*/*") if file.suffix.lower() in _MODELS)
        problem = "it is a folder with no model in it" + (". Its subfolders hold" if found else "")
    names = ", ".join(f"'{file.relative_to(folder)}'" for file in found[:8]) + (", ..." * (len(found) > 8))
    raise LoadError(f"Cannot load '{folder}': {problem}{': ' if found else ''}{names}.")


def _has_companions(file: Path) -> bool:
    """A suffix such as .json says little, so the content decides whether the file is a model."""
    known = format_of(file, READABLE)
    return bool(known and known.refers_to and resolve_name(known.refers_to)(file))


def _why_missing(path: Path, typed: str) -> str:
    if "://" in typed:
        return f"graphlab opens files, not URLs. Download {typed} first."
    if path.is_symlink():
        return f"it is a link to '{path.readlink()}', which does not exist."
    if not path.parent.is_dir():
        return f"there is no such file, and no folder '{path.parent}'."
    models = [file.name for file in path.parent.iterdir() if file.suffix.lower() in _MODELS]
    nearest = difflib.get_close_matches(path.name, models, n=1)
    return "there is no such file." + (f" Did you mean '{nearest[0]}'?" if nearest else "")
