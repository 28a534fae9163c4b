"""Pasting a server into a form, while the daemon answers at once, slowly or not at all."""

import pytest
from playwright.sync_api import expect

from tests.rig.accessibility import violations_in
from tests.rig.browser import PASTE, button, hold, open_tab

ROUTE = "**/servers/parse"
FENCED = """```json
{"mcpServers": {"notes": {
  "command": "run", // how
  "args": ["a"],
  "env": {"A": "1"},
}}}
```"""


@pytest.fixture
def form(page):
    open_tab(page, "MCP")
    button(page, "Add server").click()
    return page


def field(page, label):
    return page.get_by_label(label, exact=True)


def unused_text(page):
    return page.get_by_role("textbox", name="Pasted text")


def test_json_with_a_fence_a_comment_and_a_trailing_comma_fills_the_form(form):
    field(form, "Command").evaluate(PASTE, FENCED)
    expect(field(form, "Name")).to_have_value("notes")
    expect(field(form, "Command")).to_have_value("run")
    expect(field(form, "Environment: value 1")).to_have_value("1")
    expect(unused_text(form)).to_be_hidden()


def test_broken_json_is_refused_beside_the_field_and_can_be_corrected_there(form, provoked):
    provoked += ["servers/parse"]
    field(form, "Command").evaluate(PASTE, '{"notes": {\n"command": run}}')
    expect(form.get_by_role("region", name="Pasted text")).to_contain_text("It cannot be parsed at line 2")
    expect(field(form, "Command")).to_have_value("")
    assert violations_in(form.locator("body")) == []
    unused_text(form).fill('{"notes": {"command": "run"}}')
    button(form, "Use this text").click()
    expect(field(form, "Command")).to_have_value("run")
    expect(unused_text(form)).to_be_hidden()


def test_what_is_typed_while_the_daemon_is_slow_stays(form):
    held = hold(form, ROUTE)
    field(form, "Command").evaluate(PASTE, FENCED)
    field(form, "Name").fill("mine")
    field(form, "Environment: name 1").evaluate(PASTE, "B=2")
    expect(unused_text(form)).to_have_value(FENCED)
    held.pop().continue_()
    expect(field(form, "Command")).to_have_value("run")
    expect(field(form, "Name")).to_have_value("mine")
    expect(field(form, "Environment: name 1")).to_have_value("A")
    expect(field(form, "Environment: name 2")).to_have_value("B")

    field(form, "Command").evaluate(PASTE, "walk far")
    expect(button(form, "Save")).to_be_disabled()
    field(form, "Command").fill("typed")
    held.pop().continue_()
    expect(form.get_by_text("You changed the form while this was being read.")).to_be_visible()
    expect(field(form, "Command")).to_have_value("typed")
    expect(unused_text(form)).to_have_value("walk far")


def test_text_pasted_while_the_daemon_is_down_waits_for_it(form, provoked):
    provoked += ["servers/parse"]
    form.route(ROUTE, lambda route: route.abort())
    field(form, "Command").evaluate(PASTE, FENCED)
    expect(form.get_by_role("region", name="Pasted text")).to_contain_text("dsh-loadout is not answering.")
    button(form, "Cancel").click()
    button(form, "Keep editing").click()
    form.unroute(ROUTE)
    button(form, "Use this text").click()
    expect(field(form, "Arguments")).to_have_value("a")


def test_an_address_pasted_into_its_own_field_leaves_the_headers(form):
    field(form, "Name").evaluate(PASTE, "http://127.0.0.1/sse")
    expect(field(form, "URL")).to_have_value("http://127.0.0.1/sse")
    field(form, "Headers: name 1").evaluate(PASTE, "Accept: text/plain")
    field(form, "URL").select_text()
    field(form, "URL").evaluate(PASTE, "http://127.0.0.1/${PATH_KEY}")
    expect(field(form, "URL")).to_have_value("http://127.0.0.1/${PATH_KEY}")
    expect(field(form, "Headers: value 1")).to_have_value("text/plain")


def test_a_language_server_keeps_what_the_paste_does_not_set(page):
    open_tab(page, "LSP")
    button(page, "Add server").click()
    page.get_by_label("Arguments").fill("old")
    held = hold(page, ROUTE)
    field(page, "Command").evaluate(PASTE, "pylsp --stdio")
    field(page, "Extensions and their languages").fill(".py=python")
    expect(unused_text(page)).to_be_visible()
    held.pop().continue_()
    expect(page.get_by_label("Arguments")).to_have_value("--stdio")
    expect(field(page, "Extensions and their languages")).to_have_value(".py=python")
