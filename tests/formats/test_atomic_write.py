"""Whatever stops an export, the .xml and .bin are both the earlier files or both the new ones."""

import errno
import itertools
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import openvino as ov
import pytest

import graphlab as gl
from graphlab.errors import ExportError
from graphlab.formats import atomic_write
from graphlab.formats.atomic_write import recover, staged
from graphlab.formats.ir.export import export_ir
from graphlab.formats.load.paths import locate
from tests.formats.facts import FRUIT, pair, plain_read

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="stops forked processes"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]

OLD, NEW = (b"old xml", b"old bin"), (b"new xml", b"new bin")
DISK_CALLS = ("replace", "rename", "link", "symlink", "unlink", "mkdir", "rmdir", "chmod")


def write(xml, contents):
    with staged(xml) as temporary:
        temporary.write_bytes(contents[0])
        temporary.with_suffix(".bin").write_bytes(contents[1])


def in_child(action):
    """The exit status of a process that does `action`: 0 if it returns."""
    if not (pid := os.fork()):
        status = 1
        try:
            action()
            status = 0
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def stop_at(patch, step, stop):
    """Call `stop` at the `step`th moment just before or after a change to the disk."""
    moments = itertools.count()

    def watched(call):
        def wrapper(*args, **kwargs):
            if next(moments) == step:
                stop()
            call(*args, **kwargs)
            if next(moments) == step:
                stop()

        return wrapper

    for name in DISK_CALLS:
        patch.setattr(os, name, watched(getattr(os, name)))
    return moments


def tidy(xml):
    files = sorted(xml.parent.iterdir())
    return files == [xml.with_suffix(".bin"), xml] and not any(file.is_symlink() for file in files)


@pytest.fixture(params=["links", "no links"])
def links(request, monkeypatch):
    def unsupported(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(atomic_write, "_GRACE_SECONDS", -1)
    if request.param == "no links":
        monkeypatch.setattr(os, "symlink", unsupported)
    return request.param == "links"


def test_a_kill_at_any_moment_leaves_one_complete_pair(tmp_path, monkeypatch, links):
    seen = set()
    for step in itertools.count():
        write(xml := tmp_path / str(step) / "model.xml", OLD)

        def killed(step=step, xml=xml):
            stop_at(monkeypatch, step, lambda: os.kill(os.getpid(), signal.SIGKILL))
            write(xml, NEW)

        status = in_child(killed)
        if links or xml.exists():
            assert pair(xml) in (OLD, NEW)
        assert pair(locate(xml)) in (OLD, NEW)
        seen.add(kept := pair(xml))
        recover(xml.parent)
        assert pair(xml) == kept and tidy(xml), step
        if status == 0:
            break
    assert seen == {OLD, NEW} and step > 10


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_an_interrupt_or_error_at_any_moment_leaves_one_complete_pair(tmp_path, links, error):
    def stop():
        raise error

    for step in itertools.count():
        write(xml := tmp_path / str(step) / "model.xml", OLD)
        finished = False
        with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt, ExportError):
            moments = stop_at(patch, step, stop)
            write(xml, NEW)
            finished = True
        assert pair(xml) in ([NEW] if finished else [OLD, NEW]), step
        recover(xml.parent)
        assert tidy(xml), step
        if next(moments) <= step:
            break
    assert step > 10


def test_an_interrupt_while_openvino_writes_leaves_the_earlier_files(fruit, monkeypatch):
    def half(_, xml, weights):
        Path(weights).write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(ov, "serialize", half)
    with pytest.raises(KeyboardInterrupt):
        export_ir(plain_read(FRUIT), fruit)
    assert pair(fruit) == pair(FRUIT) and tidy(fruit)


@pytest.mark.parametrize("room", [0, 10_000, 30_000, 40_000])
def test_a_full_disk_leaves_the_earlier_files(fruit, room):
    import resource

    model = plain_read(FRUIT)

    def export():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        with pytest.raises(ExportError, match=r"Cannot write .*fruit\.xml.*disk"):
            export_ir(model, fruit)

    assert in_child(export) == 0
    assert pair(fruit) == pair(FRUIT) and tidy(fruit)


def test_a_read_only_folder_is_named(fruit, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    # Permissions would not stop root, who runs most containers.
    monkeypatch.setattr(os, "mkdir", read_only)
    with pytest.raises(ExportError, match="the folder is read-only"):
        export_ir(plain_read(FRUIT), fruit)
    assert pair(fruit) == pair(FRUIT)


def test_a_folder_at_a_target_path_is_rejected_before_any_file_is_replaced(tmp_path):
    (xml := tmp_path / "model.xml").write_bytes(b"old")
    (tmp_path / "model.bin").mkdir()
    with pytest.raises(ExportError, match=r"model\.bin': it is a folder"):
        write(xml, NEW)
    with pytest.raises(ExportError, match="is a file, not a folder"):
        write(xml / "inner.xml", NEW)
    assert xml.read_bytes() == b"old"


def test_permissions_stay_and_a_links_target_is_not_written_through(tmp_path):
    write(blob := tmp_path / "blobs" / "model.xml", OLD)
    blob.chmod(0o640)
    (xml := tmp_path / "model.xml").symlink_to(blob)
    xml.with_suffix(".bin").symlink_to(blob.with_suffix(".bin"))
    write(xml, NEW)
    assert (pair(xml), pair(blob), xml.stat().st_mode & 0o777) == (NEW, OLD, 0o640)


def test_a_second_writer_does_not_disturb_a_running_one(tmp_path):
    with staged(tmp_path / "first.txt") as temporary:
        temporary.write_text("first")
        write(tmp_path / "model.xml", NEW)
    assert (tmp_path / "first.txt").read_text() == "first"


def test_recovery_follows_no_link_out_of_a_leftover_folder(tmp_path):
    (private := tmp_path / "private").mkdir()
    (private / "notes").write_text("mine")
    leftover = tmp_path / "download" / ".graphlab-writing-0"
    for part in ("new", "aside-main"):
        (leftover / part).mkdir(parents=True)
        (leftover / part / "model.xml").touch()
    (leftover / "aside").symlink_to(private)
    recover(leftover.parent)
    assert (private / "notes").exists()


@pytest.mark.filterwarnings("ignore::graphlab.GraphlabWarning")
def test_the_old_files_leave_the_page_cache_before_they_are_replaced(tmp_path, monkeypatch):
    xml = tmp_path / "m.xml"
    write(xml, OLD)
    advise, seen = os.posix_fadvise, []

    def watched(descriptor, *advice):
        advise(descriptor, *advice)
        seen.append(os.read(descriptor, 100))

    monkeypatch.setattr(os, "posix_fadvise", watched)
    gl.example().export(xml)
    assert tuple(seen) == OLD
