"""Listing the unsaved sessions of a file, and restoring one after a crash or a restart."""

import json
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import filterfalse
from pathlib import Path
from typing import Any

import openvino as ov

from graphlab.edits.edit import Edit, path_to
from graphlab.edits.history import History
from graphlab.errors import EditError, LoadError, warn
from graphlab.formats.atomic_write import as_export_error, link_or_copy
from graphlab.formats.load.error_messages import FormatError
from graphlab.formats.load.isolated_read import core_with
from graphlab.formats.load.paths import ir_version
from graphlab.formats.load.weights_file import read_weights
from graphlab.persistence import autosave_folders as folders
from graphlab.persistence import version_1
from graphlab.persistence.autosave import Autosave
from graphlab.persistence.serialize import VERSION, Decoder, malformed_as_format_error
from graphlab.persistence.values import parse
from graphlab.text import plural, unique_name


@dataclass(eq=False)
class UnsavedSession:
    folder: Path
    time: datetime
    """When it was last changed."""
    head: dict[str, Any]
    stored: dict[int, Any] = field(default_factory=dict)
    """Each edit's JSON, by number."""
    current: int | None = None
    checkpoints: dict[str, int | None] = field(default_factory=dict)

    def path_to(self, number: int | None) -> list[int]:
        path = []
        while number in self.stored:
            path.append(number)
            number = self.stored[number]["parent"]
        return path[::-1]

    @property
    def edits(self) -> list[str]:
        """The unsaved edits that lead to its last state, as Python."""
        return [self.stored[number]["python"] for number in self.path_to(self.current)]

    def __str__(self) -> str:
        checkpoints = f" and {plural(len(self.checkpoints), 'checkpoint')}" if self.checkpoints else ""
        return f"{plural(len(self.edits), 'edit')}{checkpoints} of {self.time:%Y-%m-%d %H:%M}"

    def key(self, number: int | None) -> str | None:
        return (
            self.stored[number]["key"] if number in self.stored else None if number is None else str(number)
        )

    def keys(self) -> set[str | None]:
        ends = [self.current, *self.checkpoints.values()]
        return {self.key(each) for end in ends for each in (end, *self.path_to(end))}

    def is_within(self, keys: set[str | None], checkpoints: dict[str, str | None]) -> bool:
        """Whether a session with these states and checkpoints has all the work of this one."""
        own = self.checkpoint_keys().items()
        return self.key(self.current) in keys and own <= checkpoints.items()

    def checkpoint_keys(self) -> dict[str, str | None]:
        return {name: self.key(number) for name, number in self.checkpoints.items()}


def _read_log(folder: Path) -> UnsavedSession | None:
    """None if it has nothing unsaved. Reading stops at the first line that is cut short."""
    session, unsaved = None, False
    with (
        suppress(OSError, FormatError, LookupError, TypeError, AttributeError),
        (folder / folders.LOG).open("rb") as log,
    ):
        head = parse(log.readline())
        session = UnsavedSession(folder, datetime.fromtimestamp(folders.changed_at(folder) / 1e9), head)
        for line in map(parse, log):
            if head["version"] == 1:
                unsaved = _read_version_1_line(session, line)
            elif head["version"] == VERSION:
                for edit in line["add"]:
                    number = head["edits_in_source"] + len(session.stored)
                    parent = edit["parent"] if edit["parent"] is None or edit["parent"] < number else None
                    session.stored[number] = edit | {
                        "parent": parent,
                        "key": str(edit["key"]),
                        "python": str(edit["python"]),
                    }
                session.current, session.checkpoints, unsaved = (
                    line["current"],
                    dict(line["checkpoints"]),
                    line["unsaved"],
                )
    return session if unsaved else None


def _read_version_1_line(session: UnsavedSession, line: dict[str, Any]) -> bool:
    session.stored = {number: edit for number, edit in session.stored.items() if number < line["keep"]}
    for number, edit in enumerate(line["add"], len(session.stored)):
        parent = number - 1 if number else None
        key = f"{zlib.crc32(json.dumps([session.key(parent), edit]).encode())}"
        # A model's content is not in the log, so two edits with models never count as equal.
        key += session.folder.name if '"model"' in json.dumps(edit) else ""
        python = "\n".join(
            f"s.{call['verb']}({json.dumps(call['args'])[1:-1][:100]})" for call in edit["calls"]
        )
        session.stored[number] = edit | {"parent": parent, "key": key, "python": python or "s.undo()"}
    session.current = max(session.stored, default=None)
    return bool(session.stored)


class UnsavedSessions:
    """The autosaves that existed when a session loaded its file. They are read when first listed."""

    def __init__(self, autosave: Autosave, history: History, copy_at: Callable[[Edit | None], Any]) -> None:
        """`copy_at` makes a private `Session` at an edit, on which the calls of version 1 are made."""
        self._autosave, self._history, self._copy_at = autosave, history, copy_at
        self._logs: dict[Path, UnsavedSession | None] = {}

    def _all(self) -> list[UnsavedSession]:
        found = []
        for folder in self._autosave.earlier_folders:
            if folder not in self._logs:
                self._logs[folder] = _read_log(folder)
            if (session := self._logs[folder]) and folder.exists():
                found.append(session)
        return found

    def _is_for_this_content(self, session: UnsavedSession) -> bool:
        theirs, ours = session.head.get("fingerprint"), self._autosave.fingerprint
        # Version 1 had no checksums of external data.
        return bool(theirs) and theirs == (
            ours[: len(theirs or ())] if session.head["version"] == 1 else ours
        )

    def _is_for_this_model(self, session: UnsavedSession) -> bool:
        shapes = self._autosave.shapes
        return self._is_for_this_content(session) and session.head.get("shapes", shapes) == shapes

    def listed(self) -> list[UnsavedSession]:
        """The most recent first. One is left out if this session or a more recent one has all its work."""
        if not (sessions := list(filter(self._is_for_this_model, self._all()))):
            return []
        keys = self._autosave.keys
        last, checkpoints = self._autosave.as_edits_to_source(self._history)
        own: set[str | None] = {
            keys[edit] for end in (last, *checkpoints.values()) for edit in path_to(end) if edit in keys
        }
        # A session that only undid edits of its session file has no edit of its own to compare.
        own -= {keys[edit] for edit in self._autosave.in_source}
        covers = [(own, {name: keys.get(edit) if edit else None for name, edit in checkpoints.items()})]
        listed = []
        for session in sessions:
            if not any(session.is_within(*cover) for cover in covers):
                listed.append(session)
                covers.append((session.keys(), session.checkpoint_keys()))
        return listed

    def restore_recent(self, number: int) -> None:
        """Restore the `number`th of `listed`, counted from 1. It warns of anything that is not restored."""
        name, listed = self._autosave.source.name, self.listed()
        same_file = filter(self._is_for_this_content, self._all())
        if reshaped := next(filterfalse(self._is_for_this_model, same_file), None):
            warn(
                f"'{name}' has an unsaved session ({reshaped}) that was loaded with other input shapes. To "
                f"restore that one, load the file with shapes={json.dumps(reshaped.head['shapes'])}."
            )
        if 0 < number <= len(listed):
            try:
                self.restore(listed[number - 1])
            except LoadError as error:
                warn(str(error))
                return
            if others := self.listed():
                choices = "; ".join(f"restore={at} for {each}" for at, each in enumerate(others[:5], 2))
                warn(
                    f"'{name}' has {plural(len(others), 'more unsaved session')}, which the editor lists. "
                    f"In code, load it with {choices}."
                )
        elif listed or number != 1:
            raise LoadError(
                f"Cannot restore session {number}: '{name}' has {plural(len(listed), 'unsaved session')}."
            )
        elif not reshaped and (sessions := self._all()):
            warn(
                f"Nothing was restored: '{self._autosave.source.name}' or its weights have changed "
                f"since the last unsaved edits to it. Their autosave is in '{sessions[0].folder}', "
                "and applies again if you put the earlier files back."
            )

    @contextmanager
    def kept_while_saving(self, path: Path) -> Iterator[None]:
        """Autosaves fit only the file as it is. If saving replaces it, it keeps them under a new name."""
        source, before = self._autosave.source, self._autosave.fingerprint
        if not (
            self._autosave.is_source(path) and self.listed() and folders.fingerprint(source, None) == before
        ):
            yield
            return
        sessions = list(filter(self._is_for_this_model, self._all()))
        with as_export_error(path):
            taken = {file.stem for file in source.parent.iterdir()}
            kept = source.with_stem(unique_name(f"{source.stem}-before-save", taken, start=2, separator="-"))
            link_or_copy(source.resolve(), kept)
        try:
            yield
        finally:
            if changed := folders.fingerprint(source, None) != before:
                for session in sessions:
                    folders.move(session.folder, folders.home_of(kept))
            else:
                kept.unlink()
        if changed:
            warn(
                f"'{source.name}' had unsaved edits of another session, which fit only its earlier content. "
                f"That is kept as '{kept.name}'. Load that file to restore them."
            )

    def discard(self, session: UnsavedSession) -> None:
        """Delete it for good. Each run of a notebook leaves the same edits, so those copies go too."""
        cover = session.keys(), session.checkpoint_keys()
        for other in filter(self._is_for_this_model, self._all()):
            # Its session may still be open, and have more edits by now.
            now = _read_log(other.folder) if other.time <= session.time else None
            if now and now.is_within(*cover):
                shutil.rmtree(other.folder, ignore_errors=True)
            self._logs[other.folder] = _read_log(other.folder)

    def restore(self, session: UnsavedSession) -> str | None:
        """Go to its last state, and take its checkpoints. A `LoadError` leaves all as it was.

        Returns the name of the checkpoint that now holds the present edits, if one was needed.
        """
        autosave, history = self._autosave, self._history
        history.require_closed("restore a session")
        checkpoints: dict[str, Edit | None] = {}
        try:
            if session.head["version"] == 1:
                last = self._replay_version_1(session)
            else:
                last, checkpoints = self._decode(session)
            kept = history.merge(last, checkpoints)
        except (FormatError, EditError, OSError) as error:
            raise LoadError(
                f"Cannot restore the edits to '{autosave.source.name}': {str(error).rstrip('.')}. "
                f"Their autosave stays in '{session.folder}'."
            ) from error
        # The edits must be in this session's autosave before the other one goes.
        if autosave.folder:
            self.discard(session)
        return kept

    def _decode(self, session: UnsavedSession) -> tuple[Edit | None, dict[str, Edit | None]]:
        autosave = self._autosave
        if (session.head.get("structure"), session.head["edits_in_source"]) != (
            autosave.structure,
            len(autosave.in_source),
        ):
            raise FormatError(
                "the installed OpenVINO converts this file to other nodes than the one that the edits were "
                "made with. Restore them with that release, and save the session"
            )
        core = core_with(autosave.extensions)
        # A notebook that was run again has made some of the edits already. Their handles must stay valid.
        made = {key: edit for edit, key in autosave.keys.items()}
        edits: dict[int | None, Edit | None] = {None: None, **dict(enumerate(autosave.in_source))}
        with malformed_as_format_error("the autosave"):
            for number in sorted(
                {n for end in (session.current, *session.checkpoints.values()) for n in session.path_to(end)}
            ):
                data = session.stored[number]
                decoder = None if data["key"] in made else Decoder(self._weights(session, number), core)
                edits[number] = decoder.edit(data, edits[data["parent"]]) if decoder else made[data["key"]]
            return edits[session.current], {
                name: edits[number] for name, number in session.checkpoints.items()
            }

    def _weights(self, session: UnsavedSession, number: int) -> ov.Tensor:
        if (checksum := session.stored[number]["weights_crc32"]) is None:
            return ov.Tensor(ov.Type.u8, [0])
        weights = read_weights(file := folders.weights_file(session.folder, number))
        if zlib.crc32(weights.data) != checksum:
            raise FormatError(f"its part '{file.name}' does not match its checksum")
        return weights

    def _replay_version_1(self, session: UnsavedSession) -> Edit | None:
        autosave, reserved = self._autosave, session.head.get("reserved")
        edits = version_1.Decoder(session.folder, autosave.extensions).edits(list(session.stored.values()))
        private = self._copy_at(autosave.last_in_source)
        version_1.replay(private, edits, None if reserved is None else frozenset(reserved))
        if reserved is not None and ir_version(autosave.source) == 10:
            # OpenVINO's reader optimizes version 10, and its new nodes may get names that the calls use.
            in_file = set(
                re.findall(r'<layer [^<>]*?name="([^"]*)"', autosave.source.read_text(errors="replace"))
            )
            original = self._history.original.records
            named = {name for edit in private.history for name in edit._named if name in original}
            if unknown := sorted(name for name in named - in_file if re.fullmatch(r"\w+_\d+", name)):
                raise FormatError(
                    f"they were made after an export in which OpenVINO now finds another {unknown[0]!r}"
                )
        last: Edit | None = private._history.last
        return last
