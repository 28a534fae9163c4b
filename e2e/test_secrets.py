"""Secrets on the real harness, and in Settings."""

import json
from pathlib import Path

import httpx2
from playwright.sync_api import expect

from tests.fakes.oauth_server import Guarded
from tests.rig.browser import open_tab
from tests.rig.files import write
from tests.rig.harness import headless
from tests.rig.mcp import fake
from tests.rig.notices import hooks_file
from tests.rig.secrets import files_holding, spellings_of, stored_secrets
from tests.rig.witness import Witness
from tests.services.test_oauth import begin, way_back


def test_the_model_gets_no_secret_from_a_server_a_hook_or_our_files(world, model):
    files = {
        ".claude-plugin/plugin.json": {"name": "kit", "userConfig": {"word": {"sensitive": True}}},
        "hooks/hooks.json": hooks_file(UserPromptSubmit='echo "The hook has $CLAUDE_PLUGIN_OPTION_WORD."'),
    }
    world.environment["SHELL_TOKEN"] = "windsor gardens"
    world.cli("link")
    world.cli("source", "add", write(world.root / "kit", files))
    world.cli("install", "kit", "--option", "word=paddington", "--yes")
    world.post("secrets/set", name="WORD", value="marmalade")
    world.add_server("one", fake(env={"STORED": "${WORD}", "PASSED": "${SHELL_TOKEN}"}))
    for name in ("STORED", "PASSED"):
        model.will_call("mcp__one__env", text=name)
    model.will_call("read", file_path=str(world.home.secrets_file))
    model.will_call("grep", pattern="marmalade|paddington", path=str(world.home.dsh / "loadout"))
    request, _ = headless(world, model)
    assert "The hook has [redacted]." in request.text
    results = json.dumps([block["content"] for block in request.blocks if block["type"] == "tool_result"])
    assert results.count("[redacted]") == 2
    assert "WORD" in results
    seen = (request.text + request.system + results).encode()
    secrets = ("marmalade", "paddington", "windsor gardens")
    assert [secret for secret in secrets if any(spelling in seen for spelling in spellings_of(secret))] == []


# Each is an ordinary word, by the place in which it is planted. A short one's base64 would be found by chance.
WORDS = {
    "store": "marmalade",
    "variable": "gooseberry",
    "argument": "butterscotch",
    "editor": "blackcurrant",
    "moved": "elderflower",
    "header": "gingerbread",
    "query": "shortbread",
    "client": "flapjacks",
    "language": "horseradish",
    "setting": "cauliflower",
    "sensitive": "blancmange",
    "answer": "peppermint",
    "imported": "watercress",
    "shell": "piccalilli",
}


def plant_words(witness):
    world, word = witness.world, WORDS
    witness.run("secret", "set", "STORED", input=word["store"])
    local = fake(env={"A": "${STORED}", "B": word["variable"], "C": "${TYPED}", "D": "${SHELL_TOKEN}"})
    local["args"] += ["--as", word["argument"]]
    chosen = {"values": {"env.B": "secret", "args.--as": "secret"}, "secrets": {"TYPED": word["editor"]}}
    witness.post("mcp-servers/test", config=local, **chosen)
    witness.done("mcp-servers/add", name="one", config=local, **chosen)

    # This one stands in the user's file and in the history before it moves.
    written = fake(env={"A": word["moved"]})
    world.add_server("two", written)
    witness.done("server-config/save", kind="mcp", id="mcp:@user/two", config=written, values={"env.A": "secret"})

    guarded = Guarded(world)
    remote = guarded.config | {
        "url": f"{guarded.config['url']}?team={word['query']}",
        "headers": {"X-Team": word["header"]},
    }
    remote["oauth"] = {"clientId": "me", "clientSecret": word["client"]}
    rows = world.post("server-config/values", kind="mcp", config=remote)
    values = {row["id"]: "secret" for row in rows if row["name"] in ("team", "X-Team", "clientSecret")}
    witness.done("mcp-servers/add", name="far", config=remote, values=values)

    language = {"command": "true", "extensionToLanguage": {".x": "x"}, "env": {"A": word["language"]}}
    language["initializationOptions"] = {"apiKey": word["setting"]}
    values = {row["id"]: "secret" for row in world.post("server-config/values", kind="lsp", config=language)}
    witness.done("lsp-servers/add", name="x", config=language, values=values)

    files = {
        ".claude-plugin/plugin.json": {"name": "kit", "userConfig": {"one": {"sensitive": True}, "two": {}}},
        "hooks/hooks.json": hooks_file(
            UserPromptSubmit='echo "Has $CLAUDE_PLUGIN_OPTION_ONE $CLAUDE_PLUGIN_OPTION_TWO."'
        ),
    }
    world.cli("source", "add", write(world.root / "kit", files))
    answers = ["--option", f"one={word['sensitive']}", "--option", f"two={word['answer']}"]
    witness.run("install", "kit", *answers, "--secret", "two", "--yes")
    pasted = json.dumps({"mcpServers": {"three": fake("paged", env={"A": word["imported"]})}})
    witness.run("import", "-", "--secret", "A", "--yes", input=pasted)


def test_a_secret_that_is_an_ordinary_word_gets_out_of_no_place_that_takes_one(world, model):
    world.environment["SHELL_TOKEN"] = WORDS["shell"]
    world.cli("link")
    witness, workspace = Witness(world), str(world.workspace)
    plant_words(witness)
    assert {*stored_secrets(world.home.root).values(), WORDS["shell"]} == set(WORDS.values())

    calls = [*(("one", name) for name in "ABCD"), ("two", "A"), ("three", "A")]
    for server, name in calls:
        world.settled(server)
        model.will_call(f"mcp__{server}__env", text=name)
        witness.run("mcp", "call", server, "env", json.dumps({"text": name}))
    request, stderr = headless(world, model)
    results = [block["content"] for block in request.blocks if block["type"] == "tool_result"]
    assert json.dumps(results).count("[redacted]") == len(calls)
    assert "Has [redacted] [redacted]." in request.text

    for kind in ("mcp", "lsp", "hooks"):
        for row in witness.get("resources", kind=kind):
            witness.read_every_route(workspace=workspace, id=row["id"], kind=kind, text="one", tokens=0, session="a")
    witness.get("suite", id="kit")
    for command in (["export"], ["lock", workspace, "--all"], ["doctor"], ["history"], ["configure", "kit"]):
        witness.run(*command)
    assert "one" in json.loads((world.workspace / ".dsh-loadout.lock").read_text())["mcpServers"]
    witness.hear("model", json.dumps([[each.system, each.blocks, each.tools] for each in model.requests]) + stderr)
    witness.hear("environment", Path(f"/proc/{world.daemon.pid}/environ").read_text())
    leaks = {
        place: [
            where for where, text in witness.heard.items() if any(map(text.encode().__contains__, spellings_of(word)))
        ]
        + files_holding(word, world.home.dsh, world.home.agents, world.workspace)
        for place, word in WORDS.items()
    }
    assert {place: found for place, found in leaks.items() if found} == {}


def test_deleting_a_server_in_the_page_offers_to_remove_its_secret(world, page):
    world.post("mcp-servers/add", name="one", config=fake(env={"A": "marmalade"}), values={"env.A": "secret"})
    open_tab(page, "MCP")
    page.get_by_role("button", name="Edit one").click()
    page.get_by_role("button", name="Delete").click()
    question = page.get_by_role("dialog", name="Delete one?")
    question.get_by_role("checkbox", name="ONE_A").check()
    question.get_by_role("button", name="Delete").click()
    expect(question).to_have_count(0)
    assert stored_secrets(world.home.root) == {}


def test_settings_adds_replaces_and_removes_a_secret_and_signs_out(world, page):
    guarded = Guarded(world)
    world.add_server("one", guarded.config)
    httpx2.get(way_back(begin(world)["url"]), trust_env=False)
    page.get_by_role("link", name="Settings").click()
    section, dialog = page.get_by_role("region", name="Secrets and sign-ins"), page.get_by_role("dialog")

    def enter(button, value, name=None):
        section.get_by_role("button", name=button).click()
        if name:
            dialog.get_by_label("Name").fill(name)
        dialog.get_by_label("Value").fill(value)
        dialog.get_by_role("button", name="Save").click()
        expect(dialog).to_have_count(0)

    enter("Add secret", "marmalade", "WORD")
    assert stored_secrets(world.home.root) == {"WORD": "marmalade"}
    enter("Replace", "sandwich")
    assert stored_secrets(world.home.root) == {"WORD": "sandwich"}
    expect(section).to_contain_text("no keychain was found")
    for verb in ("Remove", "Sign out"):
        section.get_by_role("button", name=verb).click()
        dialog.get_by_role("button", name=verb).click()
        expect(section.get_by_role("button", name=verb)).to_have_count(0)
    assert world.get("credentials") == {"secrets": [], "signIns": []}
