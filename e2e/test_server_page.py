"""The MCP tab, its editor and its detail."""

import json
import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.fakes.oauth_server import Guarded
from tests.rig.accessibility import violations_in
from tests.rig.browser import PASTE, button, card, code_in, open_settings_section, open_tab
from tests.rig.files import write
from tests.rig.mcp import EVERYTHING, fake

REFUSING = """import json
while True:
    asked = json.loads(input())
    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "error": {"code": 7, "message": "Out of ink"}}), flush=True)
"""


@pytest.fixture
def tab(page):
    open_tab(page, "MCP")
    return page


def edit(page, name):
    button(page, f"Edit {name}").click()
    expect(page.get_by_label("Name", exact=True)).to_be_disabled()


def saved(world):
    return json.loads((world.home.agents / "mcp.json").read_text())["mcpServers"]


def timeouts(world):
    policy = world.get("server-config", kind="mcp", id="one")["policy"]
    return [policy[name]["user"] for name in ("toolCallTimeoutMs", "startupTimeoutMs")]


def test_a_server_broken_in_three_ways_says_each_cause_and_is_mended_from_the_page(world, tab):
    button(tab, "Add server").click()
    tab.get_by_label("Name", exact=True).fill("one")
    tab.get_by_label("Command", exact=True).fill("no-such-program")
    button(tab, "Save").click()
    expect(card(tab, "one")).to_contain_text("“no-such-program” was not found in")

    edit(tab, "one")
    tab.get_by_label("Command", exact=True).evaluate(PASTE, json.dumps({"mcpServers": {"any": fake("crash")}}))
    tab.get_by_label("Environment: name 1").evaluate(PASTE, "API_KEY=${DEMO_KEY}\nMode: quiet")
    button(tab, "Save").click()
    expect(card(tab, "one")).to_contain_text("It needs DEMO_KEY, which is not set.")

    card(tab, "one").click()
    band = tab.get_by_role("region", name="State")
    expect(tab.get_by_role("region", name="Credentials")).to_contain_text("DEMO_KEYused in the environmentMissing")
    band.get_by_label("Value of DEMO_KEY").fill("planted-value")
    button(band, "Set").click()
    expect(band).to_contain_text("It exited with code 1 while starting.")
    rail = card(tab, "one").evaluate("card => getComputedStyle(card, '::before').backgroundColor")
    assert rail == "rgb(236, 19, 19)"
    expect(band).to_have_css("border-left-color", rail)
    band.get_by_text("Diagnostic details").click()
    expect(band.locator("pre")).to_contain_text("exit code 1")
    expect(band.locator("pre")).to_contain_text("cannot reach postgres://[redacted]@db.invalid/shop as [redacted]")
    expect(tab.get_by_role("dialog")).to_contain_text("The list of tools needs a live connection.")
    expect(tab.get_by_role("region", name="Credentials")).to_contain_text("Configured")
    button(band, "Retry").click()
    expect(band).to_contain_text("the retry did not reconnect")
    tab.keyboard.press("Escape")

    edit(tab, "one")
    tab.get_by_label("Arguments").fill("\n".join(fake()["args"]))
    button(tab, "Test").click()
    expect(tab.get_by_role("dialog")).to_contain_text("with 9 tools.")
    button(tab, "Save").click()
    expect(card(tab, "one")).to_contain_text("9 tools · checked at")
    assert saved(world) == {"one": fake(env={"API_KEY": "${DEMO_KEY}", "Mode": "quiet"})}


def test_the_editors_two_views_hold_one_document_and_what_is_wrong_blocks_save(world, tab, provoked):
    provoked += ["server-config/save"]
    world.add_server("one", fake(theirs={"kept": True}, env={"KEY": "planted"}))
    edit(tab, "one")
    editor, save = tab.get_by_role("dialog"), button(tab, "Save")
    height = editor.bounding_box()["height"]
    tab.get_by_text("Advanced").click()
    timeout = tab.get_by_label("Tool call timeout (ms)")
    expect(timeout).to_have_attribute("placeholder", "60000")
    expect(save).to_be_in_viewport()
    assert editor.locator(".dialog-body").evaluate("body => body.scrollTop") > 0
    timeout.fill("0")
    expect(save).to_be_disabled()
    timeout.fill("5000")
    button(tab, "JSON").click()
    text = tab.get_by_label("Declaration")
    expect(text).to_contain_text("mcpServers")
    document = json.loads(code_in(text))
    assert document["com.deepseek.harness"] == {"mcpServers": {"one": {"toolCallTimeoutMs": 5000}}}
    assert "planted" not in code_in(text)
    assert editor.bounding_box()["height"] == height
    text.fill("{")
    expect(save).to_be_disabled()
    document["mcpServers"]["one"]["env"]["OTHER"] = "[redacted]"
    text.fill(json.dumps(document))
    button(tab, "Form").click()
    save.click()
    expect(tab.get_by_role("group", name="Environment")).to_contain_text("where no secret is stored")
    tab.get_by_label("Environment: value 2").fill("")
    expect(save).to_be_disabled()
    tab.get_by_label("Environment: remove row 2").click()
    save.click()
    expect(editor).to_be_hidden()
    assert saved(world) == {"one": fake(theirs={"kept": True}, env={"KEY": "planted"})}
    assert timeouts(world) == [5000, None]
    edit(tab, "one")
    tab.get_by_text("Advanced").click()
    timeout.fill("")
    save.click()
    expect(editor).to_be_hidden()
    assert timeouts(world) == [None, None]
    edit(tab, "one")
    button(tab, "Delete").click()
    button(tab, "Delete").click()
    expect(tab.get_by_text("No MCP servers yet")).to_be_visible()


def test_a_template_or_a_command_line_fills_the_form_and_a_taken_name_is_refused_beside_it(world, tab, provoked):
    provoked += ["mcp-servers/add"]
    world.add_server("github", fake())
    button(tab, "Add server").click()
    button(tab, "github").click()
    expect(tab.get_by_label("Value of GITHUB_TOKEN")).to_be_visible()
    button(tab, "Save").click()
    expect(tab.get_by_label("Name", exact=True)).to_have_attribute("aria-invalid", "true")

    button(tab, "Local command").click()
    tab.get_by_label("Command", exact=True).evaluate(PASTE, "MODE=quiet some-server --root 'my notes'")
    expect(tab.get_by_label("Arguments")).to_have_value("--root\nmy notes")
    expect(tab.get_by_label("Environment: value 1")).to_have_value("quiet")
    tab.get_by_text("Advanced").click()
    expect(tab.get_by_label("Working directory")).to_be_visible()
    button(tab, "HTTP").click()
    expect(tab.get_by_role("dialog")).to_contain_text("its URL and headers")
    expect(tab.get_by_label("Working directory")).to_be_hidden()
    tab.get_by_label("Headers: name 1").evaluate(PASTE, "Accept: text/plain\nX-Team: blue")
    expect(tab.get_by_label("Headers: value 2")).to_have_value("blue")
    button(tab, "JSON").click()
    expect(tab.get_by_label("Declaration")).to_contain_text('"X-Team": "blue"')
    expect(tab.get_by_text("Advanced")).to_be_hidden()
    assert violations_in(tab.locator("body")) == []


def test_tools_are_denied_tried_and_browsed_in_the_detail(world, tab):
    world.add_server("all", EVERYTHING | {"disabledTools": ["get-env"]})
    tab.get_by_role("searchbox").fill("tiny-image")
    card(tab, "all").click()
    tools = tab.get_by_role("region", name="Tools")
    expect(tools.get_by_role("checkbox")).to_have_count(8)
    expect(tab.get_by_text("Mounted as")).to_be_hidden()
    expect(tools.get_by_label("Allow get-env")).to_be_disabled()
    tools.get_by_label("Allow echo").click()
    expect(tools).to_contain_text("Denied by you")

    def run(name, **arguments):
        tools.get_by_label("Filter tools").fill(name)
        button(tools, name).click()
        for label, text in arguments.items():
            tools.get_by_label(f"{label} *").fill(text)
        button(tools, "Run").click()
        return tools.get_by_role("region", name="Result")

    result = run("get-sum", a="2", b="3.5")
    expect(result).to_contain_text("The sum of 2 and 3.5 is 5.5.")
    button(result, "Raw").click()
    expect(result).to_contain_text('"content": [')
    assert violations_in(tab.locator("body")) == []
    expect(run("get-tiny-image").get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
    result = run("toggle-simulated-logging")
    button(tab.get_by_role("dialog", name="Run toggle-simulated-logging?"), "Run").click()
    expect(result).to_contain_text("Started")

    for summary in ("Prompts", "/mcp__all__simple-prompt"):
        tab.get_by_text(summary, exact=True).click()
    button(tab, "Read").click()
    expect(tab.get_by_text("This is a simple prompt")).to_be_visible()
    for summary in ("Resource templates", "Dynamic Text Resource"):
        tab.get_by_text(summary, exact=True).click()
    tab.get_by_label("resourceId").fill("7")
    button(tab, "Read").click()
    expect(tab.get_by_text("Resource 7:")).to_be_visible()


def test_signing_in_comes_back_through_the_harnesss_proxy_from_another_site(world, model, context, shared_web):
    guarded = Guarded(world)
    world.cli("link")
    world.add_server("one", guarded.config)
    web, page = shared_web(), context.new_page()
    # To a browser these are two sites, so the way back carries no cookie.
    page.goto(web.address.replace("127.0.0.1", "localhost"))
    frame = open_settings_section(page)
    open_tab(frame, "MCP")
    expect(card(frame, "one")).to_contain_text("Needs sign-in")
    card(frame, "one").click()
    for clicks in (["Sign in"], ["Re-authorize", "Re-authorize"]):
        with context.expect_page() as opened:
            for name in clicks:
                button(frame, name).click()
        opened.value.get_by_role("link", name="Allow").click()
        expect(opened.value.get_by_text("You are signed in to one")).to_be_visible()
        assert opened.value.url.startswith(f"{web.origin.replace('127.0.0.1', 'localhost')}/loadout/")
        expect(frame.get_by_role("region", name="State")).to_contain_text("Ready")
    model.will_call("mcp__one__whoami")
    assert web.session().say().tool_result == "You sent Bearer [redacted]"
    assert len(guarded.grants) == 2


def test_a_row_of_the_harnesss_is_read_only_and_changed_through_its_fragment(world, tab):
    config = {"serverName": "theirs", "transport": "stdio", **fake()}
    write(
        world.home.dsh,
        {"cordis.patch.yml": [{"insert": [{"id": "row", "name": "@deepseek-ai/dsh-mcp-client", "config": config}]}]},
    )
    expect(card(tab, "theirs").get_by_text("Not loaded by a running harness")).to_be_visible()
    expect(tab.get_by_role("switch")).to_have_count(0)
    card(tab, "theirs").click()
    button(tab, "Probe").click()
    expect(tab.get_by_label("Allow echo")).to_be_disabled()
    button(tab, "Disable its row").click()
    expect(tab.get_by_role("dialog").last.locator("pre")).to_have_text('- id: "row" disabled: true')
    assert violations_in(tab.locator("body")) == []
    button(tab, "Write").click()
    expect(tab.get_by_text("Saved, not yet loaded")).to_be_visible()
    expect(button(tab, "Enable its row")).to_be_visible()


def test_the_backend_is_a_setting_and_the_page_says_what_it_gives_up(world, tab):
    world.add_server("one", fake(), policy={"startupTimeoutMs": 9000})
    tab.get_by_role("link", name="Settings").click()
    button(tab, "The harness's client").click()
    expect(button(tab, "The harness's client")).to_have_attribute("aria-pressed", "true")
    tab.get_by_role("link", name="Library").click()
    open_tab(tab, "MCP")
    card(tab, "one").click()
    expect(tab.get_by_role("dialog")).to_contain_text("That client has no OAuth")
    tab.keyboard.press("Escape")
    edit(tab, "one")
    tab.get_by_text("Advanced").click()
    expect(tab.get_by_label("Startup timeout (ms)")).to_be_disabled()
    button(tab, "Clear the stored value").click()
    button(tab, "Save").click()
    expect(tab.get_by_role("dialog")).to_be_hidden()
    assert timeouts(world) == [None, None]


def test_the_detail_keeps_a_dropped_denied_tool_names_the_suite_that_limits_one_and_counts_the_rest(world, tab):
    server = fake(env={"FAKE_TOOLS": "11"}, disabledTools=["tool1"])
    files = {".claude-plugin/plugin.json": {"name": "kit"}, ".mcp.json": {"mcpServers": {"my.notes": server}}}
    world.install("kit", source=write(world.root / "kit", files))
    row = world.settled("my.notes")
    world.post("set-mcp-server-tool", suiteId=row["suiteId"], serverKey="my.notes", tool="dropped", enabled=False)
    card(tab, "my.notes").click()
    tools = tab.get_by_role("region", name="Tools").get_by_role("listitem")
    expect(tools.nth(1)).to_contain_text("Limited by kit/kit")
    expect(tab.get_by_label("Allow tool1", exact=True)).not_to_be_checked()
    expect(tab.get_by_role("dialog", name="my.notes")).to_contain_text(f"Mounted as{row['service']['mount']}")
    button(tab, "Show 4 more").click()
    expect(tools.last).to_have_text("droppedDenied, and no longer offered")


def test_a_key_that_we_do_not_know_is_refused_in_a_suites_file_and_in_its_editor(world, tab, provoked):
    provoked += ["server-config/save"]
    servers = {"odd": fake(colour="red"), "plain": fake(env={"FAKE_TOOLS": "8"})}
    files = {
        ".claude-plugin/plugin.json": {"name": "kit", "mcpServers": "./mcp.json"},
        "mcp.json": {"mcpServers": servers},
    }
    world.install("kit", source=write(world.root / "kit", files))
    expect(card(tab, "odd")).to_contain_text("“colour” means nothing in a suite's server.")
    expect(card(tab, "odd").get_by_role("switch")).to_have_count(0)
    edit(tab, "plain")
    button(tab, "JSON").click()
    tab.get_by_label("Declaration").fill(json.dumps({"mcpServers": {"plain": fake(size=2)}}))
    button(tab, "Save").click()
    expect(tab.get_by_role("dialog")).to_contain_text("“size” means nothing in a suite's server.")
    button(tab, "Cancel").click()
    button(tab, "Discard").click()
    card(tab, "plain").click()
    expect(tab.get_by_role("region", name="Tools").get_by_role("checkbox")).to_have_count(8)
    expect(tab.get_by_label("Filter tools")).to_have_count(0)


def test_a_failure_that_we_cannot_classify_is_shown_as_recorded_and_a_retry_says_that_it_reconnected(world, tab):
    script = write(world.root, {"server.py": REFUSING}) / "server.py"
    world.add_server("one", {"command": sys.executable, "args": ["-S", str(script)]})
    card(tab, "one").click()
    band = tab.get_by_role("region", name="State")
    expect(band).to_contain_text(re.compile("It failed: .*Out of ink"))
    shutil.copy(fake()["args"][1], script)
    button(band, "Retry").click()
    expect(band).to_contain_text("the retry reconnected")
    expect(band).not_to_contain_text("It answered in")
