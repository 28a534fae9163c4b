"""A watch is bounded, and still hears of every file that was read."""

import contextlib
import queue

import pytest

from dsh_loadout.system import notifiers, watching
from dsh_loadout.system.stamps import paths_read, read_with_stamps
from dsh_loadout.system.watching import Watch, WatchedPaths
from tests.rig.files import write
from tests.rig.waiting import PATIENCE_SECONDS


@pytest.fixture(params=[notifiers.new_notifier, notifiers.TreeNotifier], ids=["this system's", "whole trees"])
def any_notifier(request, monkeypatch):
    monkeypatch.setattr(watching, "new_notifier", request.param)


def places(tree, *read):
    return WatchedPaths(frozenset({str(tree)}), read=frozenset(map(str, read)))


def heard(watched, *files):
    """Edits files in turn, and returns all that is reported until the last of them is."""
    reports, paths = queue.Queue(), set()
    with contextlib.closing(Watch(watched, reports.put)):
        for file in files:
            file.write_text("new")
        while str(files[-1]) not in paths:
            paths.update(reports.get(timeout=PATIENCE_SECONDS))
    return paths


def test_a_tree_is_not_watched_through_its_links_or_in_its_packages(tmp_path, any_notifier):
    write(tmp_path, {"far/file": "", "tree/one/file": "", "tree/node_modules/file": ""})
    tree = tmp_path / "tree"
    (tree / "link").symlink_to(tmp_path / "far")
    paths = heard(places(tree), tree / "link/file", tree / "node_modules/file", tree / "one/file")
    assert paths == {str(tree / "one/file")}


@pytest.mark.parametrize("name", ["tree/a/b/c/file", "tree/node_modules/x/file", "far/file"])
def test_a_file_that_was_read_is_watched_wherever_it_is(tmp_path, monkeypatch, any_notifier, name):
    monkeypatch.setattr(watching, "TREE_FOLDERS", 2)
    file = write(tmp_path, {name: "", "tree/top": ""}) / name
    assert heard(places(tmp_path / "tree", file), file) == {str(file)}


def test_a_watch_does_not_cover_a_file_that_is_read_beyond_its_reach(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "TREE_FOLDERS", 2)
    write(tmp_path, {"a/near": "", "a/b/deep": ""})
    with contextlib.closing(Watch(places(tmp_path), print)) as watch:
        assert watch.covers(places(tmp_path, tmp_path / "a/near"))
        assert not watch.covers(places(tmp_path, tmp_path / "a/b/deep"))


@pytest.mark.parametrize("is_read", [False, True])
def test_a_folder_past_the_limit_is_a_failure_only_if_it_was_read(tmp_path, monkeypatch, is_read):
    monkeypatch.setattr(watching, "MOST_FOLDERS", 3)
    write(tmp_path, {f"{number}/file": "" for number in range(5)})
    with contextlib.closing(Watch(places(tmp_path, *(tmp_path.iterdir() if is_read else ())), print)) as watch:
        assert bool(watch.failure) is is_read


def test_a_file_that_changes_while_it_is_being_read_is_outdated(tmp_path):
    def read():
        paths_read().add(str(tmp_path / "file"))
        write(tmp_path, {"file": "changed"})

    assert read_with_stamps(read)[1].are_outdated()
