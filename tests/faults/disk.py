"""Stands between the product and the disk, so that a test is told of each step of a write and can fail it."""

import builtins
import contextlib
import errno
import io
import os
import shutil
import sqlite3
import stat
import tarfile
from pathlib import Path

import pytest

_NEED_SPACE = ("mkdir", "link", "symlink")
_NEED_NONE = ("replace", "rename", "chmod", "unlink", "rmdir")


class Disk:
    """`before_step` is given each step's name and whether it needs space. It may raise, to fail the step."""

    def __init__(self):
        self.before_step = None

    def step(self, name, *, needs_space=True):
        if watcher := self.before_step:
            # The watcher's own use of the disk is no step.
            self.before_step = None
            try:
                watcher(name, needs_space)
            finally:
                self.before_step = watcher

    @contextlib.contextmanager
    def watched(self, watcher):
        self.before_step = watcher
        try:
            yield
        finally:
            self.before_step = None


def no_space():
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@contextlib.contextmanager
def interposed():
    disk, real_open, real_connect = Disk(), io.open, sqlite3.connect

    def stepping(name, real):
        def call(path, *arguments, **options):
            if name != "mkdir" or not os.path.isdir(path):
                disk.step(f"{name} {os.path.basename(path)}", needs_space=name in _NEED_SPACE)
            return real(path, *arguments, **options)

        return call

    class File(io.FileIO):
        def write(self, content):
            disk.step(f"write {os.path.basename(str(self.name))}")
            return super().write(content)

    def opening(path, mode="r", buffering=-1, encoding=None, errors=None, newline=None, closefd=True, opener=None):
        if isinstance(path, int) or not set(mode) & set("wxa"):
            return real_open(path, mode, buffering, encoding, errors, newline, closefd, opener)
        disk.step(f"create {os.path.basename(path)}")
        file = io.BufferedWriter(File(path, mode.replace("b", ""), opener=opener))
        return file if "b" in mode else io.TextIOWrapper(file, encoding, errors, newline)

    class Database(sqlite3.Connection):
        def executescript(self, script):
            return super().executescript(script.replace("synchronous = NORMAL", "synchronous = OFF"))

        def __exit__(self, kind, error, trace):
            try:
                if kind is None:
                    disk.step("commit")
            except OSError:
                self.rollback()
                raise sqlite3.OperationalError("database or disk is full") from None
            return super().__exit__(kind, error, trace)

    def connect(path, **options):
        database = real_connect(path, factory=Database, **options)
        database.execute("PRAGMA synchronous = OFF")
        return database

    with pytest.MonkeyPatch.context() as patch:
        for name in _NEED_SPACE + _NEED_NONE:
            patch.setattr(os, name, stepping(name, getattr(os, name)))
        for module, name in ((builtins, "open"), (io, "open"), (tarfile, "bltn_open")):
            patch.setattr(module, name, opening)
        # The end of a process loses nothing that is unsynced, and syncing would be most of the time taken.
        patch.setattr(os, "fsync", lambda descriptor: None)
        patch.setattr(sqlite3, "connect", connect)
        yield disk


def image_of(root):
    """Everything under `root` as it is at this instant: a link's target, a file's mode and bytes, None for a folder."""
    image = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = os.path.join(folder, name)
            mode = os.lstat(path).st_mode
            content = (stat.S_IMODE(mode), Path(path).read_bytes()) if stat.S_ISREG(mode) else None
            image[path[len(str(root)) + 1 :]] = os.readlink(path) if stat.S_ISLNK(mode) else content
    return image


def restore(root, image):
    now = image_of(root)
    for name in sorted(now, reverse=True):
        if name not in image or image[name] != now[name]:
            shutil.rmtree(root / name) if now[name] is None else os.unlink(root / name)
    for name, content in sorted(image.items()):
        if name in now and now[name] == content:
            continue
        if content is None:
            (root / name).mkdir()
        elif isinstance(content, str):
            (root / name).symlink_to(content)
        else:
            (root / name).write_bytes(content[1])
            (root / name).chmod(content[0])
