"""Importing, sharing, the doctor and translation, in the page and with a real harness."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.rig.browser import button, card, open_tab
from tests.rig.files import skill, snapshot, write
from tests.rig.harness import DSH, headless
from tests.rig.mcp import fake


def test_the_first_run_offers_an_import_which_reaches_the_model_and_is_undone(world, model, page):
    files = {
        ".cursor/mcp.json": {
            "mcpServers": {"one": fake(env={"API_KEY": "planted"}), "two": fake("paged", envFile=".env")}
        },
        ".claude/skills/notes/SKILL.md": skill("notes"),
    }
    write(world.root / "home", files)
    world.cli("link")
    page.reload()
    expect(page.get_by_text("Found in Cursor, Claude Code: 3 to import.")).to_be_visible()
    button(page, "Review").click()
    expect(card(page, "two")).to_contain_text("“envFile” has no equivalent")
    page.get_by_label("Import two").uncheck()
    button(page, "Import 2").click()
    expect(page.get_by_text("Found in")).to_be_hidden()
    request, _ = headless(world, model)
    assert "notes" in request.skills
    assert {name.split("__")[1] for name in request.tools} == {"one"}
    page.get_by_role("link", name="Activity").click()
    page.get_by_role("main").get_by_role("button", name="Undo").first.click()
    page.get_by_role("link", name="Library").click()
    expect(page.get_by_text("3 to import")).to_be_visible()
    assert snapshot(world.home.agents) == {}
    assert world.get("secrets") == []


def test_pasted_text_asks_about_a_clash_and_the_export_shows_variables(world, page, provoked):
    provoked += ["import/preview"]
    world.add_server("one", fake())
    page.get_by_role("link", name="Settings").click()
    button(page, "Import").click()
    button(page, "Pasted text").click()
    box = page.get_by_role("textbox", name="Pasted text")
    box.fill('{"one": ')
    expect(box).to_have_attribute("aria-invalid", "true")
    box.fill('{"one": {"command": "other", "env": {"TOKEN": "planted"}}}')
    page.get_by_label("The name one is taken").select_option("replace")
    button(page, "Import 1").click()
    button(page, "Export servers").click()
    expect(page.get_by_role("dialog")).to_contain_text('"TOKEN": "${ONE_TOKEN}"')


def test_a_workspace_with_a_lock_file_offers_the_sync(world, page):
    world.install("site-kit")
    world.add_server("one", fake(env={"KEY": "${TEAM_KEY}"}))
    world.post("workspaces/add", workspace=str(world.workspace))
    page.get_by_role("link", name="Workspaces").click()
    button(page, "Share with team").click()
    page.get_by_label("Include one").check()
    button(page, "Write the lock file").click()
    expect(page.get_by_role("dialog")).to_contain_text("A teammate will not get")
    page.keyboard.press("Escape")
    world.cli("uninstall", "site-kit", "--yes")
    world.post("mcp-servers/remove", id="one")
    expect(page.get_by_text("2 differences from its team's lock file")).to_be_visible()
    button(page, "Review and sync").click()
    expect(page.get_by_role("dialog")).to_contain_text("stdio_server.py")
    button(page, "Sync").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_text("secrets that you have not set: TEAM_KEY")).to_be_visible()
    assert world.run("sync", "--check").returncode == 0


@pytest.mark.parametrize("damage", ["[]\n{}", "{}- id: [\n", "{}- {{id: a, id: b}}\n"])
def test_the_doctor_repairs_a_patch_file_that_stops_the_real_harness(world, model, page, damage):
    world.cli("link")
    world.install("site-kit")
    world.home.patch_file.write_text(damage.format(world.home.patch_file.read_text()))
    assert subprocess.run([DSH, "--profile", "headless", "Hi"], env=world.environment, capture_output=True).returncode
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Settings").click()
    health = page.get_by_role("region", name="Health")
    expect(health).to_contain_text("The harness cannot start with this file")
    button(page, "Copy the report").click()
    assert "error   patches" in page.evaluate("navigator.clipboard.readText()")
    button(page, "Repair").click()
    expect(health).not_to_contain_text("Problem")
    assert "deploy" in headless(world, model)[0].skills


def test_translation_is_off_at_first_goes_through_the_harness_once_and_spares_names_code_and_the_model(
    world, model, page, shared_web
):
    body = "Run `make it` on src/main.py now.\n\n```sh\necho one\n\necho two\n```"
    write(world.home.agents, {"skills/notes.md": skill("notes", "Takes notes.", body)})
    world.cli("link")
    web = shared_web()
    assert (
        world.request("POST", "translate", json={"language": "zh", "texts": ["Hi there"]}).json()["code"]
        == "translation-off"
    )
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("switch", name="Translate descriptions").click()
    button(page, "简体中文").click()
    page.goto(f"{world.start()}/#/library/skills")
    expect(card(page, "notes")).to_contain_text("译TAKES NOTES.")
    expect(card(page, "notes")).not_to_contain_text("Takes notes.")
    button(page, "对照").click()
    card(page, "notes").click()
    expect(page.locator(".markdown")).to_have_text(
        "译RUN make it ON src/main.py NOW. Run make it on src/main.py now. echo one echo two"
    )
    page.reload()
    expect(page.locator(".markdown")).to_contain_text("译RUN")
    assert sorted(model.translated) == ["Run ⟦0⟧ on ⟦1⟧ now.", "Takes notes."]
    assert web.session().say().skills["notes"] == "Takes notes."

    page.goto(f"{world.start()}/#/settings")
    button(page, "使用默认值：语言").click()
    button(page, "Use default: Translate descriptions and documents").click()
    page.get_by_role("link", name="Library").click()
    open_tab(page, "Skills")
    expect(page.get_by_role("group", name="Text")).to_be_hidden()
