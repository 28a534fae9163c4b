"""What the page does while it waits. Requests are held, and the page's clock moves only when a test moves it."""

import random
import re
import subprocess
import threading

import pytest
from playwright.sync_api import expect

from tests.rig.accessibility import violations_in
from tests.rig.browser import ANY_ROUTE, button, card, hold, open_tab, stop_clock
from tests.rig.files import commit, write
from tests.rig.mcp import fake
from tests.rig.servers import serving
from tests.rig.waiting import eventually


def run_until_held(page, held, count=1):
    """A request is sent some frames after its cause."""
    eventually(lambda: page.clock.run_for(20) or len(held) >= count)


@pytest.fixture
def stalling(world):
    """The address of a server that stops half way through `packed.zip`, and through a fetch of `cloned.git`."""
    noise, over = random.Random(0).randbytes, threading.Event()
    commit(repository := write(world.root / "cloned", {f"file{number}": noise(2000) for number in range(198)}))

    def upload_pack(*options, asked=b""):
        return subprocess.check_output(["git", "upload-pack", "--stateless-rpc", *options, repository], input=asked)

    def respond(handler):
        if "info/refs" in handler.path:
            refs = b"001e# service=git-upload-pack\n0000" + upload_pack("--advertise-refs")
            return handler.answer(200, refs, content_type="application/x-git-upload-pack-advertisement")
        is_git = handler.command == "POST"
        body = (
            upload_pack(asked=handler.rfile.read(int(handler.headers["content-length"])))
            if is_git
            else noise(2_400_000)
        )
        if len(body) < 1000:
            return handler.answer(200, body)
        handler.answer(200, body[: len(body) // 2], content_length=len(body))
        return over.wait()

    with serving(respond) as url:
        yield url
        over.set()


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


def test_the_overlay_ignores_its_backdrop_heeds_reduced_motion_and_stays_until_a_save_and_its_refresh_end(world, page):
    world.install("release-kit")
    world.post("workspaces/add", workspace=str(world.workspace))
    page.get_by_role("link", name="Workspaces").click()
    switch = page.get_by_role("switch", include_hidden=True)
    expect(page.get_by_role("region", name="Cost")).to_be_visible()
    expect(switch).to_be_checked()
    refreshes = hold(page, "**/selection?*")
    changes, overlay = hold(page, "**/set-enabled"), page.get_by_role("dialog", name="Working…")

    def is_still_there():
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return overlay.is_visible()

    switch.click()
    tip = overlay.locator(".overlay-tip")
    expect(tip).to_have_css("animation-name", "tip-in")
    page.emulate_media(reduced_motion="reduce")
    page.mouse.click(5, 5)
    expect(tip).to_have_css("animation-name", "none")
    expect(overlay.get_by_role("progressbar")).to_have_count(0)
    assert violations_in(page.locator("body")) == []
    # The answer comes first, then the rows that it changed, then what is read because of those.
    last = world.get("operations")[0]
    operation = last | {"id": str(int(last["id"]) + 1), "action": "disable-here"}
    with page.expect_request_finished(lambda request: request.method == "POST"):
        changes[0].fulfill(json={"ok": True, "effect": "saved", "sessions": "new", "operation": operation})
    assert is_still_there()
    with page.expect_request("**/selection?*"):
        world.post("set-enabled", **changes[0].request.post_data_json)
    assert is_still_there()
    expect(switch).to_be_checked()
    page.route("**/selection?*", lambda route: route.continue_())
    for refresh in refreshes:
        refresh.continue_()
    expect(overlay).to_be_hidden()
    expect(switch).not_to_be_checked()
    expect(switch).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text("It applies to sessions that have not started.")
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


def test_a_fetch_counts_its_bytes_or_objects_on_its_card_and_in_activity_survives_a_reload_and_can_be_cancelled(
    world, stalling, page, provoked
):
    provoked += ["suites/fetch"]
    entries = [
        {"name": name, "source": f"{stalling}/{name}.{end}"} for name, end in [("packed", "zip"), ("cloned", "git")]
    ]
    world.install(source=write(world.root / "shop", {"marketplace.json": {"name": "shop", "plugins": entries}}))
    counts = {
        "packed": re.compile(r"Downloading 1\.2 / 2\.4 MB"),
        "cloned": re.compile(r"Receiving objects \d+ / 200"),
    }
    for name, count in counts.items():
        card(page, name).click()
        button(page, "Fetch to review").click()
        expect(page.get_by_role("dialog", name=name)).to_contain_text(count)
        assert 0 < page.get_by_role("progressbar").evaluate("bar => bar.position") <= 0.5
        page.keyboard.press("Escape")
    page.reload()
    for name, count in counts.items():
        expect(card(page, name)).to_contain_text(count)
    expect(page.get_by_role("listitem")).to_have_count(2)
    expect(page.get_by_role("progressbar")).to_have_count(2)
    assert violations_in(page.locator("body")) == []
    page.get_by_role("link", name="Activity").click()
    for name, count in counts.items():
        expect(fetch := card(page, f"Fetch shop/{name}")).to_contain_text(count)
        button(fetch, "Cancel").click()
        expect(fetch).to_contain_text("Cancelled")


def test_a_check_of_either_kind_of_server_shows_in_place_survives_a_reload_and_can_be_cancelled(world, page, provoked):
    provoked += ["mcp-servers/probe"]
    world.post("mcp-servers/add", name="mute", config=fake("silent"), policy={"startupTimeoutMs": 600_000})
    deaf = {"command": "sleep", "args": ["600"], "extensionToLanguage": {".py": "python"}, "startupTimeout": 600_000}
    world.post("lsp-servers/add", name="deaf", config=deaf)
    band = page.get_by_role("region", name="State")
    for tab, name in {"MCP": "mute", "LSP": "deaf"}.items():
        open_tab(page, tab)
        card(page, name).click()
        button(band, "Probe").click()
        expect(button(band, "Cancel")).to_be_visible()
        page.reload()
        expect(card(page, name)).to_contain_text("Connecting")
        button(band, "Cancel").click()
        expect(button(band, "Cancel")).to_be_hidden()
        page.keyboard.press("Escape")
    page.get_by_role("link", name="Activity").click()
    for name in ("mute", "deaf"):
        expect(card(page, f"Probe {name}")).to_contain_text("Cancelled")
