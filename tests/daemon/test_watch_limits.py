"""No folder can keep the daemon busy, and one that cannot be watched is reported and checked in another way."""

import asyncio
import contextlib
import errno
import json
import sys

import pytest

from dsh_loadout.daemon import watches
from dsh_loadout.daemon.wiring import Daemon
from dsh_loadout.system import notifiers, watching
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault
from tests.rig.files import skill, write
from tests.rig.waiting import PATIENCE_SECONDS


def link_packages(root, count=25):
    """Makes a pnpm workspace, in which each package links to three others."""
    for number in range(count):
        modules = write(root / f"packages/p{number}", {"node_modules/.keep": ""}) / "node_modules"
        for other in ((number + step) % count for step in (1, 2, 3)):
            (modules / f"p{other}").symlink_to(f"../../p{other}")
    return root


def hear(socket, words):
    """Waits until a page is sent some words. A request would make the daemon look at the files by itself."""
    while words not in json.dumps(json.loads(socket.recv(PATIENCE_SECONDS))):
        pass


def test_a_source_that_is_a_pnpm_workspace_is_followed_and_can_be_removed(world):
    source = link_packages(write(world.root / "kit", {"skills/one/SKILL.md": skill("one")}))
    world.install("kit", source=source)
    world.cli("stop")
    with world.socket() as socket:
        write(source, {"skills/one/SKILL.md": skill("one", "Edited.")})
        hear(socket, "Edited.")
    world.cli("source", "remove", "kit", "--yes")
    assert world.get("sources") == []


@pytest.mark.parametrize("owner", ["user", "project"])
def test_a_linked_skill_that_is_a_pnpm_workspace_is_followed(world, owner):
    far = link_packages(write(world.root / "far", {"SKILL.md": skill("one", "First.")}))
    agents = world.home.agents if owner == "user" else world.workspace / ".agents"
    (write(agents, {"skills/.keep": ""}) / "skills/one").symlink_to(far)
    world.cli("workspace", "add", world.workspace)
    with world.socket() as socket:
        for description in ("Second.", "Third."):
            write(far, {"SKILL.md": skill("one", description)})
            hear(socket, description)


@contextlib.asynccontextmanager
async def watching_daemon(root):
    home = Home(root / "dsh", root / "agents")
    home.create()
    daemon = Daemon(home)
    with daemon.watches.armed():
        async with daemon.opened():
            task = asyncio.create_task(daemon.watches.run())
            try:
                yield daemon
            finally:
                task.cancel()


async def until(check):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not check():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def edit_and_see(daemon, description):
    write(daemon.home.agents, {"skills/one/SKILL.md": skill("one", description)})
    await until(lambda: [each.description for each in daemon.inventory.library.user.resources] == [description])


def refuse(*arguments, **options):
    raise OSError(errno.ENOSPC, "No watches are left")


@pytest.mark.anyio
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux runs out of watches.")
@pytest.mark.parametrize("step", [(watching, "new_notifier"), (notifiers.Inotify, "add")])
async def test_a_watch_that_cannot_be_set_up_is_reported_stood_in_for_and_tried_again(tmp_path, monkeypatch, step):
    monkeypatch.setattr(watches, "RETRY_SECONDS", 1)
    with monkeypatch.context() as broken:
        broken.setattr(*step, refuse)
        async with watching_daemon(tmp_path) as daemon:
            status = daemon.pages.tables["daemon"]["daemon"]
            assert {problem.code for problem in status.problems} == {Fault.NOT_WATCHED}
            await edit_and_see(daemon, "Unwatched.")
            broken.undo()
            await until(lambda: not daemon.pages.tables["daemon"]["daemon"].problems)


@pytest.mark.anyio
async def test_a_watch_that_dies_is_logged_and_replaced(tmp_path, monkeypatch, caplog):
    async with watching_daemon(tmp_path) as daemon:
        with monkeypatch.context() as broken:
            broken.setattr(watching.Watch, "_notice", refuse)
            await edit_and_see(daemon, "First.")
        await edit_and_see(daemon, "Second.")
    assert "a watch failed" in caplog.text
