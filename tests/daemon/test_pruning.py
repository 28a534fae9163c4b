"""No table keeps a row for what is gone, and none loses a row that is still needed."""

import contextlib
import math
import sqlite3
from pathlib import Path

import pytest

from dsh_loadout.daemon.chores import prune_stores
from dsh_loadout.formats.ids import USER, make_id
from dsh_loadout.operations import mcp_servers, workspaces
from dsh_loadout.state import projects
from dsh_loadout.wire.bridge import AskSessionPlan
from dsh_loadout.wire.bridge_reports import DefaultsApplied
from dsh_loadout.wire.rows import ResourceRow
from dsh_loadout.wire.servers import AddServer
from dsh_loadout.wire.workspaces import SetRule
from tests.faults import machine as m
from tests.rig.files import MARKET, pack, skill, write
from tests.rig.waiting import eventually

RELEASED_SESSIONS = Path(__file__).parent.parent / "fixtures/released/sessions.sql"
PROJECT = {".agents/skills/local/SKILL.md": skill("local")}
# Everything was last used before this time.
FAR_FUTURE = math.inf


@pytest.fixture
def root(tmp_path):
    return m.furnish(write(tmp_path.resolve(), {f"project/{name}": text for name, text in PROJECT.items()}))


def first_request(daemon, session, parent=None):
    cwd = m.folder(daemon, "project")
    return daemon.sessions.answer(
        AskSessionPlan(
            call=0, session=session, cwd=cwd, moment="request", parent=parent, is_subagent=bool(parent), revision=None
        )
    )


def listed(daemon):
    return {row.name for row in daemon.pages.rows(ResourceRow)}


def stored(root, table):
    with contextlib.closing(sqlite3.connect(root / "dsh/loadout/sessions.sqlite")) as database:
        return {row[0] for row in database.execute(f"SELECT * FROM {table}")}


def test_a_new_source_does_not_show_the_refresh_error_of_a_removed_one_with_its_id(world):
    archive = pack(MARKET, world.root / "first")
    world.post("sources/add", location=str(archive), id="shop")
    archive.unlink()
    assert not world.request("POST", "sources/refresh", json={"id": "shop"}).is_success
    assert len(world.get("sources")[0]["problems"]) == 1
    world.post("sources/remove", id="shop")
    world.post("sources/add", location=str(pack(MARKET, world.root / "second")), id="shop")
    assert world.get("sources")[0]["problems"] == []
    assert world.run("doctor").returncode == 0


def test_a_removed_workspaces_skills_are_not_listed_even_if_a_page_asks_about_it_again(world):
    write(world.workspace, PROJECT)
    world.cli("workspace", "add", world.workspace)
    world.cli("workspace", "list")
    assert "local" in world.cli("list", "skills")
    world.cli("workspace", "remove", world.workspace)
    assert world.get("explain", workspace=str(world.workspace))["skills"] == ["local"]
    assert "local" not in world.cli("list", "skills")
    world.cli("undo")
    assert "local" in world.cli("list", "skills")


@pytest.mark.skipif(not Path("/proc/self/fdinfo").exists(), reason="Only Linux lists a process's watches.")
def test_a_removed_workspace_is_no_longer_watched(world):
    def is_watched():
        watches = ""
        for descriptor in Path(f"/proc/{world.daemon.pid}/fdinfo").iterdir():
            with contextlib.suppress(OSError):
                watches += descriptor.read_text()
        return f" ino:{skills.stat().st_ino:x} " in watches

    skills = write(world.workspace, PROJECT) / ".agents/skills"
    world.post("workspaces/add", workspace=str(world.workspace))
    eventually(is_watched)
    world.post("workspaces/remove", workspace=str(world.workspace))
    eventually(lambda: not is_watched())


@pytest.mark.anyio
async def test_a_sessions_project_outlasts_its_workspace_and_goes_after_the_session(root, monkeypatch):
    async with m.started(root) as daemon:
        await workspaces.add_workspace(daemon.writer, str(root / "project"))
        await first_request(daemon, "live")
        await workspaces.remove_workspace(daemon.writer, str(root / "project"))
        assert "local" in listed(daemon)
        daemon.sessions.forget("live")
        assert "local" not in listed(daemon)
        monkeypatch.setattr(projects, "VISIT_SECONDS", 0)
        daemon.inventory.update_projects()
        assert daemon.inventory.projects.by_root == {}


@pytest.mark.anyio
async def test_an_old_session_is_deleted_unless_it_is_live_or_the_harness_can_resume_it(root):
    async with m.started(root) as daemon:
        for session in ("gone", "logged", "live", "parent"):
            write(root / "project", {".dsh-scope.json": {"default": {"mode": "blacklist", "skills": [session]}}})
            await first_request(daemon, session)
        await first_request(daemon, "child", parent="parent")
        write(root, {f"dsh/sessions/project/{session}/log": "" for session in ("logged", "child")})
        for session in ("gone", "logged", "parent", "child"):
            daemon.sessions.forget(session)
        prune_stores(daemon, 0)
        assert "gone" in stored(root, "sessions")
        (root / "project/.dsh-scope.json").unlink()
        prune_stores(daemon, FAR_FUTURE)
        assert stored(root, "sessions") == {"logged", "live", "parent", "child"}
        assert len(stored(root, "selections")) == 3
        assert stored(root, "scopes") == set()
        assert len(list(daemon.home.narrowed.iterdir())) == 4
        assert (await first_request(daemon, "logged")).plan.skills.names == ["logged"]


@pytest.mark.anyio
async def test_the_sessions_of_the_first_release_open_whole_and_age_from_the_upgrade(root):
    (root / "dsh/loadout").mkdir()
    with contextlib.closing(sqlite3.connect(root / "dsh/loadout/sessions.sqlite")) as database:
        database.executescript(RELEASED_SESSIONS.read_text(encoding="utf-8"))
    async with m.started(root) as daemon:
        prune_stores(daemon, FAR_FUTURE)
        plan = (await first_request(daemon, "child", parent="root")).plan
        assert plan.skills.names == ["review"]
        assert plan.role.settings.allow == ["read"]
        assert daemon.session_store.get("root").problem.code == "scope-stale"
        daemon.sessions.forget("child")
        prune_stores(daemon, FAR_FUTURE)
        assert stored(root, "sessions") == set()


@pytest.mark.anyio
async def test_the_listing_and_the_usage_of_a_removed_server_go_once_they_are_old(root):
    keys = {name: make_id("mcp", USER, name) for name in ("kept", "gone")}
    async with m.started(root) as daemon:
        for name, key in keys.items():
            await mcp_servers.add_server(daemon.writer, AddServer(name, m.SERVER))
            daemon.servers.caches[key].accept_tools()
            daemon.usage.note(key, "tool")
        await m.remove_server(daemon, "gone")
        prune_stores(daemon, 0)
        assert len(list(daemon.home.listings.iterdir())) == 2
        assert daemon.usage.of(keys["gone"])
        prune_stores(daemon, FAR_FUTURE)
        assert list(daemon.home.listings.iterdir()) == [daemon.servers.caches[keys["kept"]].file]
    async with m.started(root) as daemon:
        assert [name for name, key in keys.items() if daemon.usage.of(key)] == ["kept"]


@pytest.mark.anyio
async def test_a_rules_failure_goes_with_the_rule(root):
    request, key = SetRule(str(root / "project"), "absent"), f"path:{root / 'project'}"
    async with m.started(root) as daemon:
        known = daemon.inventory.workspaces
        await workspaces.set_rule(daemon.writer, request)
        known.note_rule_failures(DefaultsApplied(key, {"absent": "No such preset."}), daemon.inventory.state)
        assert len(known.rule_failures(key)) == 1
        await workspaces.clear_rule(daemon.writer, key)
        await m.undo(daemon)
        assert known.rule_failures(key) == []


def test_a_hook_that_is_deleted_and_written_again_starts_with_an_empty_log(world):
    world.post("hooks/save", event="Stop", command="exit 1")
    (hook,) = world.get("resources", kind="hooks")
    world.post("hooks/try", id=hook["id"], input={})
    assert len(world.get("hook", id=hook["id"])["runs"]) == 1
    world.post("documents/delete", id=hook["id"])
    world.post("hooks/save", event="Stop", command="exit 1")
    assert world.get("hook", id=hook["id"])["runs"] == []
    assert world.get("resources", kind="hooks")[0]["problems"] == []
