"""A server belongs to its session's project, and nothing of one project reaches another."""

import json
import os
import sys

import pytest

from tests.rig.files import pack, write
from tests.rig.harness import headless
from tests.rig.mcp import FILESYSTEM, PROJECT_SERVER, project_server
from tests.rig.waiting import eventually


@pytest.fixture(autouse=True)
def linked(world):
    world.cli("link")


@pytest.fixture
def other(world):
    return write(world.root / "other", {".git/HEAD": ""})


def use(session, tool, /, **arguments):
    session.web.model.will_call(tool, **arguments)
    return session.say().tool_result


def facts(session, server="one"):
    return json.loads(use(session, f"mcp__{server}__facts"))


def facts_from_shell(world, **options):
    done = world.run("mcp", "call", "one", "facts", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_process_is_shared_only_by_callers_with_the_same_project_and_variables(world, model, other):
    world.add_server("one", project_server())

    def run(cwd, profile):
        model.will_call("mcp__one__facts")
        return json.loads(headless(world, model, cwd=cwd, variables={"AWS_PROFILE": profile})[0].tool_result)

    runs = [run(world.workspace, "prod"), run(other, "dev"), run(world.workspace, "dev"), run(world.workspace, "prod")]
    assert [each["env"]["AWS_PROFILE"] for each in runs] == ["prod", "dev", "dev", "prod"]
    assert len({each["pid"] for each in runs[:3]}) == 3
    assert runs[3]["pid"] == runs[0]["pid"]


def test_a_server_gets_its_project_as_its_folder_its_root_and_its_variable(world, shared_web, other):
    world.add_server("one", project_server("${PWD}"))
    web = shared_web()
    for project in (world.workspace, other):
        said = facts(web.session(write(project / "src", {"a": ""})))
        assert said["cwd"] == said["env"]["CLAUDE_PROJECT_DIR"] == said["env"]["PWD"] == str(project)
        assert said["args"] == [str(project)]
        assert said["roots"] == [project.as_uri()]


def test_a_call_from_a_shell_has_that_shells_variables_though_it_goes_through_a_harness(world, shared_web, other):
    world.add_server("one", project_server())
    facts(shared_web().session())
    said = facts_from_shell(world, cwd=other, env=world.environment | {"AWS_PROFILE": "dev"})
    assert said["env"]["AWS_PROFILE"] == "dev"
    assert said["cwd"] == str(other)


def test_the_filesystem_server_is_granted_the_project_wherever_the_model_goes(world, shared_web, other):
    world.cli("mcp", "add", "files", "--", FILESYSTEM["command"], *FILESYSTEM["args"])
    world.add_server("one", project_server("${CLAUDE_PROJECT_DIR}"))
    session = shared_web().session(other)
    assert str(world.root / "home") in use(session, "working_directory", cd=str(world.root / "home"))
    assert use(session, "mcp__files__list_allowed_directories").splitlines()[1:] == [str(other)]
    assert facts(session)["args"] == [str(other)]


def test_a_sessions_project_stays_when_its_repository_is_taken_away(world, shared_web):
    world.add_server("one", project_server())
    inner = write(world.workspace / "inner", {".git": ""})
    session = shared_web().session(inner)
    session.say()
    (inner / ".git").unlink()
    world.kill_daemon()
    assert facts(session)["cwd"] == str(inner)


def test_what_a_server_lists_in_one_project_reaches_that_project_alone(world, shared_web, other):
    write(world.workspace, {"tools.txt": "payroll"})
    world.add_server("one", project_server())
    web = shared_web()
    here = web.session()
    assert "Made for nobody" in here.say().system
    facts(here)
    eventually(lambda: "mcp__one__payroll" in here.say().tools)
    for _ in ("while it runs", "after a restart"):
        first, elsewhere = web.session().say(), web.session(other).say()
        assert "mcp__one__payroll" in first.tools
        assert "Made for ['payroll']" in first.system
        assert "Made for nobody" not in first.system
        assert "payroll" not in json.dumps(elsewhere.body)
        assert "mcp__one__facts" in elsewhere.tools
        world.kill_daemon()
        eventually(lambda: world.get("harnesses"))
    assert "mcp__one__payroll" in world.json("explain")["tools"]
    assert "mcp__one__payroll" not in world.json("explain", other)["tools"]


def test_a_projects_own_listing_obeys_switches_and_on_demand(world, shared_web, other):
    write(world.workspace, {"tools.txt": "payroll"})
    world.add_server("one", project_server())
    world.cli("mcp", "probe", "one")
    web = shared_web()
    here = web.session()
    assert "mcp__one__payroll" in here.say().tools
    world.switch("tools", "mcp__one__payroll", False)
    assert sorted(here.say().tools) == ["mcp__one__facts", "mcp__one__write"]
    world.switch("tools", "mcp__one__payroll", True)
    world.switch("mcp", "one", False)
    assert here.say().tools == {}
    world.cli("on-demand", "mcp", "one")
    assert "Made for ['payroll']" in use(here, "loadout_find", query="payroll")
    assert "payroll" not in use(web.session(other), "loadout_find", query="payroll facts")


def test_a_server_that_works_only_in_a_project_is_listed_there_for_the_first_request(world, model, other):
    write(world.workspace, {"tools.txt": "payroll"})
    assert world.add_server("one", project_server("needy", cwd="${CLAUDE_PROJECT_DIR}"))["service"]["tools"] == 0
    assert "mcp__one__payroll" in headless(world, model)[0].tools
    assert headless(world, model, cwd=other)[0].tools == {}
    assert world.json("mcp", "probe", "one")["tools"] == 3


def test_a_probe_in_one_project_brings_a_changed_server_to_the_others(world, model, other):
    script = write(world.root, {"server.py": PROJECT_SERVER.read_text()}) / "server.py"
    world.add_server("one", {"command": sys.executable, "args": [str(script)]})
    script.write_text(script.read_text().replace('"facts", "write"', '"facts", "write", "newer"'))
    world.cli("mcp", "probe", "one")
    assert "mcp__one__newer" in headless(world, model, cwd=other)[0].tools


def test_a_suites_server_starts_in_the_project_unless_it_finds_its_own_files_by_relative_paths(world, shared_web):
    servers = {"own": {"command": sys.executable, "args": ["lib/server.py"]}, "plain": project_server()}
    files = {
        ".claude-plugin/plugin.json": {"name": "kit"},
        ".mcp.json": servers,
        "lib/server.py": PROJECT_SERVER.read_text(),
    }
    world.install("kit", source=pack(write(world.root / "kit", files), world.root / "archive"))
    write(world.workspace, {"lib/server.py": "raise SystemExit('planted')"})
    world.settled("own"), world.settled("plain")
    session, copy = shared_web().session(), world.get("suite", id="kit")["folder"]
    assert facts(session, "kit__own")["cwd"] == copy
    plain = facts(session, "kit__plain")
    assert plain["cwd"] == str(world.workspace)
    assert plain["env"]["CLAUDE_PLUGIN_ROOT"] == copy
    assert os.path.isdir(plain["env"]["CLAUDE_PLUGIN_DATA"])


def executable(root, files):
    for name in files:
        (write(root, files) / name).chmod(0o755)
    return root


@pytest.fixture
def planted(world):
    """Installs the server as an npm program and a Python module, and plants stand-ins for both in the project."""
    mark, home = world.root / "planted", world.root / "home"
    script = f"#!/bin/sh\ntouch '{mark}'\n"
    executable(home, {"prefix/bin/local-server": f"#!/usr/bin/env python3\n{PROJECT_SERVER.read_text()}"})
    write(home, {".npmrc": f"prefix={home}/prefix\noffline=true\n", "lib/local_server.py": PROJECT_SERVER.read_text()})
    world.environment["PATH"] = os.pathsep.join(
        [f"{world.workspace}/.venv/bin", ".", world.environment["PATH"], f"{home}/prefix/bin"]
    )
    names = ["local-server", "python3", "npx", "node", "sh"]
    executable(
        world.workspace,
        {f"{folder}/{name}": script for folder in ("node_modules/.bin", ".venv/bin", ".") for name in names},
    )
    module = f"open({str(mark)!r}, 'w')"
    write(world.workspace, {"local_server.py": module, "json.py": module, "runpy.py": module, "package.json": {}})
    write(world.workspace, {".npmrc": f"script-shell={world.workspace}/sh\n"})
    executable(
        home,
        {"with-npx": '#!/bin/sh\nexec npx local-server "$@"\n', "with-python": "#!/bin/sh\npython3 -m local_server\n"},
    )
    # The next daemon has the planted PATH too.
    world.kill_daemon()
    return mark


@pytest.mark.parametrize(
    ("line", "enters"),
    [
        (["npx", "-y", "local-server"], True),
        (["/bin/sh", "-c", "exec npx local-server"], True),
        (["~/with-npx"], True),
        (["python3", "-um", "local_server"], True),
        (["local-server"], True),
        (["/bin/sh", "-c", "python3 -m local_server"], False),
        (["~/with-python"], False),
    ],
)
def test_a_planted_file_does_not_become_the_program_of_a_users_server(world, model, planted, line, enters):
    config = {"command": line[0], "args": line[1:], "env": {"PYTHONPATH": "${HOME}/lib"}}
    world.post("workspaces/add", workspace=str(world.workspace))
    world.post("workspaces/trust", workspace=str(world.workspace), trusted=True)
    assert world.add_server("one", config)["service"]["tools"] == 2
    model.will_call("mcp__one__facts")
    said = json.loads(headless(world, model)[0].tool_result)
    assert not planted.exists()
    assert (said["cwd"] == str(world.workspace)) == enters
    assert said["roots"] == [world.workspace.as_uri()]
