"""Writing a session's edits to the cache folder as they happen, so that they outlive the kernel.

Each session has its own folder, so two sessions never write to one file. Its log starts with a fingerprint
of the source. Each further line adds edits and names the present state, so a line that a kill cut short
costs only the last change. The weights of an edit are in a file of their own.
"""

import copy
import hashlib
import json
import os
import shutil
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from graphlab.edits.edit import Edit
from graphlab.edits.history import History
from graphlab.errors import GraphlabError, GraphlabWarning, Suggestion, warn
from graphlab.graph.graph import Graph
from graphlab.graph.names import input_name
from graphlab.persistence import autosave_folders as folders
from graphlab.persistence.after_export import ExportedSource
from graphlab.persistence.serialize import VERSION, edits_to, encode_edit
from graphlab.persistence.session_file import stored_edits
from graphlab.persistence.weights import WeightsWriter

State = tuple[Edit | None, dict[str, Edit | None]]
"""The last applied edit, and the checkpoints."""


def _input_shapes(graph: Graph) -> dict[str, str]:
    shapes = {name: graph.output((name, 0)).get_partial_shape() for name in graph.parameters}
    return {input_name(graph, name): shape.to_string() for name, shape in shapes.items()}


class Autosave:
    """One session's autosave. No method raises because of the disk: at worst it warns, once."""

    def __init__(self, source: Path, weights: Any, extensions: Sequence[Any], history: History) -> None:
        self.source, self.extensions = source, extensions
        self.home = folders.home_of(source)
        self.recording = True
        """A batch job turns this off, so that it does not displace the edits that a person has lost."""
        self._warned = False
        self._of_saved_file: Autosave | None = None
        """After `save`, later edits can be restored from that file too."""
        self._start_from(history, weights)
        self._saved: State = history.last, dict(history.checkpoints)
        self._new_log()

    def _start_from(self, history: History, weights: Any = None) -> None:
        """`history` is what loading the source gives."""
        self.fingerprint = folders.fingerprint(self.source, weights)
        self.structure = history.graph.structure_checksum()
        self.shapes = _input_shapes(history.graph)
        """With other `shapes=`, the same file gives another model."""
        self.in_source = stored_edits(history)
        """The edits that the source holds, if it is a session file. The log's numbers follow theirs."""
        self.last_in_source = history.last
        self.earlier_folders = folders.newest_first(self.home)
        self.exported: ExportedSource | None = None

    def _new_log(self) -> None:
        self.folder: folders.Folder | None = None
        self.numbers = weakref.WeakKeyDictionary((edit, number) for number, edit in enumerate(self.in_source))
        self.keys = weakref.WeakKeyDictionary((edit, str(number)) for edit, number in self.numbers.items())
        """For each edit, a checksum of it and all before it. Equal work has equal keys in every session."""
        self._count = len(self.in_source)
        self._logged: State | None = None
        self._weight_files: dict[Path, weakref.ref[Edit]] = {}

    def for_copy(self, history: History) -> "Autosave":
        """An autosave for a copy of the session. Until the copy is edited, it counts as the older one."""
        other = copy.copy(self)
        other._of_saved_file = None
        other._new_log()
        other.write(history)
        if self.folder and other.folder:
            with suppress(OSError):
                os.utime(other.folder.path, ns=(folders.changed_at(self.folder.path) - 1000,) * 2)
        return other

    def write(self, history: History) -> None:
        """Store the history's present state. Only what changed since the last call is written."""
        state = history.last, history.checkpoints_to_autosave()
        if self.recording and self._of_saved_file:
            self._of_saved_file.write(history)
        if not self.recording or state == self._logged:
            return
        if state == self._saved and not self.folder:
            return
        try:
            self._append(history, state)
        except (OSError, GraphlabError) as error:
            self._new_log()
            self._warn_once(error)
        except BaseException:
            self._new_log()
            raise

    def saved(self, path: Path, history: History) -> None:
        """The session was written to this session file, so none of its edits is unsaved."""
        self._delete_log()
        if self._of_saved_file:
            self._of_saved_file._delete_log()
        if self.is_source(path):
            self._start_from(history)
        self._of_saved_file = None if self.is_source(path) else Autosave(path, None, self.extensions, history)
        self._saved = history.last, history.checkpoints_to_autosave()
        self._new_log()

    def exported_to(self, path: Path, history: History, load: Callable[[Path], History]) -> None:
        """If the model replaced its source, later edits are stored as edits to that new file."""
        if not self.is_source(path) or not self.recording:
            return
        earlier = self.folder
        try:
            self._start_from(loaded := load(self.source))
            self.exported = ExportedSource(history, loaded, lambda: self._reload(load), self.source)
        except GraphlabError as error:
            self.recording = False
            self._warn_once(error)
            return
        self._saved = history.last, {}
        self._new_log()
        self.write(history)
        if earlier:
            shutil.rmtree(earlier.path, ignore_errors=True)

    def _reload(self, load: Callable[[Path], History]) -> History:
        if folders.fingerprint(self.source, None) != self.fingerprint:
            raise GraphlabError(f"'{self.source.name}' has changed since the export")
        return load(self.source)

    def is_source(self, path: Path) -> bool:
        return os.path.realpath(path) == os.path.realpath(self.source)

    def _delete_log(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder.path, ignore_errors=True)

    def _warn_once(self, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            reason = (
                f"Your edits will not survive a restart, because their autosave in '{self.home.parent}' "
                f"cannot be written: {str(getattr(error, 'strerror', None) or error).rstrip('.')}."
            )
            advice = Suggestion.of("save", "Use save(), or set GRAPHLAB_CACHE_DIR to another folder.")
            warn(GraphlabWarning(reason, suggestions=[advice]))

    def as_edits_to_source(self, history: History) -> State:
        def translate(edit: Edit | None) -> Edit | None:
            return self.exported.translate(edit, history) if self.exported else edit

        return translate(history.last), {
            name: translate(edit) for name, edit in history.checkpoints_to_autosave().items()
        }

    def _append(self, history: History, state: State) -> None:
        lines: list[Any] = []
        # Another session may have restored or discarded this one's log.
        if self.folder is None or not (self.folder.path / folders.LOG).exists():
            self._new_log()
            self.folder = folders.new_folder(self.home)
            head = {"version": VERSION, "source": str(self.source), "fingerprint": self.fingerprint}
            head |= {"structure": self.structure, "shapes": self.shapes}
            lines.append(head | {"edits_in_source": len(self.in_source)})
        last, checkpoints = self.as_edits_to_source(history)
        lines.append(
            {
                "add": [
                    self._encode(edit, self.folder.path)
                    for edit in edits_to([last, *checkpoints.values()], self.numbers)
                ],
                "current": last and self.numbers[last],
                "checkpoints": {name: edit and self.numbers[edit] for name, edit in checkpoints.items()},
                "unsaved": state != self._saved,
            }
        )
        with (self.folder.path / folders.LOG).open("a", encoding="utf-8") as log:
            log.write("".join(json.dumps(line) + "\n" for line in lines))
        # The file system's own clock is too coarse to tell which of two sessions wrote last.
        os.utime(self.folder.path, ns=(time.time_ns(),) * 2)
        self._logged = state
        for file in [file for file, edit in self._weight_files.items() if edit() is None]:
            del self._weight_files[file]
            file.unlink(missing_ok=True)

    def _encode(self, edit: Edit, folder: Path) -> dict[str, Any]:
        file = folders.weights_file(folder, self._count)
        with ExitStack() as stack:
            opened = cache(lambda: stack.enter_context(file.open("wb")))
            weights = WeightsWriter(lambda data: opened().write(data), folder, self.extensions)
            data = encode_edit(edit, self.numbers, weights)
        if weights.size:
            self._weight_files[file] = weakref.ref(edit)
        effect = [{key: value for key, value in step.items() if key != "identity"} for step in data["steps"]]
        content = [edit._parent and self.keys[edit._parent], effect, data["nodes"], weights.checksum]
        self.keys[edit] = key = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]
        self.numbers[edit], self._count = self._count, self._count + 1
        return data | {
            "python": str(edit),
            "key": key,
            "weights_crc32": weights.checksum if weights.size else None,
        }
