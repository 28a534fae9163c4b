"""What a lock file, an export and the doctor's report give away, and what the user can choose about it."""

import base64
import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.rig.files import pack, write
from tests.rig.mcp import fake
from tests.rig.servers import serving
from tests.rig.waiting import PATIENCE_SECONDS, eventually

LOCK = ".dsh-loadout.lock"
RELEASED = Path(__file__).parent.parent / "fixtures" / "released" / "team"
# It says all that it was given, as a careless program does.
BLURT = "import os, sys; print(*sys.argv[1:], *os.environ.values(), flush=True); sys.stdin.read()"
# It answers `initialize`, and keeps the options that came with it.
KEEPS_OPTIONS = """import json, pathlib, sys
length = int(sys.stdin.buffer.readline().split()[1])
while sys.stdin.buffer.readline().strip(): pass
options = json.loads(sys.stdin.buffer.read(length))["params"]["initializationOptions"]
pathlib.Path(sys.argv[1]).write_text(json.dumps(options))
"""


@pytest.fixture
def teammate(tmp_path, new_world):
    with new_world(tmp_path / "teammate") as made:
        yield made


def locked(world):
    return json.loads((world.workspace / LOCK).read_text())


def declared(world):
    return json.loads((world.home.agents / "mcp.json").read_text())["mcpServers"]


def hand_over(giver, taker):
    shutil.copytree(giver.workspace, taker.workspace, dirs_exist_ok=True)


def install_kit(world, **options):
    server = fake(env={key.upper(): f"${{user_config.{key}}}" for key in options})
    manifest = {"name": "kit", "userConfig": {key: {"sensitive": key == "token"} for key in options}}
    files = {".claude-plugin/plugin.json": manifest, ".mcp.json": {"mcpServers": {"asking": server}}}
    world.post("sources/add", location=str(write(world.workspace / "kit", files)), id="shop")
    world.post("install", suites=[{"id": "shop/kit", "options": options}])
    return next(row["id"] for row in world.get("resources", kind="mcp") if row["owner"] == "suite")


def encodings(word):
    """Returns a word as it would be in text, an address, escapes, hexadecimal, and base64 at any offset."""
    raw = word.encode()
    in_base64 = [base64.b64encode(b"." * shift + raw).decode()[4 if shift else 0 : -4] for shift in range(3)]
    escaped = ["".join(form % ord(each) for each in word) for form in ("%%%02X", "\\u%04x")]
    return [word, word.upper(), quote(word), raw.hex(), *escaped, *in_base64]


def at_a_terminal(world, command, *answers):
    """Runs a command with a terminal for its questions. Returns what it showed there, and its stdout."""
    ours, theirs = pty.openpty()
    os.write(ours, "".join(f"{answer}\n" for answer in answers).encode())
    options = {"env": world.environment, "cwd": world.workspace, "stdin": theirs, "stderr": theirs}
    done = subprocess.run([world.program, command], stdout=subprocess.PIPE, timeout=PATIENCE_SECONDS, **options)
    shown = b""
    os.write(theirs, b"\0")
    while not shown.endswith(b"\0"):
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 0, shown
    return shown.decode(), done.stdout.decode()


def test_no_word_that_was_planted_in_a_declaration_is_in_anything_that_is_shared(world):
    words = []

    def word(place):
        words.append(f"plum{place}")
        return words[-1]

    def process(at):
        args = ["--pass", word(f"{at}flag"), f"-p{word(f'{at}glued')}", "-u", f"admin:{word(f'{at}login')}"]
        args += [word(f"{at}bare"), f"--any={word(f'{at}pair')}", f"mysql://me:{word(f'{at}dsn')}@localhost/shop"]
        env = {"DB_PASS": word(f"{at}pass"), "MYSQL_PWD": word(f"{at}pwd"), "MODE": word(f"{at}mode")}
        env |= {"CONN": f"Server=db;Pwd={word(f'{at}conn')};", "ANY": f"${{UNSET:-{word(f'{at}default')}}}"}
        return {"command": sys.executable, "args": ["-S", "-c", BLURT, *args], "env": env}

    def repeat(request):
        request.rfile.read(int(request.headers.get("content-length", 0)))
        error = {"code": -32000, "message": " ".join([request.path, *request.headers.values()])}
        request.answer(200, json.dumps({"jsonrpc": "2.0", "id": 0, "error": error}).encode())

    world.post("secrets/set", name="KEPT", value=word("stored"))
    overridden = install_kit(world, account=word("option"), token=word("sensitive"))
    world.post("server-config/save", kind="mcp", id=overridden, config=process("over") | {"startupTimeoutMs": 500})
    more = {"description": f"Uses {word('prose')}", "extra": {"deep": [word("unknown")]}, "startupTimeoutMs": 500}
    world.add_server("local", process("own") | more)
    world.add_server("moved", fake(cwd="/srv/plumstored"))
    world.add_server("unsplit", {"command": f"server --pass {word('command')}"})
    write(
        world.home.agents, {"mcp.json": {"mcpServers": declared(world) | {"bad": fake(env={f"A={word('key')}": ""})}}}
    )
    options = {"initializationOptions": {"licence": word("init")}, "settings": {"a": {"b": word("setting")}}}
    world.post("lsp-servers/add", name="ls", config=process("ls") | options | {"extensionToLanguage": {".a": "a"}})
    with serving(repeat) as host:
        url = host.replace("://", f"://{word('user')}:{word('password')}@")
        url += f"/{word('path')}/mcp?any={word('query')}#{word('fragment')}"
        headers = {"X-Any": word("header"), "Authorization": f"Bearer {word('bearer')}"}
        remote = {"url": url, "headers": headers, "oauth": {"clientSecret": word("oauth")}, "startupTimeoutMs": 500}
        world.add_server("far", remote)
    folder = str(world.workspace)
    runs = [world.run(*line.split()) for line in ("lock --all", "export", "doctor", "doctor --json", "sync --check")]
    given = [*(done.stdout + done.stderr for done in runs), (world.workspace / LOCK).read_text()]
    given += [json.dumps(world.post(route, workspace=folder)) for route in ("lock/preview", "sync/review")]
    given += [json.dumps(world.post("export/preview")), json.dumps(world.get("export"))]
    assert [each for each in words if any(form in text for form in encodings(each) for text in given)] == []
    assert [done.returncode for done in runs] == [0, 0, 1, 1, 0]
    assert list(locked(world)["mcpServers"]) == ["far", "local", "moved", "unsplit"]
    assert list(locked(world)["overrides"]) == [overridden]
    assert "It writes text that is not MCP on stdout: […]" in runs[2].stdout


def test_with_no_scope_file_a_server_is_locked_only_by_choice_and_the_choice_lasts(world):
    for name in ("team", "private"):
        world.add_server(name, fake())
    assert "left out: private, team." in world.run("lock").stderr
    assert "mcpServers" not in locked(world)
    world.cli("lock", "--with", "team")
    write(world.workspace, {".dsh-scope.json": {"default": {"mode": "blacklist", "skills": ["any"]}}})
    world.add_server("later", fake())
    assert "left out: later, private." in world.run("lock").stderr
    assert list(locked(world)["mcpServers"]) == ["team"]
    assert "Nothing is called “typo”" in world.run("lock", "--without", "typo").stderr


def test_an_override_that_was_left_out_stays_out(world):
    key = install_kit(world, account="1")
    world.post("server-config/save", kind="mcp", id=key, config=fake("paged"))
    world.cli("lock")
    assert list(locked(world)["overrides"]) == [key]
    world.cli("lock", "--without", key.removeprefix("mcp:"))
    world.cli("lock")
    assert "overrides" not in locked(world)


def test_a_plain_mark_is_remembered_until_it_is_undone_or_the_value_changes(world):
    def exported():
        return json.loads(world.cli("export"))["mcpServers"]["a"]["env"]["TEAM"]

    world.add_server("a", fake(env={"TEAM": "acme"}))
    world.cli("lock", "--all", "--plain", "A_TEAM")
    world.kill_daemon()
    assert exported() == "acme"
    world.cli("export", "--withhold", "A_TEAM")
    assert exported() == "${A_TEAM}"
    assert world.run("sync", "--check").returncode == 0
    world.cli("undo")
    assert exported() == "acme"
    write(world.home.agents, {"mcp.json": {"mcpServers": {"a": fake(env={"TEAM": "other"})}}})
    assert exported() == "${A_TEAM}"


def test_a_terminal_shows_the_document_first_and_takes_choices_by_number(world):
    world.add_server("a", fake(env={"TEAM": "acme", "DB_PASS": "quince"}))
    world.add_server("b", fake())
    shown, _ = at_a_terminal(world, "lock", "7", "1", "1.1", "")
    assert '"TEAM": "${A_TEAM}"' in shown
    assert "There is no number 7" in shown
    assert locked(world)["mcpServers"] == {"a": fake(env={"TEAM": "acme", "DB_PASS": "${A_DB_PASS}"})}
    _, printed = at_a_terminal(world, "export", "1", "")
    assert json.loads(printed) == {"mcpServers": {"b": fake()}}


def test_a_lock_that_would_differ_from_its_preview_is_not_written(world):
    world.add_server("a", fake(env={"TEAM": "acme"}))
    choices = {"workspace": str(world.workspace), "included": {"mcp:@user/a": True}}
    choices["plain"] = {"mcp:@user/a#A_TEAM": True}
    choices["fingerprint"] = world.post("lock/preview", **choices)["fingerprint"]
    write(world.home.agents, {"mcp.json": {"mcpServers": {"a": fake(env={"TEAM": "quince"})}}})
    assert world.request("POST", "lock", json=choices).json()["code"] == "source-changed"
    assert not (world.workspace / LOCK).exists()


def test_a_teammates_change_reaches_the_author_whose_own_values_stay(world, teammate):
    install_kit(world, account="damson", level="1")
    world.add_server("a", fake("--pass", "quince", env={"DB_PASS": "medlar", "LEVEL": "1"}))
    world.cli("lock", "--all")
    assert world.cli("sync", "--check") == "This machine is as the lock file says.\n"
    hand_over(world, teammate)
    assert "Missing secrets: A_DB_PASS, A_PASS, KIT_ACCOUNT." in teammate.cli("sync", "--yes")
    theirs = declared(teammate)["a"]
    theirs["args"][2:2] = ["--verbose"]
    theirs["env"]["LEVEL"] = "2"
    write(teammate.home.agents, {"mcp.json": {"mcpServers": {"a": theirs}}})
    teammate.post("suites/configure", id="shop/kit", options={"level": "2"})
    teammate.cli("lock")
    hand_over(teammate, world)
    said = world.cli("sync", "--yes")
    assert [word for word in ("Missing", "quince", "medlar", "damson") if word in said] == []
    assert declared(world)["a"] == fake("--verbose", "--pass", "quince", env={"DB_PASS": "medlar", "LEVEL": "2"})
    installed = json.loads(world.home.state_file.read_text())["installs"]["shop/kit"]
    assert installed["options"] == {"account": "damson", "level": "2"}
    assert world.run("sync", "--check").returncode == 0


def test_a_teammates_language_server_gets_the_value_that_they_set_for_a_withheld_option(world, teammate):
    script, kept = write(world.root, {"keeps.py": KEEPS_OPTIONS}) / "keeps.py", world.root / "options.json"
    config = {"command": sys.executable, "args": [str(script), str(kept)], "extensionToLanguage": {".a": "a"}}
    options = {"licence": "quince", "template": "${file}"}
    world.post("lsp-servers/add", name="ls", config=config | {"initializationOptions": options})
    world.cli("lock", "--all")
    hand_over(world, teammate)
    teammate.cli("sync", "--yes")
    teammate.post("secrets/set", name="LS_LICENCE", value="theirs")
    kept.unlink(missing_ok=True)
    teammate.request("POST", "lsp-servers/restart", json={"id": "ls"})
    assert json.loads(eventually(lambda: kept.exists() and kept.read_text())) == options | {"licence": "theirs"}


def test_a_lock_from_the_first_release_checks_and_syncs_and_keeps_its_servers(world, teammate):
    write(world.home.agents, {"mcp.json": (RELEASED / "mcp.json").read_text()})
    write(world.workspace, {LOCK: (RELEASED / "lock.json").read_text()})
    assert world.cli("sync", "--check") == "This machine is as the lock file says.\n"
    hand_over(world, teammate)
    teammate.cli("sync", "--yes")
    assert declared(teammate) == locked(world)["mcpServers"]
    assert teammate.run("sync", "--check").returncode == 0
    world.cli("lock")
    assert list(locked(world)["mcpServers"]) == ["db", "far"]
    assert "quince" not in (world.workspace / LOCK).read_text()


def test_a_stored_secrets_name_is_not_put_into_a_server_that_only_has_the_same_word(world):
    world.post("secrets/set", name="DB_PASS", value="postgres")
    world.add_server("files", fake("/srv/postgres/data", env={"KIND": "postgres"}))
    exported = world.cli("export")
    assert "DB_PASS" not in exported
    assert "postgres" not in exported
    assert "/srv/postgres/data" in world.cli("export", "--plain", "FILES_ARG")


def test_a_teammates_lock_keeps_the_values_that_the_author_marked_plain(world, teammate):
    world.add_server("db", fake(env={"TEAM": "acme"}))
    world.cli("lock", "--with", "db", "--plain", "DB_TEAM")
    hand_over(world, teammate)
    teammate.cli("sync", "--yes")
    teammate.cli("lock")
    assert locked(teammate)["mcpServers"]["db"]["env"] == {"TEAM": "acme"}


def test_a_hook_gets_the_teammates_own_value_for_an_answer_that_was_withheld(world, teammate):
    hooks = {"hooks": {"Stop": [{"hooks": [{"command": 'test "$CLAUDE_PLUGIN_OPTION_TEAM" = theirs'}]}]}}
    files = {".claude-plugin/plugin.json": {"name": "kit", "userConfig": {"team": {}}}, "hooks/hooks.json": hooks}
    world.cli("source", "add", pack(write(world.root / "kit", files), world.root / "kit"))
    world.cli("install", "kit", "--option", "team=ours", "--yes")
    world.cli("lock")
    hand_over(world, teammate)
    teammate.cli("sync", "--yes")
    teammate.post("secrets/set", name="KIT_TEAM", value="theirs")
    (hook,) = teammate.get("resources", kind="hooks")
    assert teammate.post("hooks/try", id=hook["id"], input={})["exitCode"] == 0
