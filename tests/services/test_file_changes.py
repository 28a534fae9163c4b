"""Two surveys of a project give what changed between them."""

import os
import shutil

import pytest

from dsh_loadout.services.lsp import file_changes
from dsh_loadout.services.lsp.file_changes import survey
from tests.rig.files import write


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "project", {"top": "", "one/two/deep": ""})


def changes_since(before, root):
    found = survey(str(root), before.folders).changes
    return {os.path.relpath(path, root): change.name for path, change in found.items()}


def test_the_first_survey_finds_no_change(root):
    assert survey(str(root), {}).changes == {}


def test_a_file_and_a_folder_can_take_each_others_place(root):
    before = survey(str(root), {})
    (root / "top").unlink()
    shutil.rmtree(root / "one")
    write(root, {"top/inner": "", "one": ""})
    expected = {"top": "DELETED", "top/inner": "CREATED", "one/two/deep": "DELETED", "one": "CREATED"}
    assert changes_since(before, root) == expected


def test_hidden_folders_caches_and_links_are_not_entered(root):
    before = survey(str(root), {})
    write(root, {".git/index": "", "__pycache__/a.pyc": "", "target/CACHEDIR.TAG": "", "node_modules/a/b.js": ""})
    (root / "loop").symlink_to(root)
    assert changes_since(before, root) == {"node_modules": "CREATED", "loop": "CREATED"}


def test_a_survey_that_is_cut_short_takes_nothing_for_deleted_and_loses_no_change(root, monkeypatch):
    before = survey(str(root), {})
    write(root, {"one/two/deep": "edited"})
    with monkeypatch.context() as limited:
        limited.setattr(file_changes, "MOST_ENTRIES", 2)
        short = survey(str(root), before.folders)
    assert short.changes == {}
    assert changes_since(short, root) == {"one/two/deep": "CHANGED"}


def test_what_an_earlier_survey_did_not_reach_is_not_taken_for_new(root, monkeypatch):
    with monkeypatch.context() as limited:
        limited.setattr(file_changes, "MOST_ENTRIES", 2)
        short = survey(str(root), {})
    assert changes_since(short, root) == {}
