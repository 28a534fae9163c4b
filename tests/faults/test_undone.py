"""Undo, over every kind of write."""

import asyncio
import contextlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dsh_loadout.operations import documents, hooks, presets, workspaces
from dsh_loadout.operations.settings import set_settings
from dsh_loadout.wire import requests
from dsh_loadout.wire import workspaces as wire
from dsh_loadout.wire.documents import SaveDocument
from dsh_loadout.wire.hooks import SaveHook
from dsh_loadout.wire.problems import Fault, Refusal
from tests.faults import machine as m
from tests.faults.disk import interposed
from tests.rig.files import skill, write


def edit_skill(daemon, name):
    return documents.save_document(
        daemon.writer, SaveDocument(kind="skills", name=name, text=skill(name), id="skills:@user/mine")
    )


def add_hook(daemon, event):
    return hooks.save_hook(daemon.writer, SaveHook(event=event, matcher="", command="true"))


def add_preset(daemon):
    return presets.create_preset(daemon.writer, daemon.loadouts, wire.CreatePreset("Mine"))


def set_rule(daemon):
    return workspaces.set_rule(daemon.writer, wire.SetRule(m.folder(daemon, "project"), "ptc"))


def set_hours(daemon, hours):
    return set_settings(daemon.writer, requests.SetSettings(refresh_hours=hours))


CHOICES = {
    m.switch: [("mine", False), ("mine", True), ("deploy", False), ("old", False, "mcp")],
    m.switch_here: [("mine", False), ("mine", True), ("other", False)],
    m.remove_server: [("old",), ("new",)],
    m.rename_command: [("plan", "think"), ("think", "plan")],
    m.delete: [("commands:@user/plan",), ("skills:@user/mine",), ("skills:@user/copy",)],
    m.link: [(True,), (False,)],
    m.patch_harness: [("disable",), ("enable",), ("manage",)],
    edit_skill: [("renamed",)],
    add_hook: [("Stop",), ("SessionStart",)],
    set_hours: [(1,), (None,)],
}
PLAIN = [m.add_server, m.copy_skill, m.add_source, m.remove_source, m.install_with_secret, m.uninstall]
PLAIN += [m.import_secrets, m.lock, m.sync, add_preset, set_rule]
STEPS = [(step, *given) for step, choices in CHOICES.items() for given in choices] + [(step,) for step in PLAIN]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(STEPS), min_size=6, max_size=16))
@example([(m.delete, "commands:@user/plan"), (m.install_with_secret,), (m.lock,), (m.remove_source,), (m.sync,)])
def test_any_changes_undone_after_a_restart_restore_every_files_bytes_mode_and_link(sequence):
    async def run(root):
        def snapshot():
            return m.what_counts(root), (root / "dsh/loadout/state.json").read_bytes()

        earlier = []
        async with m.started(root) as daemon:
            await m.add_source(daemon)
            for step, *arguments in sequence:
                before, outcome = snapshot(), None
                with contextlib.suppress(Refusal):
                    outcome = await step(daemon, *arguments)
                if outcome and outcome.operation:
                    earlier.append(before)
                else:
                    assert snapshot() == before
        async with m.started(root) as daemon:
            for before in reversed(earlier):
                await m.undo(daemon)
                assert snapshot() == before

    with tempfile.TemporaryDirectory() as folder, interposed():
        asyncio.run(run(m.furnish(Path(folder).resolve())))


@pytest.mark.anyio
async def test_a_refused_change_removes_no_file_that_was_already_as_it_would_have_written_it(tmp_path):
    root = m.furnish(tmp_path.resolve())
    async with m.started(root) as daemon:
        await m.add_source(daemon)
        await m.copy_skill(daemon)
        await m.delete(daemon, "skills:@user/copy")
        assert (await m.copy_skill(daemon)).operation
        await m.delete(daemon, "skills:@user/copy")
        before = m.what_counts(write(root, {"agents/skills/copy/Gemfile": "Edited"}))
        with pytest.raises(Refusal) as caught:
            await m.copy_skill(daemon)
        assert caught.value.problem.code == Fault.FILE_CHANGED
        assert m.what_counts(root) == before
