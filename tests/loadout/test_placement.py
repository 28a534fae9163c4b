"""Where a local server starts, and whether it is meant to run the project's code."""

import os
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.servers import Declaration
from dsh_loadout.loadout.placement import ANY_PROJECT, place, reach_of_hook
from dsh_loadout.services.mcp.detours import wrapped_launchers
from tests.rig.files import write


def placed(line, root=None, values=None, **fields):
    command, *args = shlex.split(line)
    declaration = Declaration(transport="stdio", command=command, args=args, **fields)
    return place(declaration, root and str(root), values or {}, is_projects=False)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(write(tmp_path / "home", {"mine/server.js": ""})))
    return tmp_path / "home"


@pytest.mark.parametrize(
    "line",
    [
        "php artisan boost:mcp",
        "./server",
        "vendor/bin/server",
        "node dist/index.js",
        "node .",
        "node ../sibling/index.js",
        "node -r ./hook.js /opt/server.js",
        "python3.12 -u -X utf8 server.py",
        "python ${CLAUDE_PROJECT_DIR}/server.py",
        "python ${workspaceFolder}/server.py",
        "python ${PWD}/server.py",
        "${CLAUDE_PROJECT_DIR}/node_modules/.bin/server",
        "PYTHON.EXE server.py",
        "java -jar target/server.jar",
        "java -cp build/classes app.Main",
        "npm run mcp",
        "npm --silent start",
        "pnpm mcp",
        "bun run server.ts",
        "deno run -A main.ts",
        "uv run server",
        "uv run python -m server",
        "uv --directory ${CLAUDE_PROJECT_DIR} run server",
        "uv run --project /opt/tool server.py",
        "poetry run server",
        "cargo run --bin server",
        "go run ./cmd/server",
        "bundle exec server",
        "dotnet run",
        "make serve",
        "docker compose run server",
        "npx tsx src/server.ts",
        "npx ./packages/server",
        "uvx --from . server",
        "uvx fastmcp run server.py",
        "env A=1 timeout 5s node server.js",
        "bash run.sh",
        "sh -c 'cd tools && ./a.sh'",
        "bash -lc '$PWD/x.sh'",
        "sh -c '\"$CLAUDE_PROJECT_DIR\"/x'",
        "sh -c 'source .env; exec server'",
        "sh -c 'cd $CLAUDE_PROJECT_DIR && npx server'",
        "sh -c 'echo \"never closed'",
        "cmd /c node server.js",
    ],
)
def test_a_server_that_is_meant_to_run_the_projects_code_is_known_as_such(line):
    assert placed(line).runs_project_code


@pytest.mark.parametrize(
    "env", [{"PYTHONPATH": "${CLAUDE_PROJECT_DIR}"}, {"PATH": "./bin:${PATH}"}, {"NODE_OPTIONS": "--require ./x.js"}]
)
def test_a_variable_can_name_the_projects_code_too(env):
    assert placed("server", env=env).runs_project_code


@pytest.mark.parametrize(
    ("line", "searchers"),
    [
        ("server-filesystem .", ""),
        ("server --db-path ./app.db --config config.json", ""),
        ("gh aw mcp-server", ""),
        ("node /opt/server.js ./data notes.js", ""),
        ("node ~/bin/server.js", ""),
        ("node ${TOOLS}/server.js", ""),
        ("uvx mcp-server-time", ""),
        ("uvx --from git+https://example.com/a/b server start", ""),
        ("uv tool run server", ""),
        ("uv --directory /opt/tool run server.py", ""),
        ("uv run --project /opt/tool server", ""),
        ("docker run -i --rm image node server.js", ""),
        ("ssh host python server.py", ""),
        ("sh -c 'cd /opt/tool && npm start 2>log.sh'", ""),
        ("npx -y @scope/server@latest .", "npx"),
        ("npx -y three.js", "npx"),
        ("npx mcp-remote https://example.com/mcp.py", "npx"),
        ("npm exec --yes -- server", "npx"),
        ("/usr/local/bin/npx.cmd server", "npx"),
        ("sh -c 'exec npx -y server'", "npx"),
        ("pnpm dlx server", "pnpx"),
        ("bunx server", "bunx"),
        ("pipx run server", "pipx"),
        ("python -m server", "python"),
        ("python -umserver", "python"),
        ("${PYTHON:-python3} -m server", "python"),
        ("node --import tsx /opt/server.ts", "node"),
        ("bun /opt/server.ts", "bun"),
        ("deno run -A npm:server", "deno"),
        ("go run example.com/server@latest", "go"),
        ("uv run --with mcp[cli] mcp run /opt/server.py", "uv"),
        ("npx tsx /opt/server.ts", "npx tsx"),
    ],
)
def test_any_other_server_starts_in_the_project_and_a_launcher_that_would_look_there_is_known(line, searchers):
    placement = placed(line)
    assert not placement.runs_project_code
    assert placement.folder == ANY_PROJECT
    assert sorted(placement.command_line.searchers) == searchers.split()


def test_a_variable_that_names_a_launcher_is_read_by_its_value():
    assert placed("${RUN} server", values={"RUN": "/usr/bin/npx"}).command_line.searchers == {"npx"}


@pytest.mark.parametrize(
    "line",
    [
        "node dist/index.js",
        "./run",
        "python -m kit_server",
        "npm start",
        "server --config=kit.toml",
        "sh -c 'node dist/index.js'",
    ],
)
def test_a_suites_server_that_finds_its_own_files_by_relative_paths_starts_in_the_suite(tmp_path, line):
    files = ["dist/index.js", "run", "kit_server/__main__.py", "package.json", "kit.toml"]
    placement = placed(line, root := write(tmp_path / "the kit", dict.fromkeys(files, "")))
    assert placement.folder == str(root)
    assert not placement.runs_project_code


@pytest.mark.parametrize(
    "line", ["server .", "server docs", "node ${CLAUDE_PLUGIN_ROOT}/index.js", "sh -c '\"$CLAUDE_PLUGIN_ROOT\"/run'"]
)
def test_a_suites_other_servers_start_in_the_project(tmp_path, line):
    placement = placed(line, write(tmp_path / "the kit", {"docs/a.md": "", "index.js": "", "run": ""}))
    assert placement.folder == ANY_PROJECT
    assert not placement.runs_project_code


def test_the_users_script_under_their_home_is_still_found_by_a_relative_path(home):
    assert placed("node mine/server.js").folder == str(home)


@pytest.mark.parametrize(
    ("cwd", "folder"), [(".", ANY_PROJECT), ("${CLAUDE_PROJECT_DIR}/a", ANY_PROJECT + "/a"), ("mine", "~/mine")]
)
def test_a_written_folder_is_kept(cwd, folder):
    assert placed("server", cwd=cwd).folder == os.path.expanduser(folder)


WORDS = ["sh", "-c", "npx", "python", "-m", "uv", "run", "cd", "env", "--directory", "npm", "exec", "'", "&&", ""]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=8), min_size=1, max_size=12))
def test_any_command_line_is_placed_somewhere(words):
    declaration = Declaration(transport="stdio", command=words[0], args=words[1:])
    assert os.path.isabs(place(declaration, None, {}, is_projects=False).folder)


@pytest.mark.parametrize(
    ("command", "runs_project_code"),
    [
        ("./check.sh", True),
        ('"${CLAUDE_PROJECT_DIR:-.}"/.claude/hooks/a.sh', True),
        ("cd .claude/hooks && ./a.sh", True),
        ("npm run lint", True),
        ("python3 -m lint", True),
        ("jq -r .tool_input.file_path | xargs npx prettier --write", True),
        ('f="$CLAUDE_PROJECT_DIR/i.sh"; [ -x "$f" ] && "$f"', True),
        ("root=$(git rev-parse --show-toplevel); sh $root/i.sh", True),
        ("CHECK='npm run lint'; $CHECK", True),
        ("bash < o.sh", True),
        ("pytest -q", True),
        ("python3 -m unittest", True),
        ("python3 -m json.tool >> ~/log", False),
        ('f=$(jq -r .file); log="$HOME/log"; echo "$f" >> "$log"', False),
        ("python3 <<END\nprint(1)\nEND", False),
        ("~/guard.sh", False),
        ('python3 "${CLAUDE_PLUGIN_ROOT}/hooks/guard.py"', False),
        ("bash $CLAUDE_PLUGIN_ROOT/a.sh >> ./log.txt", False),
        ("python3 -c 'import json'", False),
        ("grep -q setup.py && exit 2", False),
        ('cd "$CLAUDE_PROJECT_DIR" && git status', False),
    ],
)
def test_a_hook_is_known_to_run_the_projects_code_by_its_command(command, runs_project_code):
    assert reach_of_hook(command, None, "/the kit").runs_project_code == runs_project_code


def test_the_value_of_a_fetchers_option_is_not_taken_for_its_package():
    line = placed("uvx --find-links /wheels --from tool python -m served").command_line
    assert (line.searchers, line.modules) == ({"python"}, ["served"])


@pytest.mark.parametrize(
    ("script", "launchers"),
    [
        ('#!/bin/sh\nPY=python3\nexec "$PY" -m served', {"python"}),
        ("require('child_process').spawn('npx', ['-y', 'served'])", {"npx"}),
        ("console.log('Start it with npx served')", set()),
    ],
)
def test_a_script_that_starts_a_launcher_is_known_by_its_text(tmp_path, script, launchers):
    assert wrapped_launchers([str(write(tmp_path, {"start": script}) / "start")], "absent", {}) == launchers
