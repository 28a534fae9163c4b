"""Secrets that look like ordinary words, through every way in. None comes back, and each reaches what needs it."""

import json
import os
import pty
import sys

import pytest

from dsh_loadout.wire.kinds import KINDS
from tests.rig.files import write
from tests.rig.languages import PYTHON
from tests.rig.mcp import fake
from tests.rig.waiting import PATIENCE_SECONDS, eventually

WORDS = ["apricot", "bramble", "chestnut", "damson", "elderberry", "fennel", "ginger", "hazel", "juniper", "kumquat"]
WORDS += ["lovage", "medlar", "nutmeg"]
NOWHERE = "http://127.0.0.1:9"


def saved(world):
    return json.loads((world.home.agents / "mcp.json").read_text())["mcpServers"]


def stored(world):
    return [row["name"] for row in world.get("secrets")]


def gated(config, word):
    """Makes a server start only if WORD holds this word, which the declaration itself does not spell out."""
    check = f'[ "$(echo $WORD | cut -c2-)" = {word[1:]} ] || {{ echo "not $WORD" >&2; exit 1; }}; exec "$0" "$@"'
    arguments = ["-c", check, config["command"], *config.get("args", [])]
    return config | {"command": "sh", "args": arguments, "env": {"WORD": "${WORD}"}}


def kit(world, **options):
    files = {
        ".claude-plugin/plugin.json": {"name": "kit", "userConfig": options},
        ".mcp.json": {"suites": fake(env={"WORD": "${user_config.word}"})},
        "hooks/hooks.json": {"hooks": {"Stop": [{"command": "echo said $CLAUDE_PLUGIN_OPTION_WORD"}]}},
    }
    world.install(source=write(world.root / "kit", files))


def everything_shown(world):
    replies = [world.get(route) for route in ("operations", "secrets", "suites", "export")]
    replies.append(world.get("suite", id="kit"))
    for kind in KINDS:
        for row in world.get("resources", kind=kind):
            replies += [row, world.get("document", id=row["id"])]
            if kind in ("mcp", "lsp"):
                replies.append(config := world.get("server-config", kind=kind, id=row["id"]))
                replies.append(world.post("server-config/values", kind=kind, id=row["id"], config=config["config"]))
            if kind == "mcp":
                replies += [world.call(row["id"], "env", text="WORD"), world.get("mcp-server", id=row["id"])]
            if kind == "hooks":
                replies += [world.post("hooks/try", id=row["id"], input={}), world.get("hook", id=row["id"])]
    return replies


def test_a_word_that_is_moved_in_by_any_way_is_in_no_response(world):
    row = {"id": "own", "name": "@deepseek-ai/dsh-mcp-client"}
    row["config"] = {"serverName": "managed", "transport": "stdio", **fake("juniper", env={"WORD": "kumquat"})}
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [row]}]})
    variable = {"env.WORD": "secret"}
    remote = {"url": f"{NOWHERE}/bramble/mcp?team=chestnut", "headers": {"X-Team": "damson"}}
    parts = dict.fromkeys(["url.1", "url.team", "headers.X-Team"], "secret")
    heard = [
        world.post("mcp-servers/test", config=fake(env={"WORD": "apricot"}), values=variable),
        world.post("mcp-servers/add", name="form", config=fake(env={"WORD": "apricot"}), values=variable),
        world.post("mcp-servers/add", name="remote", config=remote, values=parts),
        world.post(
            "lsp-servers/add", name="language", config=PYTHON | {"env": {"WORD": "elderberry"}}, values=variable
        ),
        world.post("mcp-servers/add", name="typed", config=fake(env={"WORD": "${TYPED}"}), secrets={"TYPED": "fennel"}),
    ]
    line = ["--env", "WORD=ginger", "--secret", "WORD", "--secret", "team", "--", fake()["command"], *fake()["args"]]
    heard.append(world.run("mcp", "add", "line", *line, "--team=hazel"))
    file = write(world.root, {"theirs.json": {"mcpServers": {"imported": fake("lovage", env={"WORD": "medlar"})}}})
    heard.append(world.run("import", file / "theirs.json", "--yes", "--secret", "imported:WORD", "--secret", "3"))
    manage = {"change": "manage", "name": "managed", "values": variable | {"args.3": "secret"}}
    heard.append(patch := world.post("harness-servers/preview", **manage))
    heard.append(world.post("harness-servers/write", **manage, fragment=patch["fragment"]))
    kit(world, word={"title": "Word"})
    heard.append(world.run("install", "kit", "--yes", "--option", "word=nutmeg", "--secret", "word"))

    local = ["form", "typed", "line", "imported", "managed", "suites"]
    ids = {row["name"]: row["id"] for row in world.get("resources", kind="mcp") if row["owner"] != "harness"}
    assert [world.call(ids[name], "env", text="WORD") for name in local] == ["[redacted]"] * len(local)
    assert world.post("hooks/try", id="Stop", input={})["stdout"].strip() == "said [redacted]"
    shown = str(
        [getattr(reply, "stdout", reply) + reply.stderr if hasattr(reply, "stderr") else reply for reply in heard]
    )
    shown += str(everything_shown(world))
    files = [*world.home.agents.glob("*.json"), world.home.state_file]
    assert [word for word in WORDS if word in shown] == []
    assert [word for word in WORDS if any(word in file.read_text() for file in files)] == []


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (["--env", "DB_PASS=x", "--", "run"], {"env": {"DB_PASS": "${ONE_DB_PASS}"}}),
        (["--env", "MYSQL_PWD=x", "--", "run"], {"env": {"MYSQL_PWD": "${ONE_MYSQL_PWD}"}}),
        (["--env", "CONN=Server=db;Pwd=x;", "--", "run"], {"env": {"CONN": "Server=db;Pwd=${ONE_PWD};"}}),
        (["--", "run", "--pass", "x", "-pSECRET"], {"args": ["--pass", "${ONE_PASS}", "-p${ONE_P}"]}),
        (["--", "run", "-u", "admin:pw"], {"args": ["-u", "admin:${ONE_PASSWORD}"]}),
        (
            ["--url", NOWHERE, "--header", "Authorization: Bearer x"],
            {"headers": {"Authorization": "Bearer ${ONE_AUTHORIZATION}"}},
        ),
        (["--url", "http://me:x@127.0.0.1:9/?a=b"], {"url": "http://me:${ONE_PASSWORD}@127.0.0.1:9/?a=b"}),
        (["--plain", "DB_PASS", "--env", "DB_PASS=x", "--", "run"], {"env": {"DB_PASS": "x"}}),
    ],
)
def test_unattended_the_command_line_stores_what_the_guess_proposes(world, given, written):
    world.cli("mcp", "add", "one", *given)
    assert {field: saved(world)["one"][field] for field in written} == written


def test_a_terminal_is_asked_about_each_value_that_looks_like_a_secret(world):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\nn\n")
    variables = ["--env", "DB_PASS=apricot", "--env", "TZ=UTC", "--env", "API_KEY=colour"]
    process = world.spawn([world.program, "mcp", "add", "one", *variables, "--", "run"], stdin=terminal)
    process.wait(PATIENCE_SECONDS)
    os.close(keyboard)
    os.close(terminal)
    shown = world.get("server-config", kind="mcp", id="one")["config"]["env"]
    assert shown == {"DB_PASS": "${ONE_DB_PASS}", "TZ": "UTC", "API_KEY": "colour"}


def test_a_misspelt_name_is_refused_before_the_value_is_written(world):
    done = world.run("mcp", "add", "one", "--env", "WORD=apricot", "--secret", "WROD", "--", "run")
    assert "no value is called 'WROD'. There are: WORD" in done.stderr
    refused = world.request(
        "POST", "mcp-servers/add", json={"name": "one", "config": fake(), "values": {"env.A": "secret"}}
    )
    assert refused.json()["code"] == "not-found"
    assert world.rows("mcp") == {}


def test_a_saved_and_masked_value_moves_in_one_operation_that_is_undone_whole(world):
    config = fake(env={"API_KEY": "apricot"})
    world.add_server("one", config)
    masked = world.get("server-config", kind="mcp", id="one")["config"]
    world.post("server-config/save", kind="mcp", id="one", config=masked, values={"env.API_KEY": "secret"})
    assert (saved(world)["one"]["env"], stored(world)) == ({"API_KEY": "${ONE_API_KEY}"}, ["ONE_API_KEY"])
    world.cli("undo")
    assert (saved(world), stored(world)) == ({"one": config}, [])


def test_a_saved_value_is_proposed_for_the_store_only_when_an_edit_would_unmask_it(world):
    world.add_server("one", {"command": "run", "args": ["--token", "apricot"]})

    def rows(*arguments):
        config = {"command": "run", "args": list(arguments)}
        return [
            (row["text"], row["choice"])
            for row in world.post("server-config/values", kind="mcp", id="one", config=config)
        ]

    assert rows("--token", "[redacted]") == [("", None)]
    assert rows("[redacted]") == [("[redacted]", "secret")]


@pytest.mark.parametrize(("kind", "config"), [("mcp", fake()), ("lsp", PYTHON)])
def test_a_typed_secret_is_used_by_a_test_in_place_of_the_stored_one_and_is_not_stored(world, kind, config):
    world.post("secrets/set", name="WORD", value="bramble")
    draft = gated(config, "apricot")
    assert world.post(f"{kind}-servers/test", config=draft, secrets={"WORD": "apricot"})["diagnosis"] is None
    wrong = world.post(f"{kind}-servers/test", config=draft, secrets={"WORD": "chestnut"})
    assert "not [redacted]" in wrong["diagnosis"]["details"]
    assert world.post(f"{kind}-servers/test", config=draft)["diagnosis"] is not None


def test_saving_only_a_new_value_for_a_secret_restarts_each_server_that_uses_it(world):
    config = gated(fake(), "apricot")
    for name in ("one", "two"):
        world.add_server(name, config, secrets={"WORD": "bramble"})
    outcome = world.post("server-config/save", kind="mcp", id="one", config=config, secrets={"WORD": "apricot"})
    assert outcome["operation"] is not None
    eventually(lambda: [row["service"]["tools"] for row in world.rows("mcp").values()] == [9, 9])


def test_a_review_says_that_a_suites_hooks_get_its_secret_options(world):
    kit(world, word={"title": "Word"}, token={"title": "Access token", "sensitive": True})
    assert "its hooks are given these secret options: Access token\n" in world.run("install", "kit").stdout


def test_an_answer_that_was_moved_stays_secret_until_it_is_typed_again_as_plain(world):
    kit(world, word={"title": "Word"})
    world.cli("install", "kit", "--yes", "--option", "word=apricot")
    world.cli("configure", "kit", "--secret", "word")
    world.cli("configure", "kit", "--option", "word=bramble")
    assert world.call("suites", "env", text="WORD") == "[redacted]"
    assert "--option word=" in world.run("configure", "kit", "--plain", "word").stderr
    world.cli("configure", "kit", "--option", "word=colour", "--plain", "word")
    assert world.call("suites", "env", text="WORD") == "colour"


def test_the_copies_that_we_keep_of_declarations_hold_no_value(world):
    server = {"command": sys.executable, "args": ["apricot", "--team", "bramble"], "env": {"WORD": "chestnut"}}
    remote = {"url": f"{NOWHERE}/mcp?team=damson", "headers": {"X-Team": "elderberry"}}
    write(world.home.agents, {"mcp.json": {"mcpServers": {"one": server, "two": remote}}})
    write(world.home.agents, {"hooks.json": {"hooks": {"Stop": [{"command": "notify fennel"}]}}})
    guards = [
        {"command": "WORD=ginger check --team hazel -H 'X-Team: juniper'"},
        {"command": "check", "args": ["kumquat"]},
    ]
    write(world.workspace, {".claude/settings.json": {"hooks": {"PreToolUse": guards}}})
    world.cli("workspace", "trust", world.workspace, "--yes")
    copies = eventually(lambda: len(found := list(world.home.root.glob("last-good/*.json"))) == 2 and found)
    kept = "".join(file.read_text() for file in (*copies, world.home.state_file))
    assert "WORD=[redacted] check --team [redacted]" in world.home.state_file.read_text()
    assert [word for word in WORDS if word in kept] == []
