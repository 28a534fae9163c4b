"""The page shows a shared file before it is written, and the file then gives a teammate's model the same server."""

import json
import shutil

from playwright.sync_api import expect

from tests.rig.accessibility import violations_in
from tests.rig.browser import button
from tests.rig.harness import headless
from tests.rig.mcp import fake
from tests.rig.waiting import eventually


def test_what_is_chosen_in_the_preview_is_what_a_teammates_session_gets(world, model, page):
    world.add_server("team", fake(env={"TEAM": "acme", "DB_PASS": "quince"}))
    world.add_server("private", fake())
    world.post("workspaces/add", workspace=str(world.workspace))
    page.get_by_role("link", name="Workspaces").click()
    button(page, "Share with team").click()
    written = page.get_by_role("region", name="What will be written")
    page.get_by_label("Include team").check()
    expect(written).to_contain_text('"TEAM": "${TEAM_TEAM}"')
    page.get_by_label("Plain: TEAM_TEAM").check()
    expect(written).to_contain_text('"TEAM": "acme"')
    assert violations_in(page.get_by_role("dialog")) == []
    shown = written.locator("pre").text_content()
    button(page, "Write the lock file").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert (world.workspace / ".dsh-loadout.lock").read_text() == shown

    page.close()
    shutil.rmtree(world.home.agents)
    world.cli("sync", "--yes")
    world.post("secrets/set", name="TEAM_DB_PASS", value="their own")
    world.cli("link")
    assert {name.split("__")[1] for name in headless(world, model)[0].tools} == {"team"}


def test_copying_an_export_gives_what_was_chosen_and_remembers_the_plain_values(world, page):
    world.add_server("team", fake(env={"TEAM": "acme"}))
    world.add_server("private", fake())
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Settings").click()
    button(page, "Export servers").click()
    page.get_by_label("Include private").uncheck()
    page.get_by_label("Plain: TEAM_TEAM").check()
    expect(page.get_by_role("dialog")).to_contain_text('"TEAM": "acme"')
    button(page, "Copy").click()
    eventually(lambda: '"TEAM": "acme"' in world.get("export")["text"])
    copied = json.loads(page.evaluate("navigator.clipboard.readText()"))
    assert copied == {"mcpServers": {"team": fake(env={"TEAM": "acme"})}}
