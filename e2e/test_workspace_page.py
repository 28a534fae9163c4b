"""The Workspaces view, and our controls in the harness's composer."""

import json

import pytest
from playwright.sync_api import expect

from tests.rig.accessibility import violations_in
from tests.rig.browser import button, card, send
from tests.rig.files import skill, write
from tests.rig.harness import Web
from tests.rig.mcp import fake
from tests.rig.waiting import eventually


@pytest.fixture(autouse=True)
def library(world):
    write(world.home.agents, {"skills/mine.md": skill("mine"), "skills/other.md": skill("other")})
    world.install("site-kit")
    world.add_server("one", fake())


def tab(page, name):
    page.get_by_role("navigation", name="Resources").get_by_title(name, exact=True).click()


def test_a_folders_scope_is_edited_explained_trusted_and_saved_as_a_preset(world, page):
    write(world.workspace, {".claude/skills/deploy/SKILL.md": skill("deploy")})
    page.get_by_role("link", name="Workspaces").click()
    button(page, "Add folder").click()
    page.get_by_role("textbox", name="Folder").fill(str(world.workspace))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="project")).to_be_visible()
    expect(page.get_by_role("main").get_by_title(str(world.workspace))).to_be_visible()
    expect(button(page, "turn on here")).to_have_attribute("aria-pressed", "true")
    tab(page, "Skills")
    card(page, "other").get_by_role("switch").click()
    expect(card(page, "other")).to_contain_text("Left out here")
    expect(page.get_by_role("region", name="Cost")).to_contain_text("down from")
    expect(page.get_by_text("It applies to sessions that have not started.")).to_be_visible()
    assert world.rows("skills")["other"]["enabled"]

    tab(page, "MCP")
    card(page, "one").click()
    page.get_by_label("Use die").click()
    expect(page.get_by_label("Use die")).not_to_be_checked()
    page.keyboard.press("Escape")
    button(page, "Review").click()
    button(page, "Trust").click()
    button(page, "What the model gets").click()
    expect(page.get_by_role("dialog")).to_contain_text("project/.claude/skills, which shadows workshop/site-kit")
    button(page, "Left out 3").click()
    expect(page.get_by_role("dialog")).to_contain_text("mcp__one__die MCPThe scope leaves it out.")
    page.keyboard.press("Escape")

    button(page, "Save as preset").click()
    page.get_by_label("Name").fill("Review only")
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="Review only")).to_be_visible()
    tab(page, "Skills")
    button(page, "Disable all").click()
    expect(card(page, "mine")).to_contain_text("Left out here")
    button(page, "Use as scope").click()
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="project")).to_be_visible()
    assert world.json("explain")["skills"] == []

    write(world.workspace, {".dsh-scope.json": "{"})
    expect(page.get_by_text("Its last good content stays in force.")).to_be_visible()


def test_the_list_follows_the_harness_and_a_rule_outlives_its_workspace_until_it_is_moved(world, model, page):
    world.cli("link")
    web = Web(world, model)
    page.get_by_role("link", name="Workspaces").click()
    first, _ = (
        web.call("workspace/create", request={"path": str(write(world.root / name, {"file": ""}))})["workspace"]
        for name in ("shop", "notes")
    )
    listed = page.get_by_role("navigation", name="Workspaces").get_by_title(first["path"])
    listed.click()
    page.get_by_label("Agent preset").select_option("ptc")
    page.get_by_label("Permissions").select_option("danger-full-access")
    expect(page.get_by_label("Permissions")).to_have_value("")
    button(page, "Allow").click()
    expect(page.get_by_label("Permissions")).to_have_value("danger-full-access")
    web.call("workspace/delete", request={"workspaceId": first["workspaceId"]})
    expect(listed).to_contain_text("gone")
    button(page, "Move the rule").click()
    page.get_by_role("combobox", name="Workspace").select_option(str(world.root / "notes"))
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="notes")).to_be_visible()
    expect(page.get_by_label("Agent preset")).to_have_value("ptc")
    expect(listed).to_have_count(0)
    button(page, "Clear the rule").click()
    expect(page.get_by_label("Agent preset").locator(":checked")).to_have_text("Agent preset: inherit")


def test_the_composer_edits_the_scope_before_the_first_turn_and_picks_a_preset_at_any_time(world, model, context):
    world.cli("link")
    world.cli("preset", "create", "No servers")
    world.cli("disable", "mcp", "one", "--preset", "No servers")
    page = context.new_page()
    page.goto(Web(world, model).address)

    def pick(name):
        page.get_by_role("button", name="Extension preset").click()
        page.get_by_text(name, exact=True).last.click()
        expect(button(page, f"Extension preset: {name}")).to_be_visible()

    pick("No servers")
    button(page, "Workspace capabilities").click()
    frame = page.get_by_role("dialog", name="Workspace capabilities").frame_locator("iframe")
    button(frame, "Use the scope").click()
    expect(frame.locator("summary strong")).to_have_text(["Skills", "MCP", "Commands", "Suites"])
    total, chip = frame.locator("footer strong"), button(frame, "Load one on demand")
    before = total.inner_text()
    chip.click()
    expect(total).not_to_have_text(before)
    chip.click()
    expect(total).to_have_text(before)
    expect(total).to_be_in_viewport()
    card(frame, "mine").get_by_role("button").first.click()
    expect(card(frame, "mine")).to_contain_text("Does one thing.")
    assert violations_in(frame.locator("body")) == []
    frame.get_by_role("searchbox").fill("mine")
    button(frame, "Disable all").click()
    expect(card(frame, "mine").get_by_role("switch")).not_to_be_checked()
    frame.get_by_role("searchbox").fill("")
    card(frame, "one").get_by_role("button").first.click()
    frame.get_by_label("Use die").click()
    expect(frame.get_by_label("Use die")).not_to_be_checked()
    page.keyboard.press("Escape")
    expect(button(page, "Extension preset: Workspace scope")).to_be_visible()

    request = send(page, model, "Hello")
    assert sorted(request.skills) == ["deploy", "other"]
    assert len(request.tools) == 8
    expect(button(page, "Workspace capabilities")).to_have_count(0)
    (file,) = (world.root / "documents").rglob(".dsh-scope.json")
    assert json.loads(file.read_text())["default"]["skills"] == ["deploy", "other"]
    assert eventually(lambda: world.get("sessions", workspace=file.parent))[0]["skills"] == ["deploy", "other"]
    pick("No servers")
    request = send(page, model, "Again")
    assert sorted(request.skills) == ["deploy", "mine", "other"]
    assert request.tools == {}


def test_switches_and_a_budget_move_the_token_bar_and_one_undo_takes_the_budget_back(world, page):
    for kind in ("skills", "mcp"):
        world.cli("disable", kind, "--all")
    write(world.home.agents, {f"skills/s{n}.md": skill(f"s{n}", "Plans migrations. " * 20) for n in range(20)})
    world.post("workspaces/add", workspace=str(world.workspace))
    page.goto(f"{world.start()}/#/workspaces/skills")
    bar = page.get_by_role("region", name="Cost").first
    expect(bar).to_contain_text("≈2.0k tokens")
    chip = card(page, "s0").get_by_role("button", name="Load s0 on demand")
    chip.click()
    expect(chip).to_have_attribute("aria-pressed", "true")
    expect(bar).to_contain_text("On-demand index")
    chip.click()
    expect(bar).not_to_contain_text("On-demand index")

    page.get_by_role("button", name="Fit to a budget").click()
    page.get_by_label("Tokens in each request").fill("1,200")
    expect(page.get_by_role("dialog")).to_contain_text("with 12 more on demand")
    assert world.json("explain")["onDemand"] == []
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("button", name="On demand 12")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(bar).to_contain_text("≈2.0k tokens")
    page.get_by_role("searchbox").fill("migrate")
    card(page, "s0").wait_for()
    page.get_by_role("button", name="All on demand").click()
    expect(page.get_by_role("button", name="On demand 20")).to_be_visible()
