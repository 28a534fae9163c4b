"""The editors of documents, hooks and language servers."""

import json

from playwright.sync_api import expect

from tests.rig.browser import PASTE, button, card, code_in, open_tab
from tests.rig.files import skill, write
from tests.rig.languages import PYTHON
from tests.rig.mcp import fake


def write_source(page, text):
    source = page.get_by_role("textbox", name="Source")
    source.press("ControlOrMeta+A")
    page.keyboard.insert_text(text)


def name_box(page):
    return page.get_by_role("textbox", name="Name", exact=True)


def test_a_skill_is_written_checked_previewed_renamed_and_never_saved_over_an_outside_edit(world, page, provoked):
    provoked += ["documents/save"]
    open_tab(page, "Skills")
    button(page, "New skill").click()
    name_box(page).fill("notes")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("“description” is missing")
    expect(button(page, "Save")).to_be_disabled()
    write_source(page, "---\nname: notes\n# mine\ndescription: Use when: asked\ntheirs: 1\n---\n# Heading")
    expect(dialog).to_contain_text("Line 4 is not YAML")
    expect(dialog.locator(".cm-line").get_by_text("Heading")).to_have_css("font-weight", "700")
    button(page, "Preview").click()
    expect(dialog.get_by_role("heading", name="Heading")).to_be_visible()
    button(page, "Save").click()
    card(page, "notes").get_by_role("switch").click()
    button(page, "Edit notes").click()
    name_box(page).fill("memo")
    button(page, "Save").click()
    expect(card(page, "memo").get_by_role("switch")).not_to_be_checked()
    file = world.home.agents / "skills/notes/SKILL.md"
    assert file.read_text().startswith("---\nname: memo\n# mine\ndescription: Use when: asked\ntheirs: 1\n---")

    button(page, "Edit memo").click()
    write_source(page, skill("memo", "Mine."))
    file.write_text(skill("memo", "Theirs."))
    button(page, "Save").click()
    expect(dialog).to_contain_text("changed by something else")
    button(page, "Delete").click()
    expect(card(page, "memo")).to_be_hidden()
    world.cli("undo")
    expect(card(page, "memo")).to_contain_text("Theirs.")


def test_a_suites_command_is_copied_and_a_personas_model_comes_from_the_harness(world, model, page, shared_web):
    world.install("release-kit")
    world.cli("link")
    shared_web()
    open_tab(page, "Commands")
    card(page, "/ship").get_by_role("link").click()
    button(page, "Make my own copy").click()
    page.get_by_label("Argument hint").fill("[a] [b]")
    button(page, "Save").click()
    expect(card(page, "/my-ship")).to_be_visible()
    assert 'argument-hint: "[a] [b]"\n' in (world.home.agents / "commands/my-ship.md").read_text()

    open_tab(page, "Personas")
    button(page, "New persona").click()
    name_box(page).fill("poet")
    write_source(page, skill("poet", more="model: sonnet\n"))
    expect(page.get_by_role("dialog")).to_contain_text("has no model “sonnet”")
    page.get_by_label("Model").select_option("deepseek-flash")
    page.get_by_label("Reasoning effort").select_option("low")
    button(page, "Save").click()
    expect(card(page, "poet")).to_be_visible()
    assert world.get("persona", id="poet")["terms"]["route"] == {
        "provider": "deepseek-official",
        "model": "deepseek-flash",
        "effort": "low",
    }


def test_a_hook_is_added_tried_edited_and_deleted_and_the_rest_of_its_file_stays(world, page, provoked):
    provoked += ["hooks/save"]
    file = (
        write(
            world.home.agents,
            {"hooks.json": '{\n  // mine\n  "hooks": {\n    "Stop": [{"hooks": [{"command": "true"}]}]\n  }\n}\n'},
        )
        / "hooks.json"
    )
    before = file.read_text()
    open_tab(page, "Hooks")
    button(page, "New hook").click()
    page.get_by_label("Matcher").fill("(")
    page.get_by_label("Command", exact=True).fill("cat >&2; exit 2")
    button(page, "Save").click()
    expect(page.get_by_label("Matcher")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Matcher").fill("Bash")
    button(page, "Save").click()
    card(page, "PreToolUse").get_by_role("link").click()
    page.get_by_text("Dry run").click()
    page.get_by_label("Input").fill('{"typed": "by me"}')
    button(page, "Run").click()
    expect(page.get_by_role("region", name="Recent runs")).to_contain_text(
        'exit code 2 · blockedstderr{"typed":"by me"}'
    )
    page.keyboard.press("Escape")
    button(page, "Edit PreToolUse").click()
    page.get_by_label("Timeout").fill("5")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert '"timeout": 5' in file.read_text()
    button(page, "Edit PreToolUse").click()
    button(page, "Delete").click()
    expect(card(page, "PreToolUse")).to_be_hidden()
    assert file.read_text() == before


def test_a_language_server_is_added_explained_when_it_fails_and_mended(world, page, provoked):
    provoked += ["lsp-servers/add"]
    world.post("lsp-servers/add", name="first", config=PYTHON)
    open_tab(page, "LSP")
    button(page, "Add server").click()
    name_box(page).fill("first")
    page.get_by_label("Command", exact=True).fill(fake()["command"])
    page.get_by_label("Arguments").fill("\n".join(fake("crash")["args"]))
    button(page, "Save").click()
    expect(page.get_by_label("Extensions and")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Extensions and").fill(".py=python\npyi: python")
    button(page, "Save").click()
    expect(name_box(page)).to_have_attribute("aria-invalid", "true")
    name_box(page).fill("second")
    button(page, "Save").click()
    card(page, "second").get_by_role("link").click()
    band = page.get_by_role("region", name="State")
    button(band, "Probe").click()
    expect(band).to_contain_text("It exited with code 1 while starting.")
    band.get_by_text("Diagnostic details").click()
    expect(band).to_contain_text("postgres://[redacted]@")
    expect(page.get_by_role("dialog")).to_contain_text(".py (goes to first")
    page.keyboard.press("Escape")
    button(page, "Edit second").click()
    page.get_by_label("Command", exact=True).fill(PYTHON["command"])
    page.get_by_label("Arguments").fill("")
    button(page, "Save").click()
    card(page, "second").get_by_role("link").click()
    band.get_by_role("button").first.click()
    expect(band).to_contain_text("Ready")
    assert json.loads((world.home.agents / "lsp.json").read_text())["lspServers"]["second"]["extensionToLanguage"] == {
        ".py": "python",
        "pyi": "python",
    }


def test_a_language_server_is_pasted_tested_and_edited_as_one_document(world, page):
    open_tab(page, "LSP")
    button(page, "Add server").click()
    page.get_by_label("Command", exact=True).evaluate(
        PASTE, json.dumps({"lspServers": {"py": PYTHON | {"note": "kept"}}})
    )
    expect(name_box(page)).to_have_value("py")
    for label in ("Environment", "Initialization options", "Configuration"):
        page.get_by_label(label).fill("{")
        expect(button(page, "Save")).to_be_disabled()
        page.get_by_label(label).fill("")
    page.get_by_label("Configuration").fill('{"pylsp": {}}')
    button(page, "Test").click()
    expect(page.get_by_role("dialog")).to_contain_text("It started and answered in")
    button(page, "JSON").click()
    document = page.get_by_label("Declaration")
    expect(document).to_contain_text("lspServers")
    written = code_in(document)
    document.fill(written[:-1])
    expect(button(page, "Save")).to_be_disabled()
    document.fill(written.replace(PYTHON["command"], "no-such-server"))
    button(page, "Test").click()
    expect(page.get_by_role("dialog")).to_contain_text("“no-such-server” was not found")
    assert not (world.home.agents / "lsp.json").exists()
    button(page, "Form").click()
    page.get_by_label("Command", exact=True).fill("pylsp")
    button(page, "Save").click()
    card(page, "py").wait_for()
    saved = json.loads((world.home.agents / "lsp.json").read_text())["lspServers"]
    assert saved == {"py": PYTHON | {"command": "pylsp", "note": "kept", "configuration": {"pylsp": {}}}}


def test_a_suites_persona_is_given_a_model_in_an_editor_and_its_detail_reports_it(world, page):
    world.install("release-kit")
    models = [{"provider": "local", "id": "small", "efforts": []}]
    page.route("**/models?*", lambda route: route.fulfill(json=models))
    open_tab(page, "Personas")
    button(page, "Edit release-checker").click()
    page.get_by_role("combobox", name="Model").select_option("small")
    button(page, "Save").click()
    card(page, "release-checker").click()
    expect(page.get_by_role("dialog")).to_contain_text("local · small")
    button(page, "Choose the model").click()
    button(page, "Drop the override").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert not world.get("persona", id="release-checker")["overridden"]
