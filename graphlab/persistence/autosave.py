"""The edits of each session, kept in the cache folder as they happen, so that they outlive the kernel.

Each session has a folder of its own, so sessions never write to one file. Its log starts with a
fingerprint of the source. Each further line says how many edits to keep and which to add, so a line
that a kill cut short costs only the last change.
"""

import hashlib
import json
import os
import secrets
import shutil
import time
import weakref
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from graphlab.edits.calls import Call
from graphlab.edits.edit import Edit
from graphlab.errors import ExportError, GraphlabError, GraphlabWarning, Suggestion, warn
from graphlab.formats.load.error_messages import FormatError
from graphlab.formats.load.paths import user_path, weights_of
from graphlab.persistence.serialize import Decoder, Encoder, Recorded, expect, parse, recorded

VERSION = 1
KEPT_DAYS = 30
KEPT_PER_FILE = 40
KEPT_PER_PROCESS = 4
"""Of one file's journals, so that a loop which loads it again and again pushes out only its own."""

UNDO: Recorded = ("undo", ())
"""Among the pending edits: take back the last of those that the session file itself holds."""

_LOG = "log.jsonl"
_READ_WHOLE = 32 << 20
_PROCESS = secrets.token_hex(4)


class _Log(NamedTuple):
    folder: Path
    edits: list[Any]
    """Still encoded."""
    fingerprint: Any
    reserved: Any
    """After an export over the source: the names that new nodes avoided."""


class Autosave:
    """One session's journal, and the offer of what another session left for the same file content.

    Nothing is written before the first edit. No method raises because of the disk: at worst it warns once.
    """

    def __init__(
        self,
        source_path: Path,
        weights: str | os.PathLike[str] | None = None,
        extensions: Any = (),
        in_source: Iterable[Edit] = (),
    ) -> None:
        """`in_source` are the edits in force that a session file came with."""
        self._source = Path(source_path)
        self._weights = user_path(weights) if weights else weights_of(self._source)
        self._extensions = extensions
        cache = os.environ.get("GRAPHLAB_CACHE_DIR") or platformdirs.user_cache_dir(
            "graphlab", appauthor=False
        )
        key = hashlib.sha256(os.fsencode(os.path.realpath(self._source))).hexdigest()[:24]
        self._home = Path(cache, "journals", key).absolute()
        self._fingerprint = self._identify()
        self._offer = next(filter(None, map(self._read, _newest_first(self._home))), None)
        self._pending: list[Recorded] | None = None
        self._reserved: list[str] | None = None
        self._in_source = recorded(in_source)
        self._prelude: list[Recorded] = []
        self._logged: list[Recorded] = []
        self._encoder: Encoder | None = None
        self._encoded: dict[weakref.ref[Call], tuple[Any, list[Path]]] = {}
        self._warned = False
        self.recording = True
        """A batch job turns this off: it would displace the offer of edits that a person has lost."""

    def write(self, edits: Iterable[Edit | Recorded]) -> None:
        """Note that these are the edits in force. Only what changed since the last call is written."""
        if not self.recording:
            return
        in_force = recorded(edits)
        kept = _shared(in_force, self._in_source)
        unsaved = [UNDO] * (len(self._in_source) - kept) + in_force[kept:]
        if kept < len(self._in_source) and self._source.suffix.lower() != ".graphlab":
            unsaved = []  # An IR has no history, so no edits lead from it to a state before its export.
        if unsaved:
            unsaved = self._prelude + unsaved
        if _shared(unsaved, self._logged) == len(unsaved) == len(self._logged):
            return
        try:
            self._append(unsaved)
        except (OSError, ExportError) as error:
            self._abandon()
            if not self._warned:
                self._warned = True
                reason = (
                    f"Your edits will not survive a restart, because their autosave in '{self._home.parent}' "
                    f"cannot be written: {getattr(error, 'strerror', None) or error}."
                )
                advice = Suggestion.of("save", "Use save(), or set GRAPHLAB_CACHE_DIR to another folder.")
                warn(GraphlabWarning(reason, suggestions=[advice]))
        except BaseException:
            self._abandon()
            raise

    def pending(self, renumber: Callable[[list[Recorded], list[str]], list[Recorded]]) -> list[Recorded]:
        """The unsaved edits that the latest other session had made to this content when this one began.

        If that session had been loaded from other content, `renumber` gets them, with its reserved names.
        """
        if self._offer and self._pending is None:
            try:
                edits = Decoder(self._offer.folder, self._extensions).edits(self._offer.edits)
                if (names := self._offer.reserved) is not None:
                    edits = renumber(edits, expect(names, list, "its list of names"))
                self._pending = edits
            except (FormatError, OSError, GraphlabError, TypeError, ValueError) as error:
                self._offer, reason = None, str(error).rstrip(".")
                warn(f"The journal of earlier edits to '{self._source.name}' cannot be used: {reason}.")
        return self._pending if self._offer and self._pending else []

    def warn_if_outdated(self) -> None:
        """Say so if the only unsaved edits are to content that the file no longer has."""
        if not self._offer and (
            latest := next(filter(None, map(_read_log, _newest_first(self._home))), None)
        ):
            warn(
                f"Nothing was restored: '{self._source.name}' or its weights have changed since the last "
                f"unsaved edits to it. Their journal is in '{latest.folder}', and applies again if you put "
                "the earlier files back."
            )

    def discard(self) -> None:
        """Withdraw the offer for good, once it has been taken up or turned down."""
        if self._offer is None:
            return
        (offered, edits, *_), self._offer = self._offer, None
        own = self._encoder.folder if self._encoder else None
        folders = _newest_first(self._home)
        for folder in folders[folders.index(offered) :] if offered in folders else []:
            # Each run of one notebook leaves the same edits, and nobody wants to turn them down one by one.
            if folder != own and (found := self._read(folder)) and found.edits == edits[: len(found.edits)]:
                shutil.rmtree(folder, ignore_errors=True)

    def stored(
        self,
        path: str | os.PathLike[str],
        edits: Iterable[Edit | Recorded],
        missing: Iterable[Call] = (),
        reserved: Collection[str] | None = None,
    ) -> None:
        """Note that the session, with these edits in force, was saved or exported to `path`.

        Edits in a session file are no longer unsaved. Edits written over the source are part of it now,
        so the journal goes on from there. Any other export leaves the journal as it is. `missing` are
        the calls that bring back what the file does not hold, since later edits may rely on that.
        `reserved` are the names that the session's new nodes avoid, if the file does not hold those.
        """
        over_source = os.path.realpath(path) == os.path.realpath(self._source)
        if not over_source and Path(path).suffix.lower() != ".graphlab":
            return
        if self._encoder:
            shutil.rmtree(self._encoder.folder, ignore_errors=True)
        self._abandon()
        # Only these two formats keep the node names that later edits refer to.
        if over_source and self._source.suffix.lower() in (".xml", ".graphlab"):
            self._weights = weights_of(self._source)
            self._fingerprint, self._in_source, self._offer = self._identify(), recorded(edits), None
            self._prelude = [("transaction", calls)] if (calls := tuple(missing)) else []
            self._reserved = None if reserved is None else sorted(reserved)

    def _abandon(self) -> None:
        """Leave the log as it is, and begin another with the next change."""
        self._encoder, self._logged, self._encoded = None, [], {}

    def _append(self, edits: list[Recorded]) -> None:
        lines: list[Any] = []
        # Another session may have cleaned this one's journal away.
        if self._encoder is None or not (self._encoder.folder / _LOG).exists():
            self._abandon()
            self._encoder = Encoder(self._new_folder(), self._extensions)
            head = {"version": VERSION, "source": str(self._source), "fingerprint": self._fingerprint}
            lines.append(head | {"reserved": self._reserved})
        keep = _shared(edits, self._logged)
        added = [
            {"label": label, "calls": [self._encode(self._encoder, call) for call in calls]}
            for label, calls in edits[keep:]
        ]
        lines.append({"keep": keep, "add": added})
        with (self._encoder.folder / _LOG).open("a", encoding="utf-8") as log:
            log.write("".join(json.dumps(line) + "\n" for line in lines))
        # The file system's own clock is too coarse to tell which of two sessions wrote last.
        os.utime(self._encoder.folder, ns=(time.time_ns(),) * 2)
        self._logged = edits
        for gone in [call for call in self._encoded if call() is None]:
            for file in self._encoded.pop(gone)[1]:
                file.unlink(missing_ok=True)

    def _encode(self, encoder: Encoder, call: Call) -> Any:
        """Arrays and models are written once, however often their edit is undone and redone."""
        if weakref.ref(call) in self._encoded:
            return self._encoded[weakref.ref(call)][0]
        before = len(encoder.files)
        data = encoder.call(call)
        if files := encoder.files[before:]:
            self._encoded[weakref.ref(call)] = data, files
        return data

    def _new_folder(self) -> Path:
        self._home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _clean(self._home)
        folder = self._home / f"{_process()}-{secrets.token_hex(4)}"
        folder.mkdir(parents=True)
        return folder

    def _identify(self) -> list[str | None]:
        model = self._source / "saved_model.pb" if self._source.is_dir() else self._source
        return [_fingerprint(file) for file in (model, self._weights) if file]

    def _read(self, folder: Path) -> _Log | None:
        """None if that journal has no edits for this content."""
        found = _read_log(folder)
        return found if found and found.fingerprint == self._fingerprint else None


def _read_log(folder: Path) -> _Log | None:
    edits: list[Any] = []
    with suppress(OSError, FormatError, LookupError, TypeError), (folder / _LOG).open("rb") as log:
        head = parse(log.readline())
        if head["version"] == VERSION:
            for line in map(parse, log):
                edits[line["keep"] :] = line["add"]
    return _Log(folder, edits, head.get("fingerprint"), head.get("reserved")) if edits else None


def _process() -> str:
    return f"{_PROCESS}{os.getpid()}"


def _shared(first: Sequence[Recorded], second: Sequence[Recorded]) -> int:
    """How many edits the two lists start with in common. Calls compare by identity."""
    for count, (one, other) in enumerate(zip(first, second, strict=False)):
        if one[1] is not other[1] and tuple(one[1]) != tuple(other[1]):
            return count
    return min(len(first), len(second))


def _fingerprint(file: Path) -> str | None:
    """A checksum of the file; for a large one, of samples and the time of its last change."""
    try:
        status = file.stat()
        if status.st_size <= _READ_WHOLE:
            return f"{status.st_size}:{zlib.crc32(file.read_bytes())}"
        checksum = 0
        with file.open("rb") as stream:
            for offset in range(0, status.st_size, status.st_size // 64):
                stream.seek(offset)
                checksum = zlib.crc32(stream.read(1 << 14), checksum)
        return f"{status.st_size}:{checksum}:{status.st_mtime_ns}"
    except OSError:
        return None


def _changed_at(folder: Path) -> int:
    try:
        return folder.stat().st_mtime_ns
    except OSError:
        return 0


def _newest_first(home: Path) -> list[Path]:
    try:
        return sorted(home.iterdir(), key=_changed_at, reverse=True)
    except OSError:
        return []


def _clean(home: Path) -> None:
    """Remove all files' old journals, and make room for one more of this file."""
    oldest = time.time_ns() - KEPT_DAYS * 86_400 * 10**9
    for other in _newest_first(home.parent):
        for folder in _newest_first(other):
            if _changed_at(folder) < oldest:
                shutil.rmtree(folder, ignore_errors=True)
        if other != home:
            with suppress(OSError):
                other.rmdir()
    kept = Counter([_process()])
    for folder in _newest_first(home):
        process = folder.name.partition("-")[0]
        if kept[process] < KEPT_PER_PROCESS and kept.total() < KEPT_PER_FILE:
            kept[process] += 1
        else:
            shutil.rmtree(folder, ignore_errors=True)
