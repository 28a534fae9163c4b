"""Each kind of write, cut short at each of its steps."""

import errno
import itertools
import json
import os

import pytest

from dsh_loadout.system import sibling_locks
from dsh_loadout.wire.problems import Fault, Refusal
from tests.faults import machine as m
from tests.faults.disk import image_of, interposed, no_space, restore

pytestmark = pytest.mark.anyio


async def share_a_lock(daemon):
    for step in (m.add_source, m.install, m.lock, m.remove_source):
        await step(daemon)
    path = daemon.home.dsh.parent / "project/.dsh-loadout.lock"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"mcpServers": {"shared": m.SERVER}}))


# What comes before, and last the change itself.
WRITES = {
    "the state": [m.switch],
    "a JSON file": [m.add_server],
    "a document with attachments": [m.copy_skill],
    "a renamed document": [m.rename_command],
    "a scope": [m.switch_here],
    "the patch file": [m.link],
    "the patch file and a JSON file": [lambda daemon: m.patch_harness(daemon, "manage")],
    "an install": [m.add_source, m.install_with_secret],
    "a suite's options": [m.add_source, m.install_with_secret, m.configure],
    "an import with secrets": [m.import_secrets],
    "a sync": [share_a_lock, m.sync],
    "an undo of an import": [m.import_secrets, m.undo],
    "an undo of a document": [m.copy_skill, m.undo],
}


class Trial:
    """`old` and `new` are what counts before and after the change, when nothing goes wrong."""

    def __init__(self, root, disk, steps):
        self.root, self.disk, (*self._before, self.change) = root, disk, steps
        self.kills = []

    async def rehearse(self):
        async with m.started(self.root) as daemon:
            for step in (lambda daemon: m.switch(daemon, "other"), *self._before):
                await step(daemon)
        self.start, self.old = image_of(self.root), m.what_counts(self.root)
        async with m.started(self.root) as daemon:
            with self.disk.watched(self._note):
                self.id = (await self.change(daemon)).operation.id
            self.phase = daemon.activity.rows()[self.id].phase
        self.new = m.what_counts(self.root)
        assert self.new != self.old

    def _note(self, step, needs_space):
        # A killed process leaves exactly what is on the disk at that instant.
        image = image_of(self.root)
        if not self.kills or image != self.kills[-1][1]:
            self.kills.append((step, image))

    def is_recorded(self, daemon):
        row = daemon.activity.rows().get(self.id)
        return row is not None and row.phase == self.phase


@pytest.fixture(params=WRITES)
async def trial(request, tmp_path, monkeypatch):
    monkeypatch.setattr(sibling_locks, "SIBLING_WAIT_SECONDS", 0)
    with interposed() as disk:
        made = Trial(m.furnish(tmp_path.resolve() / "machine"), disk, WRITES[request.param])
        await made.rehearse()
        yield made


async def test_a_kill_at_any_step_leaves_the_old_or_the_new_and_blocks_nothing(trial):
    outcomes = set()
    for step, image in trial.kills:
        restore(trial.root, image)
        async with m.started(trial.root) as daemon:
            is_done = trial.is_recorded(daemon)
            outcomes.add(is_done)
            assert m.what_counts(trial.root) == (trial.new if is_done else trial.old), step
            if not is_done:
                await trial.change(daemon)
                assert m.what_counts(trial.root) == trial.new, step
            recorded = daemon.activity.rows().keys()
            assert (await m.switch(daemon, "other", True)).operation.id not in recorded, step
    assert outcomes == {False, True}


async def test_a_disk_that_fills_at_any_step_leaves_the_old_or_the_new_and_says_which(trial, caplog):
    refusals = 0
    for first in itertools.count():
        restore(trial.root, trial.start)
        steps = []

        def fill(step, needs_space, first=first, steps=steps):
            # A rename takes no space as a rule, but may be the step that finds the folder full.
            if needs_space or step.startswith("re"):
                steps.append(step)
            if steps[first:] and (needs_space or (step.startswith("re") and len(steps) == first + 1)):
                raise no_space()

        async with m.started(trial.root) as daemon:
            try:
                with trial.disk.watched(fill):
                    await trial.change(daemon)
            except Refusal as refusal:
                refusals += 1
                problem = refusal.problem
                assert (problem.code, m.what_counts(trial.root)) == (Fault.UNWRITABLE, trial.old), steps[first]
                await trial.change(daemon)
            if not steps[first:]:
                break
            await m.switch(daemon, "other", True)
            await m.switch(daemon, "other", False)
            recorded = daemon.activity.rows()
        async with m.started(trial.root) as daemon:
            assert (m.what_counts(trial.root), daemon.activity.rows()) == (trial.new, recorded), steps[first]
    assert (refusals > 0, [record.message for record in caplog.records if record.exc_info]) == (True, [])


async def test_a_change_that_cannot_be_taken_back_at_once_is_taken_back_before_the_next(tmp_path):
    def break_after_the_first_file(step, needs_space):
        if "new" in (root / "agents/mcp.json").read_text():
            raise OSError(errno.EIO, os.strerror(errno.EIO))

    root = m.furnish(tmp_path.resolve() / "machine")
    with interposed() as disk:
        async with m.started(root) as daemon:
            await m.switch(daemon)
            old = m.what_counts(root)
            with disk.watched(break_after_the_first_file):
                for change in (m.add_server, m.link):
                    with pytest.raises(Refusal):
                        await change(daemon)
            await m.link(daemon)
            await m.undo(daemon)
            assert (m.what_counts(root), "mcp:@user/new" in daemon.inventory.entries) == (old, False)


async def test_a_file_system_without_hard_links_takes_changes_and_takes_them_back(tmp_path):
    def refuse(step, needs_space):
        if step.startswith(failing):
            raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    root = m.furnish(tmp_path.resolve() / "machine")
    with interposed() as disk:
        async with m.started(root) as daemon:
            await m.switch(daemon)
            old, failing = m.what_counts(root), ("link", "create .state.json")
            with disk.watched(refuse):
                with pytest.raises(Refusal):
                    await m.add_server(daemon)
                assert m.what_counts(root) == old
                failing = ("link",)
                await m.add_server(daemon)
            assert "mcp:@user/new" in daemon.inventory.entries
