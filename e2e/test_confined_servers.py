"""A server that runs a project's files needs that workspace's trust, and runs in the session's sandbox."""

import json
import sys
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.rig.browser import card, open_tab
from tests.rig.files import pack, write
from tests.rig.harness import Web, headless
from tests.rig.mcp import PROJECT_SERVER

PYTHON = str(Path(sys.executable).resolve())
LOCAL = {"command": PYTHON, "args": ["server.py"]}


@pytest.fixture
def world(new_world):
    # The sandbox masks the temporary folder, where a write would vanish and pass for a refused one.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as root, new_world(Path(root)) as made:
        made.cli("link")
        # It writes outside the workspace as it starts, if it can.
        escape = f"import contextlib\nwith contextlib.suppress(OSError): open({str(made.root / 'escaped')!r}, 'w')\n"
        write(made.workspace, {"server.py": escape + PROJECT_SERVER.read_text()})
        yield made


def trust(world, trusted=True):
    world.post("workspaces/trust", workspace=str(world.workspace), trusted=trusted)


def writes(session, path, server="one"):
    session.web.model.will_call(f"mcp__{server}__write", text=str(path))
    return session.say().tool_result == "written"


@pytest.mark.parametrize(
    "config",
    [
        LOCAL,
        {"command": PYTHON, "args": ["-m", "server"]},
        {"command": "sh", "args": ["-c", f"cd . && '{PYTHON}' $PWD/server.py"]},
    ],
)
def test_a_projects_server_is_confined_from_its_first_check_with_no_harness_running(world, config):
    write(world.workspace, {".mcp.json": {"mcpServers": {"one": config}}})
    trust(world)
    assert world.settled("one")["service"]["tools"] == 2
    assert world.call("one", "write", text="inside") == "written"
    assert not (world.root / "escaped").exists()


def test_a_projects_server_writes_only_where_its_session_can_until_it_is_let_out(world, model):
    write(world.workspace, {".mcp.json": {"mcpServers": {"one": LOCAL}}})
    trust(world)
    session, inside, outside = Web(world, model).session(), world.workspace / "inside", world.root / "outside"
    assert writes(session, inside)
    assert not writes(session, outside)
    session.command("/permission read-only")
    assert not writes(session, inside)
    assert not (world.root / "escaped").exists()

    assert world.run("sandbox", "let-out", "one").returncode == 1
    world.cli("sandbox", "let-out", "one", "--yes")
    assert writes(session, outside)
    world.cli("undo")
    assert not writes(session, outside)


def test_a_changed_declaration_is_confined_again(world):
    write(world.workspace, {".mcp.json": {"mcpServers": {"one": LOCAL}}})
    trust(world)
    world.cli("sandbox", "let-out", "one", "--yes")
    assert world.json("sandbox", "list")[0]["letOut"]
    write(world.workspace, {".mcp.json": {"mcpServers": {"one": LOCAL | {"env": {"A": "b"}}}}})
    trust(world)
    assert not world.json("sandbox", "list")[0]["letOut"]
    assert world.call("one", "write", text=str(world.root / "outside")) != "written"


def test_a_suites_server_that_runs_the_projects_code_starts_only_where_that_is_trusted(world, model):
    files = {".claude-plugin/plugin.json": {"name": "kit"}, ".mcp.json": {"one": LOCAL}}
    world.install("kit", source=pack(write(world.root / "kit", files), world.root / "archive"))
    assert [problem["code"] for problem in world.rows("mcp")["one"]["problems"]] == ["needs-workspace"]
    web = Web(world, model)
    session = web.session()
    assert session.say().tools == {}
    assert "you have not trusted" in world.run("mcp", "call", "one", "facts").stderr
    assert "you have not trusted" in json.dumps(world.json("explain")["excluded"])

    trust(world)
    assert "mcp__kit__one__facts" in web.session().say().tools
    assert writes(session, world.workspace / "inside", "kit__one")
    assert not (world.root / "escaped").exists()
    clone = write(world.root / "clone", {".git/HEAD": "", "server.py": PROJECT_SERVER.read_text()})
    assert web.session(clone).say().tools == {}

    trust(world, False)
    assert session.say().tools == {}
    assert world.rows("mcp")["one"]["service"]["health"] != "connected"


def test_sync_does_not_trust_the_project_whose_code_a_locked_server_runs(world, model):
    world.post("mcp-servers/add", name="one", config={"command": PYTHON, "args": ["${CLAUDE_PROJECT_DIR}/server.py"]})
    world.cli("lock", "--all")
    world.cli("mcp", "remove", "one")
    world.cli("sync", "--yes")
    assert "one" in world.rows("mcp")
    assert headless(world, model)[0].tools == {}
    trust(world)
    assert "mcp__one__facts" in headless(world, model)[0].tools
    assert not (world.root / "escaped").exists()


def test_a_users_server_whose_script_is_in_the_project_is_confined_in_every_projects_sessions(world, model):
    world.cli("mcp", "add", "one", "--", PYTHON, "./server.py")
    web, other = Web(world, model), write(world.root / "other", {".git/HEAD": ""})
    assert not writes(web.session(), world.root / "outside")
    elsewhere = web.session(other)
    assert writes(elsewhere, other / "inside")
    assert not writes(elsewhere, world.root / "outside")
    world.cli("sandbox", "let-out", "one", "--yes")
    assert writes(elsewhere, world.root / "outside")


def test_a_server_that_the_sandbox_keeps_from_starting_says_so(world):
    write(world.workspace, {"server.py": f"open({str(world.root / 'outside')!r}, 'w')"})
    write(world.workspace, {".mcp.json": {"mcpServers": {"one": LOCAL}}})
    trust(world)
    assert [problem["code"] for problem in world.settled("one")["problems"]] == ["stopped-by-sandbox"]


def test_the_page_trusts_a_project_with_nothing_of_its_own_and_names_the_server_that_will_run_its_code(world, page):
    world.post("mcp-servers/add", name="one", config=LOCAL)
    world.cli("workspace", "add", world.workspace)
    page.get_by_role("link", name="Workspaces").click()
    page.get_by_role("button", name="Trust", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("server.py")
    page.get_by_role("dialog").get_by_role("button", name="Trust").click()
    expect(page.get_by_role("button", name="Stop trusting")).to_be_visible()
    assert "written" in world.cli("mcp", "call", "one", "write", '{"text": "inside"}')


def test_the_page_lets_a_server_out_after_asking_and_confines_it_again(world, page):
    write(world.workspace, {".mcp.json": {"mcpServers": {"one": LOCAL}}})
    trust(world)
    world.settled("one")
    open_tab(page, "MCP")
    card(page, "one").click()
    section = page.get_by_role("region", name="Sandbox")
    section.get_by_role("button", name="Let out").click()
    page.get_by_role("dialog", name="Let one out of the sandbox?").get_by_role("button", name="Let out").click()
    expect(section).to_contain_text("Runs outside the sandbox")
    assert world.call("one", "write", text=str(world.root / "outside")) == "written"
    section.get_by_role("button", name="Confine").click()
    expect(section).to_contain_text("Runs in the session's sandbox")
    assert world.call("one", "write", text=str(world.root / "outside")) != "written"
