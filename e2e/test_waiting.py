"""What the page does while it waits. Requests are held, and the page's clock moves only when a test moves it."""

import threading

from playwright.sync_api import expect

from tests.rig.accessibility import violations_in
from tests.rig.browser import ANY_ROUTE, button, card, hold, open_tab, stop_clock
from tests.rig.files import write
from tests.rig.mcp import fake
from tests.rig.servers import serving
from tests.rig.waiting import eventually


def run_until_held(page, held, count=1):
    """A request is sent some frames after its cause."""
    eventually(lambda: page.clock.run_for(20) or len(held) >= count)


def test_a_slow_read_blocks_nothing_and_a_read_and_a_change_each_say_when_they_time_out(world, page):
    world.install("release-kit")
    switch, loading = card(page, "release-kit").get_by_role("switch"), page.get_by_text("Loading…")
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("region", name="Health")).to_contain_text("Patch files")
    reads, changes = hold(page, "**/doctor"), hold(page, "**/set-enabled")
    stop_clock(page)
    button(page, "Check again").click()
    run_until_held(page, reads)
    page.clock.run_for(200)
    expect(loading).to_be_visible()
    button(page, "Dark").click()
    expect(page.locator("html")).to_have_attribute("data-scheme", "dark")
    page.clock.run_for(10_000)
    expect(loading).to_be_visible()
    page.clock.run_for(5000)
    expect(page.get_by_role("region", name="Health")).to_contain_text("It timed out.")
    expect(loading).to_be_hidden()

    page.get_by_role("link", name="Library").click()
    switch.click()
    run_until_held(page, changes)
    page.clock.fast_forward(590_000)
    expect(page.get_by_role("dialog", name="Working…")).to_be_visible()
    page.clock.fast_forward(10_000)
    expect(page.get_by_role("status")).to_contain_text("It timed out.See in Activity whether it went through")
    expect(switch).to_be_focused()


def test_the_overlay_ignores_its_backdrop_and_its_tips_do_not_scroll_under_reduced_motion(world, page):
    world.install("release-kit")
    changes, overlay = hold(page, "**/set-enabled"), page.get_by_role("dialog", name="Working…")
    card(page, "release-kit").get_by_role("switch").click()
    tip = overlay.locator(".overlay-tip")
    expect(tip).to_have_css("animation-name", "tip-in")
    page.emulate_media(reduced_motion="reduce")
    page.mouse.click(5, 5)
    expect(tip).to_have_css("animation-name", "none")
    expect(overlay.get_by_role("progressbar")).to_have_count(0)
    assert violations_in(page.locator("body")) == []
    changes[0].continue_()
    expect(page.get_by_role("status")).to_contain_text("It applies when a harness connects.")
    assert violations_in(page.locator("body")) == []


def test_an_editor_loses_no_typing_while_it_loads_or_reconnects_and_can_be_closed_if_it_cannot_load(
    world, page, provoked
):
    write(world.home.agents, {"hooks.json": {"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}})
    provoked += [ANY_ROUTE]
    open_tab(page, "Skills")
    scripts = hold(page, "**/DocumentEditor-*.js")
    button(page, "New skill").click()
    page.keyboard.type("notex")
    page.keyboard.press("Backspace")
    run_until_held(page, scripts)
    scripts[0].continue_()
    page.keyboard.type("s")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("notes")
    button(page, "Cancel").click()
    button(page, "Discard").click()

    open_tab(page, "Hooks")
    button(page, "Edit Stop").click()
    page.get_by_label("Command").fill("my draft")
    world.kill_daemon()
    expect(page.get_by_text("is lost")).to_be_visible()
    (world.home.agents / "hooks.json").unlink()
    world.start()
    expect(page.get_by_text("No hooks yet")).to_be_visible()
    page.get_by_label("Matcher").fill("Bash")
    expect(page.get_by_label("Command")).to_have_value("my draft")
    page.reload()
    button(page.get_by_role("dialog", name="Edit"), "Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_suites_fetch_and_a_probe_show_in_place_survive_a_reload_and_can_be_cancelled(world, page, provoked):
    provoked += ["suites/fetch", "mcp-servers/probe"]
    over = threading.Event()
    url = world.cleanup.enter_context(serving(lambda handler: over.wait()))
    world.cleanup.callback(over.set)
    entries = [{"name": "far", "source": f"{url}/far.git"}]
    world.install(source=write(world.root / "shop", {"marketplace.json": {"name": "shop", "plugins": entries}}))
    card(page, "far").click()
    button(page, "Fetch to review").click()
    expect(page.get_by_role("dialog", name="far")).to_contain_text("Connecting")
    page.keyboard.press("Escape")
    page.reload()
    expect(card(page, "far")).to_contain_text("Connecting")
    button(page, "Cancel").click()
    expect(card(page, "far")).not_to_contain_text("Connecting")

    world.post("mcp-servers/add", name="mute", config=fake("silent"), policy={"startupTimeoutMs": 600_000})
    open_tab(page, "MCP")
    card(page, "mute").click()
    band = page.get_by_role("region", name="State")
    button(band, "Probe").click()
    expect(button(band, "Cancel")).to_be_visible()
    page.reload()
    button(band, "Cancel").click()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Activity").click()
    expect(card(page, "Probe mute")).to_contain_text("Cancelled")
