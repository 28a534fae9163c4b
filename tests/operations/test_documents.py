"""The user's own documents, hooks and language servers, over HTTP."""

import os

from tests.rig.files import skill, write
from tests.rig.languages import PYTHON
from tests.rig.waiting import eventually

MANIFEST = {".claude-plugin/plugin.json": {"name": "kit"}}


def refusal(world, route, **body):
    reply = world.request("POST", route, json=body).json()
    return reply["code"], [item["field"] for item in reply["fields"]]


def test_renaming_a_command_moves_its_file_and_keeps_how_it_was_saved(world):
    write(
        world.home.agents, {"commands/old.md": "\ufeff---\r\ntheirs: 1\r\n---\r\nGo\r\n", "commands/taken.md": "Stay"}
    )
    key = "commands:@user/old"
    body = {"kind": "commands", "id": key, **world.get("documents/draft", id=key)}
    for name, code in {"taken": "duplicate", "../up": "bad-name"}.items():
        assert refusal(world, "documents/save", name=name, **body) == (code, ["name"])
    world.post("documents/save", name="new", **body | {"text": f"{body['text']}On\n"})
    assert (
        world.home.agents / "commands/new.md"
    ).read_bytes() == "\ufeff---\r\ntheirs: 1\r\n---\r\nGo\r\nOn\r\n".encode()
    assert sorted(world.rows("commands")) == ["new", "taken"]
    world.cli("undo")
    assert sorted(world.rows("commands")) == ["old", "taken"]


def test_a_suites_skill_is_read_only_and_its_copy_has_its_attachments(world):
    suite = write(world.root / "kit", MANIFEST | {"skills/one/SKILL.md": skill("one"), "skills/one/bin/run.sh": "true"})
    (suite / "skills/one/bin/run.sh").chmod(0o755)
    world.install("kit", source=suite)
    key = "skills:kit/kit/one"
    assert refusal(world, "documents/save", kind="skills", id=key, name="one", text=skill("one"))[0] == "not-yours"
    assert refusal(world, "documents/delete", id=key)[0] == "not-yours"
    world.post("documents/save", kind="skills", name="mine", text=skill("mine"), copyOf=key)
    assert os.access(world.home.agents / "skills/mine/bin/run.sh", os.X_OK)


def test_a_hooks_switch_stays_with_it_when_another_is_removed(world):
    write(world.home.agents, {"hooks.json": {"Stop": [{"command": "first"}, {"command": "second"}]}})
    world.switch("hooks", "Stop", False)
    write(world.home.agents, {"hooks.json": {"Stop": [{"command": "second"}]}})
    eventually(
        lambda: [(row["description"], row["enabled"]) for row in world.rows("hooks").values()] == [("second", True)]
    )


def test_a_suites_language_server_is_changed_by_an_override_that_keeps_its_secrets(world):
    suite = write(
        world.root / "kit",
        MANIFEST | {".lsp.json": {"py": PYTHON | {"command": "absent", "env": {"API_KEY": "planted"}}}},
    )
    before = (suite / ".lsp.json").read_bytes()
    world.install("kit", source=suite)
    assert world.post("lsp-servers/restart", id="py")["diagnosis"]["problem"]["code"] == "program-missing"
    config = world.get("server-config", kind="lsp", id="py")["config"]
    bad = config | {"extensionToLanguage": {"a.b": "x"}}
    assert refusal(world, "server-config/save", kind="lsp", id="py", config=bad) == (
        "bad-entry",
        ["extensionToLanguage"],
    )
    world.post("server-config/save", kind="lsp", id="py", config=config | PYTHON)
    assert world.rows("lsp")["py"]["service"]["health"] == "unchecked"
    assert world.post("lsp-servers/restart", id="py")["diagnosis"] is None
    assert config["env"] == {"API_KEY": "planted"}
    assert "planted" in world.home.state_file.read_text()
    world.post("lsp-servers/remove", id="py")
    assert world.rows("lsp")["py"]["description"] == "absent"
    assert (suite / ".lsp.json").read_bytes() == before


def test_what_was_chosen_for_a_hook_or_a_persona_follows_it_to_its_new_id(world):
    write(world.home.agents, {"hooks.json": {"Stop": [{"command": "first"}]}, "agents/poet.md": "Rhyme."})
    world.post("presets/create", name="Quiet")
    places = [{"workspace": str(world.workspace)}, {"preset": "Quiet"}]
    for place in places:
        world.post("set-enabled", kind="hooks", names=["Stop"], enabled=False, **place)
    world.post("hooks/save", id=world.rows("hooks")["Stop"]["id"], event="Stop", matcher="", command="second")
    assert [world.get("selection", **place)["off"] for place in places] == [[world.rows("hooks")["Stop"]["id"]]] * 2

    route = {"provider": "", "model": "small", "effort": ""}
    world.post("personas/set-route", id="poet", route=route)
    world.post("documents/save", kind="personas", id="personas:@user/poet", name="bard", text="Rhyme.")
    assert world.get("persona", id="bard")["terms"]["route"] == route


def test_a_language_server_is_a_user_of_its_secret_and_does_not_keep_the_old_value(world):
    world.post("lsp-servers/add", name="py", config=PYTHON | {"env": {"KEY": "${DEMO_KEY}"}})
    assert world.post("lsp-servers/restart", id="py")["diagnosis"]["problem"]["code"] == "missing-secret"
    world.post("secrets/set", name="DEMO_KEY", value="planted")
    assert world.json("secret", "list")[0]["usedBy"] == ["py"]
    assert world.rows("lsp")["py"]["problems"] == []
