"""What writing a file does to the files that are already there.

The named file is replaced, and so are the companions that it refers to. Any other file in the way is kept
under a new name. The loaded model's files are replaced only by writing the model file itself.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import permutations
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from graphlab.errors import ExportError, GraphlabWarning, warn
from graphlab.formats.atomic_write import as_export_error, destination, link_or_copy, scratch_folder, staged
from graphlab.formats.load.source_files import Source
from graphlab.formats.registry import Format
from graphlab.text import join_names, unique_name

_MOST_LINKS = 40


class Overwrite(NamedTuple):
    """The existing files that writing `path` affects. Each is in one of the lists."""

    path: Path
    replaced: list[Path]
    """The file at `path` and its own companions. They are replaced or removed."""
    unrelated: list[Path]
    """Files with a companion's name that do not belong to `path`. They are kept under new names."""
    changed: list[Path]
    """The loaded model's files, if any has changed since loading. They are kept under new names."""


def plan_overwrite(path: str | os.PathLike[str], chosen: Format, source: Source | None) -> Overwrite:
    """What writing `path` may do, without writing. Raises `ExportError` if it would damage the source."""
    target = destination(path)
    with as_export_error(target):
        return _plan(target, chosen, source, list(filter(Path.is_file, chosen.existing_files(target))))


def after_writing(source: Source | None, path: Path) -> Source | None:
    """The source as it is after `path` was written: a session's own write does not count as a change."""
    return Source.of(source.files[0]) if source and _leads_through(source.files[0], path) else source


@contextmanager
def replacing(path: str | os.PathLike[str], chosen: Format, source: Source | None) -> Iterator[Path]:
    """`staged`, with this module's rules for the files that are already there."""
    with replacing_all([(destination(path), chosen)], source) as (temporary,):
        yield temporary


@contextmanager
def replacing_all(targets: Sequence[tuple[Path, Format]], source: Source | None) -> Iterator[list[Path]]:
    """`replacing` for several files. After an error or an interrupt, none of them has been written."""
    stale: list[Path] = []
    with ExitStack() as rollback, ExitStack() as commits:
        for target, chosen in targets:
            plan_overwrite(target, chosen, source)  # A refusal comes before the slow part.
        temporaries = [commits.enter_context(staged(target)) for target, _ in targets]
        yield temporaries
        written = [
            [target.with_name(file.name) for file in temporary.parent.iterdir() if file.is_file()]
            for (target, _), temporary in zip(targets, temporaries, strict=True)
        ]
        _reject_overlap(written)
        for (target, chosen), temporary, files in zip(targets, temporaries, written, strict=True):
            in_use = {file.name for file in [*files, *_referred_to(temporary, chosen)]}
            own = set(_referred_to(target, chosen)).intersection(chosen.existing_files(target))
            unused = sorted(file for file in own if file.name not in in_use)
            plan = _plan(target, chosen, source, [*sorted(filter(Path.is_file, files)), *unused])
            backups = _backup_names(plan)
            _warn(plan, backups)
            if backups or len(targets) > 1:
                rollback.enter_context(_restored_on_failure([*files, *backups.values()]))
            for file, backup in backups.items():
                _duplicate(file, backup)
            stale += unused
    for file in stale:
        with suppress(OSError):
            file.unlink()


def _plan(target: Path, chosen: Format, source: Source | None, existing: list[Path]) -> Overwrite:
    loaded = source.files if source else []
    hit = [file for file in existing if any(_leads_through(each, file) for each in loaded)]
    if hit and not _leads_through(loaded[0], target):
        raise ExportError(
            f"Cannot write '{target}': it would replace '{hit[0].name}', which belongs to the loaded model "
            f"'{loaded[0]}'. Choose another name or folder.",
            code="source_file_in_the_way",
        )
    modified = source.changed() if source and hit else []
    changed = hit if any(_leads_through(each, file) for each in modified for file in hit) else []
    own = {target, *hit, *_referred_to(target, chosen)}
    replaced = [file for file in existing if file in own and file not in changed]
    return Overwrite(target, replaced, [file for file in existing if file not in own], changed)


def _referred_to(main: Path, chosen: Format) -> list[Path]:
    return resolve_name(chosen.refers_to)(main) if chosen.refers_to and main.is_file() else []


def _leads_through(file: Path, entry: Path) -> bool:
    """Whether replacing `entry` changes what `file` reads: it is `file`, or `file` is a link to it."""
    with suppress(OSError):
        for _ in range(_MOST_LINKS):
            # Letter case may not matter on this disk. A hard link elsewhere has the same status.
            same_name = file.name.casefold() == entry.name.casefold() and file.parent.samefile(entry.parent)
            if same_name and os.path.samestat(file.lstat(), entry.lstat()):
                return True
            if not file.is_symlink():
                break
            file = file.parent / file.readlink()
    return False


def _reject_overlap(written: list[list[Path]]) -> None:
    for first, second in permutations(written, 2):
        names = {(file.parent.resolve(), file.name.casefold()) for file in first}
        for file in second:
            if (file.parent.resolve(), file.name.casefold()) in names:
                raise ExportError(f"Cannot write '{file}' for two models. Give them different names.")


def _backup_names(plan: Overwrite) -> dict[Path, Path]:
    """The suffix .bak keeps a backup from counting as a model when its folder is loaded."""
    files = [*plan.changed, *plan.unrelated]
    names = [each.name for each in plan.path.parent.iterdir()] if files else []
    # One suffix for all, so that an .xml and its .bin can be told to be a pair.
    taken = {name.removeprefix(file.name) for file in files for name in names}
    suffix = unique_name(".bak", taken, start=2, separator="")
    return {file: file.with_name(file.name + suffix) for file in files}


def _warn(plan: Overwrite, backups: dict[Path, Path]) -> None:
    name = plan.path.name
    if plan.changed:
        kept = join_names(backups[file].name for file in plan.changed)
        text = f"'{name}' has changed since it was loaded. The changed model is kept as {kept}."
        warn(GraphlabWarning(text, code="source_changed"))
    if plan.unrelated:
        names = join_names(file.name for file in plan.unrelated)
        kept = join_names(backups[file].name for file in plan.unrelated)
        text = f"The existing {names} did not belong to '{name}', and the content is kept as {kept}."
        warn(GraphlabWarning(text, code="file_kept"))


def _duplicate(file: Path, copy: Path) -> None:
    if file.is_symlink():
        copy.symlink_to(file.readlink())
    else:
        link_or_copy(file, copy)


@contextmanager
def _restored_on_failure(files: list[Path]) -> Iterator[None]:
    """After a failure, these files of one folder are as they were: the old content, or missing."""
    with scratch_folder(files[0].parent) as folder:
        earlier = {file: folder / file.name for file in files if not file.is_dir()}
        for file, copy in earlier.items():
            if os.path.lexists(file):
                _duplicate(file, copy)
        try:
            yield
        except BaseException:
            for file, copy in earlier.items():
                if os.path.lexists(copy):
                    copy.replace(file)
                else:
                    file.unlink(missing_ok=True)
            raise
