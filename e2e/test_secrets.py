"""Secrets on the real harness, and in Settings."""

import json

import httpx2
from playwright.sync_api import expect

from tests.fakes.oauth_server import Guarded
from tests.rig.files import write
from tests.rig.harness import headless
from tests.rig.mcp import fake
from tests.rig.notices import hooks_file
from tests.rig.secrets import spellings_of, stored_secrets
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
