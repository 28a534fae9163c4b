import json

import pytest

from dsh_loadout.formats.jsonc import parse
from tests.rig.files import pack, write
from tests.rig.mcp import fake
from tests.rig.secrets import files_holding
from tests.rig.waiting import eventually

MINE = """\ufeff{
\t// Kept in my dotfiles
\t"mcpServers": {
\t\t"one": {
\t\t\t"command": "absent", // for now
\t\t\t"args": ["--token", "planted-flag"],
\t\t\t"env": {"API_KEY": "planted-env"},
\t\t\t"theirOwnKey": 1,
\t\t},
\t},
}
""".replace("\n", "\r\n")


def save(world, stored, config, **more):
    body = {"kind": "mcp", "id": stored["id"], "config": config, "revision": stored["revision"], **more}
    return world.request("POST", "server-config/save", json=body).json()


def stored_config(world, name="one"):
    return world.get("server-config", kind="mcp", id=name)


@pytest.fixture
def file(world):
    target = write(world.root, {"dotfiles/mcp.json": MINE}) / "dotfiles/mcp.json"
    world.home.agents.mkdir()
    (world.home.agents / "mcp.json").symlink_to(target)
    return target


@pytest.fixture
def suite(world):
    declared = fake(env={"ROOT": "${CLAUDE_PLUGIN_ROOT}"}, toolCallTimeoutMs=7000, disabledTools=["die"])
    return write(world.root / "kit", {".claude-plugin/plugin.json": {"name": "kit"}, ".mcp.json": {"one": declared}})


def test_an_edit_changes_only_its_part_keeps_masked_secrets_and_is_undone_exactly(world, file):
    stored = stored_config(world)
    assert "planted" not in json.dumps(stored)
    save(world, stored, stored["config"] | {"command": "other", "args": ["-v", "--token", "[redacted]"]})
    expected = MINE.replace('"absent"', '"other"').replace('["--token"', '["-v", "--token"')
    assert file.read_bytes() == expected.encode()
    assert (world.home.agents / "mcp.json").is_symlink()
    world.add_server("two", {"url": "http://127.0.0.1:9/${UNSET}"})
    assert parse(file.read_text("utf-8-sig"), "")["mcpServers"]["two"] == {
        "type": "http",
        "url": "http://127.0.0.1:9/${UNSET}",
    }
    world.post("mcp-servers/remove", id="two")
    assert file.read_bytes() == expected.encode()
    for _ in range(3):
        world.post("undo")
    assert file.read_bytes() == MINE.encode()


def test_a_save_from_an_editor_that_the_file_has_outrun_is_a_conflict(world, file):
    stored = stored_config(world)
    file.write_bytes(theirs := MINE.replace("absent", "theirs").encode())
    assert save(world, stored, stored["config"])["code"] == "file-changed"
    assert file.read_bytes() == theirs


def test_a_file_that_does_not_parse_is_not_written(world, file):
    file.write_text("{ oops")
    reply = world.request("POST", "mcp-servers/add", json={"name": "two", "config": fake()}).json()
    assert reply["code"] == "bad-syntax"
    assert file.read_text() == "{ oops"


def test_what_is_refused_names_its_field_and_leaves_nothing_behind(world, file):
    for change, field in [
        ({"name": "one"}, "name"),
        ({"name": "a b"}, "name"),
        ({"config": {}}, "command"),
        ({"config": {"type": "smoke"}}, "type"),
        ({"config": {"url": "example.invalid"}}, "url"),
        ({"config": {"command": "x", "args": "one string"}}, "args"),
        ({"config": {"url": "http://127.0.0.1:9", "headers": {"A": "b\r\nC: d"}}}, "headers"),
        ({"config": {"command": "x", "env": {"A": "half[redacted]"}}}, "env"),
        ({"policy": {"toolCallTimeoutMs": 0}}, "policy.toolCallTimeoutMs"),
    ]:
        body = {"name": "two", "config": fake(), "policy": {"startupTimeoutMs": 5}} | change
        assert [item["field"] for item in world.request("POST", "mcp-servers/add", json=body).json()["fields"]] == [
            field
        ]
    assert file.read_bytes() == MINE.encode()
    assert not world.home.state_file.exists()


def test_a_timeout_is_the_users_then_the_suites_then_the_default(world, suite):
    world.install("kit", source=suite)

    def after(**policy):
        stored = stored_config(world)
        save(world, stored, stored["config"], policy=policy)
        timeouts = stored_config(world)["policy"]
        return [
            (timeouts[name]["effective"], timeouts[name]["source"])
            for name in ("toolCallTimeoutMs", "startupTimeoutMs")
        ]

    assert after() == [(7000, "suite"), (30_000, "default")]
    assert after(toolCallTimeoutMs=5, startupTimeoutMs=9000) == [(5, "user"), (9000, "user")]
    assert after(toolCallTimeoutMs=None) == [(7000, "suite"), (9000, "user")]
    assert not stored_config(world)["overridden"]


def test_a_suites_server_is_given_its_copy_and_is_changed_by_an_override(world, suite):
    world.install("kit", source=pack(suite, world.root / "archive"))
    copy, stored = world.get("suite", id="kit")["folder"], stored_config(world)
    assert world.call("one", "env", text="CLAUDE_PLUGIN_ROOT") == copy
    assert world.call("one", "env", text="ROOT") == copy
    assert world.call("one", "die") == "tool-denied"
    assert save(world, stored, stored["config"] | {"sandbox": True})["code"] == "unknown-field"
    save(world, stored, stored["config"] | {"env": {"ROOT": "mine"}})
    assert world.call("kit__one", "env", text="ROOT") == "mine"
    assert "mine" not in (world.root / copy / ".mcp.json").read_text()
    world.post("mcp-servers/reset", id="one")
    assert world.call("one", "env", text="ROOT") == copy


def test_nothing_of_a_suites_runs_until_it_is_installed_or_after_it_changes_until_that_is_approved(world, suite):
    log = world.root / "log"
    write(suite, {".mcp.json": {"one": fake(env={"FAKE_LOG": str(log), "A": "${WANTED:-none}"})}})
    world.install(source=suite)
    reviewed = world.get("suite", id="kit")
    assert reviewed["review"]["secrets"][0]["name"] == "WANTED"
    assert not log.exists()
    world.install("kit")
    world.settled("one")
    write(suite, {".mcp.json": {"one": fake(env={"FAKE_LOG": str(log), "A": "${ANOTHER:-none}"})}})
    eventually(lambda: world.rows("mcp")["one"]["standing"] == "unapproved")
    assert world.call("one", "echo") == "unapproved"
    assert world.get("explain")["tools"] == []
    assert log.read_text() == "started\n"
    assert world.request("POST", "mcp-servers/probe", json={"id": "one"}).json()["code"] == "unapproved"
    world.post("mcp-servers/approve", id="one", revision=world.get("mcp-server", id="one")["revision"])
    assert world.call("one", "echo", text="hi") == "hi"


def test_a_draft_is_tested_without_being_saved(world):
    assert world.post("mcp-servers/test", config=fake())["tools"] == 9
    assert world.post("mcp-servers/test", config=fake("crash"))["diagnosis"]["exitCode"] == 1
    assert world.rows("mcp") == {}
    assert world.get("operations") == []
    assert not world.home.agents.exists()


def test_a_trial_of_a_tool_that_may_change_things_must_be_confirmed_and_a_large_result_is_capped(world):
    world.add_server("one", fake())
    assert world.request("POST", "mcp-servers/call", json={"id": "one", "tool": "die"}).json()["code"] == "unconfirmed"
    trial = world.post("mcp-servers/call", id="one", tool="echo", arguments={"text": "x" * 5_000_000})
    assert trial["result"] is None
    assert len(trial["raw"]) == 60_001


def test_a_stored_secret_reaches_its_server_and_no_reply_log_or_other_file(world):
    world.run("secret", "set", "STORED", input='planted "value"', stdin=None)
    world.add_server("one", fake(env={"GIVEN": "${STORED}"}))
    assert world.call("one", "env", text="GIVEN") == "[redacted]"
    assert world.json("secret", "list") == [{"name": "STORED", "usedBy": ["one"]}]
    with world.socket() as socket:
        assert "planted" not in str([socket.recv(), stored_config(world), world.get("mcp-server", id="one")])
    assert files_holding('planted "value"', world.root) == []
    assert world.home.secrets_file.stat().st_mode & 0o777 == 0o600
    world.cli("secret", "remove", "STORED", "--yes")
    assert world.call("one", "echo") == "missing-secret"


def test_the_mcp_commands_from_a_shell(world):
    command = fake()
    assert "with 9 tools." in world.cli(
        "mcp", "add", "one", "--env", "A=b=c", "--", command["command"], *command["args"]
    )
    assert world.cli("mcp", "call", "one", "env", '{"text": "A"}') == "b=c\n"
    assert world.run("mcp", "call", "one", "fail").returncode == 1
    world.cli("disable", "tools", "mcp__one__echo")
    assert [tool["name"] for tool in world.json("mcp", "tools", "one") if tool["denied"]] == ["echo"]
    assert "is switched off" in world.run("mcp", "call", "one", "echo").stderr
    assert world.json("mcp", "probe", "one")["tools"] == 9
    world.cli("mcp", "remove", "one")
    assert (
        "is not set" in world.run("mcp", "add", "two", "--url", "http://127.0.0.1:9", "--header", "A: ${UNSET}").stderr
    )
    assert world.run("mcp", "probe", "two").returncode == 1
    assert list(world.rows("mcp")) == ["two"]
