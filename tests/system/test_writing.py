import os
import stat

import pytest

from dsh_loadout.system import sibling_locks
from dsh_loadout.system.spare_files import keep_spare, spare_of
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Fault, Refusal


def test_a_symlink_stays_and_its_target_changes_and_keeps_its_mode(tmp_path):
    target, link = tmp_path / "dotfiles.json", tmp_path / "link.json"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_new_file_is_private(tmp_path):
    write_atomically(tmp_path / "new", b"")
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o600


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="No space left"):
        write_atomically(tmp_path / "file", b"new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_the_harnesss_lock_is_respected_while_its_holder_lives(tmp_path, monkeypatch):
    monkeypatch.setattr(sibling_locks, "SIBLING_WAIT_SECONDS", 0)
    (tmp_path / "file.lock").write_text(f"{os.getppid()}\n")
    with pytest.raises(Refusal) as caught, sibling_locks.sibling_lock(tmp_path / "file"):
        pass
    assert caught.value.problem.code == Fault.FILE_LOCKED
    assert os.listdir(tmp_path) == ["file.lock"]


def test_a_dead_holders_lock_is_taken_over_and_none_is_left(tmp_path):
    (tmp_path / "file.lock").write_text(f"{2**31 - 1}\n")
    with sibling_locks.sibling_lock(tmp_path / "file"):
        assert (tmp_path / "file.lock").read_text() == f"{os.getpid()}\n"
    assert os.listdir(tmp_path) == []


def test_keeping_a_spare_is_no_change_that_a_watcher_of_the_file_could_see(tmp_path):
    path = tmp_path / "watched.yml"
    path.write_text("[]")
    before = path.stat()
    keep_spare(path)
    assert path.stat().st_nlink == 1
    assert path.stat().st_ctime_ns == before.st_ctime_ns
    assert spare_of(path).read_text() == "[]"
