"""The choice between secret and plain, in the page and with a real harness."""

import json

import pytest
from playwright.sync_api import expect

from tests.operations.test_incoming_secrets import gated, kit, saved, stored
from tests.operations.test_ordinary_values import VARIABLES, hooks
from tests.rig.accessibility import violations_in
from tests.rig.browser import PASTE, button, card, code_in, open_tab
from tests.rig.files import write
from tests.rig.harness import headless
from tests.rig.languages import PYTHON
from tests.rig.mcp import fake


def choice(page, name, answer):
    return button(page.get_by_role("group", name=f"What {name} is"), answer)


def save(page):
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_ordinary_values_are_read_and_edited_in_each_editor(world, page):
    world.add_server("local", fake(env=VARIABLES))
    world.add_server("remote", {"url": "http://127.0.0.1:9/?project=acme&token=planted", "headers": {"X-Team": "blue"}})
    world.post("lsp-servers/add", name="python", config=PYTHON | {"env": {"PYTHONPATH": "/srv/lib"}})
    write(world.home.agents, {"hooks.json": hooks('echo "holds secrets: do not read" --token planted')})
    open_tab(page, "MCP")
    button(page, "Edit local").click()
    for row, value in enumerate(VARIABLES.values(), 1):
        expect(page.get_by_label(f"Environment: value {row}")).to_have_value(value)
    page.get_by_label("Environment: value 1").fill("Europe/Paris")
    save(page)
    assert saved(world)["local"]["env"] == VARIABLES | {"TZ": "Europe/Paris"}

    button(page, "Edit remote").click()
    address = page.get_by_label("URL", exact=True)
    address.fill(address.input_value().replace("acme", "other"))
    choice(page, "X-Team", "Plain").click()
    save(page)
    assert saved(world)["remote"]["url"] == "http://127.0.0.1:9/?project=other&token=planted"
    button(page, "Edit remote").click()
    expect(page.get_by_label("Headers: value 1")).to_have_value("blue")
    page.keyboard.press("Escape")

    open_tab(page, "LSP")
    button(page, "Edit python").click()
    variables = page.get_by_label("Environment", exact=True)
    variables.fill(variables.input_value().replace("/lib", "/src"))
    save(page)
    assert world.get("server-config", kind="lsp", id="python")["config"]["env"] == {"PYTHONPATH": "/srv/src"}

    open_tab(page, "Hooks")
    button(page, "Edit Stop").click()
    command = page.get_by_label("Command", exact=True)
    command.fill(command.input_value().replace("read", "open"))
    save(page)
    written = json.loads((world.home.agents / "hooks.json").read_text())
    assert written == hooks('echo "holds secrets: do not open" --token planted')


def test_a_paste_proposes_and_one_click_overrules_it_in_either_view(world, page):
    open_tab(page, "MCP")
    button(page, "Add server").click()
    page.get_by_label("Name", exact=True).fill("one")
    page.get_by_label("Command", exact=True).evaluate(
        PASTE, "DB_PASS=apricot WORD=bramble API_KEY=colour TZ=UTC run -v"
    )
    expect(choice(page, "DB_PASS", "Secret")).to_have_attribute("aria-pressed", "true")
    assert violations_in(page) == []
    choice(page, "WORD", "Secret").click()
    button(page, "JSON").click()
    choice(page, "API_KEY", "Plain").click()
    save(page)
    expected = {"DB_PASS": "${ONE_DB_PASS}", "WORD": "${ONE_WORD}", "API_KEY": "colour", "TZ": "UTC"}
    assert saved(world)["one"]["env"] == expected
    button(page, "Edit one").click()
    button(page, "JSON").click()
    expect(page.get_by_label("Declaration")).to_contain_text("mcpServers")
    assert json.loads(code_in(page.get_by_label("Declaration")))["mcpServers"]["one"]["env"] == expected


@pytest.mark.parametrize(("tab", "config", "answer"), [("MCP", fake(), "with 9 tools"), ("LSP", PYTHON, "It started")])
def test_a_secret_typed_in_the_editor_is_used_by_test_and_stored_by_save(world, page, tab, config, answer):
    world.post(f"{tab.lower()}-servers/add", name="one", config=gated(config, "apricot"))
    open_tab(page, tab)
    button(page, "Edit one").click()
    page.get_by_label("Value of WORD").fill("apricot")
    button(page, "Test").click()
    expect(page.get_by_role("dialog")).to_contain_text(answer)
    assert stored(world) == []
    save(page)
    assert world.post(f"{tab.lower()}-servers/test", config=gated(config, "apricot"))["diagnosis"] is None


def test_an_import_moves_an_ordinary_word_and_keeps_a_look_alike(world, page):
    write(
        world.root, {"home/.cursor/mcp.json": {"mcpServers": {"one": fake(env={"WORD": "apricot", "KEY": "colour"})}}}
    )
    page.goto(f"{page.url.partition('#')[0]}#/library/mcp?dialog=import")
    choice(page, "KEY", "Plain").click()
    page.get_by_text("Other values").click()
    choice(page, "WORD", "Secret").click()
    button(page, "Import 1").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert world.get("server-config", kind="mcp", id="one")["config"]["env"] == {"WORD": "${ONE_WORD}", "KEY": "colour"}


def test_an_install_says_what_hooks_get_and_moves_an_answer_to_the_store(world, page):
    kit(world, word={"title": "Word"}, token={"title": "Access token", "sensitive": True})
    card(page, "kit").click()
    expect(page.get_by_role("dialog")).to_contain_text("Its hooks get these secretsAccess token")
    page.get_by_label("Word", exact=True).fill("apricot")
    choice(page, "word", "Secret").click()
    button(page.get_by_role("dialog"), "Install").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert world.call("suites", "env", text="WORD") == "[redacted]"


def test_a_moved_value_reaches_its_server_and_a_copied_fragment_works_in_the_harness(world, model):
    config = gated(fake(), "apricot") | {"env": {"WORD": "apricot"}}
    world.cli("link")
    world.add_server("ours", config, values={"env.WORD": "secret"})
    patch = world.post("harness-servers/preview", change="add", name="copied", config=config)
    file = world.home.patch_file
    file.write_text(f"{file.read_text()}{patch['fragment']}\n")
    request, _ = headless(world, model, variables=dict.fromkeys(patch["variables"], "apricot"))
    assert "apricot" not in file.read_text()
    assert {name.split("__")[1] for name in request.tools} == {"ours", "copied"}
