"""Ordinary values that look like secrets, in every place that takes a value. Each can be read and edited."""

import json

import pytest

from tests.rig.files import pack, write
from tests.rig.mcp import fake
from tests.rig.servers import serving
from tests.rig.waiting import eventually

VARIABLES = {
    "TZ": "Europe/Berlin",
    "PYTHONPATH": "/srv/lib",
    "MAX_TOKENS": "4096",
    "TOKEN_FILE": "token.txt",
    "SORT_KEY": "created",
    "AUTH_MODE": "device",
    "TENANT_ID": "3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b",
    "GOOGLE_APPLICATION_CREDENTIALS": "/srv/account.json",
}
ARGUMENTS = ["--key-file", "server.pem", "--max-tokens=99", "-p8080:80", "https://a.invalid/?limit=10"]
LANGUAGE = {"extensionToLanguage": {".x": "x"}, "settings": {"keywordCase": "upper"}}
PLUGIN = {".claude-plugin/plugin.json": {"name": "kit"}}


def config_of(world, name, kind="mcp"):
    return world.get("server-config", kind=kind, id=name)["config"]


def saved(world, kind="mcp"):
    return json.loads((world.home.agents / f"{kind}.json").read_text())[f"{kind}Servers"]


def hooks(command):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}


@pytest.mark.parametrize(("kind", "more"), [("mcp", {}), ("lsp", LANGUAGE)])
def test_a_servers_variables_and_arguments_come_back_as_they_are_and_can_be_edited(world, kind, more):
    config = fake(*ARGUMENTS, env=VARIABLES, **more)
    world.post(f"{kind}-servers/add", name="one", config=config)
    assert config_of(world, "one", kind) == config
    row = world.rows(kind)["one"]
    assert json.loads(world.get("document", id=row["id"])["declaration"]) == config
    assert row["description"].endswith(" ".join(ARGUMENTS))
    edited = config | {"env": VARIABLES | {"TZ": "Europe/Paris"}}
    world.post("server-config/save", kind=kind, id="one", config=edited)
    assert saved(world, kind) == {"one": edited}


def test_they_are_not_taken_for_secrets_and_do_not_alter_a_trials_result(world):
    variables = [word for name, value in VARIABLES.items() for word in ("--env", f"{name}={value}")]
    world.cli("mcp", "add", "one", *variables, "--", fake()["command"], *fake(*ARGUMENTS)["args"])
    assert world.get("secrets") == []
    assert {name: world.call("one", "env", text=name) for name in VARIABLES} == VARIABLES


def test_an_address_is_edited_around_its_masked_token(world):
    world.add_server("one", {"url": "http://127.0.0.1:9/mcp?project=acme&token=planted"})
    config = config_of(world, "one")
    assert config["url"] == "http://127.0.0.1:9/mcp?project=acme&token=[redacted]"
    world.post("server-config/save", kind="mcp", id="one", config=config | {"url": config["url"].replace("acme", "b")})
    assert saved(world)["one"]["url"] == "http://127.0.0.1:9/mcp?project=b&token=planted"


def test_a_value_kept_plain_is_shown_after_a_restart_and_a_new_value_in_its_place_is_not(world):
    config = fake("--token", "lexer", env={"API_KEY": "colour"})
    world.add_server("one", config, values={"env.API_KEY": "plain", "args.--token": "plain"})
    world.kill_daemon()
    assert config_of(world, "one") == config
    assert world.rows("mcp")["one"]["description"].endswith("--token lexer")
    assert world.call("one", "env", text="API_KEY") == "colour"
    world.post("server-config/save", kind="mcp", id="one", config=config | {"env": {"API_KEY": "planted"}})
    assert config_of(world, "one")["env"] == {"API_KEY": "[redacted]"}


def test_a_saved_header_is_shown_once_it_is_marked_plain_and_masked_again_by_undo(world):
    world.add_server("one", {"url": "http://127.0.0.1:9/mcp", "headers": {"X-Team": "blue"}})
    masked = config_of(world, "one")
    world.post("server-config/save", kind="mcp", id="one", config=masked, values={"headers.X-Team": "plain"})
    assert config_of(world, "one")["headers"] == {"X-Team": "blue"}
    world.cli("undo")
    assert config_of(world, "one")["headers"] == {"X-Team": "[redacted]"}


def test_marking_a_value_of_a_suites_language_server_plain_makes_no_override(world):
    manifest = {"name": "kit", "lspServers": {"one": fake(env=VARIABLES, **LANGUAGE)}}
    world.install("kit", source=write(world.root / "kit", {".claude-plugin/plugin.json": manifest}))
    config = config_of(world, "one", "lsp")
    world.post("server-config/save", kind="lsp", id="one", config=config, values={"env.TZ": "plain"})
    assert world.get("server-config", kind="lsp", id="one")["overridden"] is False


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ('echo "holds secrets: do not read"', 'echo "holds secrets: do not read"'),
        ("echo --token planted", "echo --token [redacted]"),
    ],
)
def test_one_word_of_a_hook_can_be_changed(world, command, shown):
    write(world.home.agents, {"hooks.json": hooks(command)})
    key = world.rows("hooks")["Stop"]["id"]
    assert world.get("hook", id=key)["command"] == shown
    world.post("hooks/save", id=key, event="Stop", matcher="", command=shown.replace("echo", "printf"))
    assert json.loads((world.home.agents / "hooks.json").read_text()) == hooks(command.replace("echo", "printf"))


def test_a_servers_complaint_reads_as_it_is(world):
    complaint = "API_KEY: variable is required"
    world.add_server("one", {"command": "sh", "args": ["-c", f"echo '{complaint}' >&2; exit 1"]})
    assert complaint in world.get("mcp-server", id="one")["diagnosis"]["details"]


def test_a_harness_fragment_has_each_ordinary_value_and_reads_a_variable_for_each_masked_one(world):
    config = {
        "command": "x",
        "args": ["https://a.invalid/?project=acme&key=planted"],
        "env": VARIABLES | {"KEY": "planted"},
    }
    request = {"change": "add", "name": "one", "config": config}
    patch = world.post("harness-servers/preview", **request)
    assert [value for value in VARIABLES.values() if value not in patch["fragment"]] == []
    assert "?project=acme&key=${process.env.ONE_KEY}" in patch["fragment"]
    assert 'KEY: !!js "process.env.ONE_KEY_2"' in patch["fragment"]
    assert patch["variables"] == ["ONE_KEY", "ONE_KEY_2"]
    world.post("harness-servers/write", **request, fragment=patch["fragment"])
    edit = {"change": "edit", "name": "one", "config": config_of(world, "one")}
    fragment = world.post("harness-servers/preview", **edit)["fragment"]
    world.post("harness-servers/write", **edit, fragment=fragment)
    assert "redacted" not in fragment + world.home.patch_file.read_text()
    assert world.home.patch_file.read_text().count("key=planted") == 2


def test_an_updates_difference_and_review_hide_only_what_is_in_the_store(world):
    archive = world.root / "kit.tar.gz"
    address = world.cleanup.enter_context(serving(lambda request: request.answer(200, archive.read_bytes())))

    def publish(limit):
        command = f"curl 'https://a.invalid/?limit={limit}&token=theirs{limit}' -d banana"
        folder = write(world.root / "kit", PLUGIN | {"hooks/hooks.json": hooks(command)})
        pack(folder, world.root / "kit")

    publish(10)
    world.install("kit", source=f"{address}/kit.tar.gz")
    world.post("secrets/set", name="MINE", value="banana")
    publish(99)
    world.cli("source", "refresh")
    update = world.get("suite/update", id="kit")
    assert [run["command"] for run in update["review"]["runs"]] == [
        "curl 'https://a.invalid/?limit=99&token=theirs99' -d [redacted]"
    ]
    assert "?limit=10&token=theirs10' -d [redacted]" in update["files"][0]["diff"]


def test_a_projects_hooks_and_servers_are_reviewed_as_they_are(world):
    command, url = "check --token theirs", "http://127.0.0.1:9/mcp?key=theirs"
    write(
        world.workspace, {".claude/settings.json": hooks(command), ".mcp.json": {"mcpServers": {"one": {"url": url}}}}
    )
    review = world.get("workspaces/review", workspace=str(world.workspace))
    assert {item["runs"] for item in review["resources"]} == {command, url}
    hook = eventually(lambda: world.rows("hooks").get("Stop"))
    assert world.get("hook", id=hook["id"])["command"] == command


def test_a_trial_masks_a_credential_from_the_shell_and_no_ordinary_variable(world):
    world.environment |= {"TZ": "Europe/Berlin", "DB_PASS": "marmalade"}
    world.add_server("one", fake(env={"ZONE": "${TZ}", "WORD": "${DB_PASS}"}))
    assert [world.call("one", "env", text=name) for name in ("ZONE", "WORD")] == ["Europe/Berlin", "[redacted]"]
