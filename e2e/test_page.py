"""The page in a tab of its own."""

import re
import threading

from playwright.sync_api import expect

from tests.rig.accessibility import violations_in
from tests.rig.browser import ANY_ROUTE, button, card, hold, open_tab, stop_clock
from tests.rig.files import MARKET, generate_market, skill, write
from tests.rig.mcp import fake
from tests.rig.servers import serving

TABS = ["Market", "Skills", "Commands", "Personas", "MCP", "LSP", "Hooks"]
IS_CUT = "text => text.scrollWidth > text.clientWidth"


def test_an_address_works_once_yet_a_reload_and_a_second_tab_get_in_and_no_token_is_stored(world, browser, context):
    address, page = world.page_address(), context.new_page()
    with page.expect_request("**/tokens/register") as registration:
        page.goto(address)
    page.get_by_role("link", name="Activity").click()
    expect(page.get_by_text("Nothing has been changed yet")).to_be_visible()
    token = registration.value.post_data_json["token"]
    assert token not in page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie, location])")
    page.reload()
    expect(page.get_by_text("Nothing has been changed yet")).to_be_visible()
    second = context.new_page()
    second.goto(world.start())
    expect(second.get_by_text("No sources yet")).to_be_visible()
    with browser.new_context() as elsewhere:
        stranger = elsewhere.new_page()
        stranger.goto(address)
        expect(stranger.get_by_text("This page needs a fresh address")).to_be_visible()
        assert violations_in(stranger.locator("body")) == []
        stranger.goto(world.page_address())
        expect(stranger.get_by_text("No sources yet")).to_be_visible()


def test_a_lost_connection_shows_and_recovers_with_the_draft_intact(world, page, provoked):
    provoked += [ANY_ROUTE]
    page.get_by_role("button", name="Add source").first.click()
    page.get_by_label("Location").fill(str(MARKET))
    world.kill_daemon()
    expect(page.get_by_text("The connection to dsh-loadout is lost")).to_be_visible()
    world.start()
    expect(page.get_by_text("The connection to dsh-loadout is lost")).to_be_hidden()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(card(page, "release-kit")).to_be_visible()


def test_a_refusal_stands_beside_its_field_and_closing_a_draft_asks_first(page, provoked):
    provoked += ["sources/add"]
    opener = page.get_by_role("button", name="Add source").first
    opener.click()
    page.keyboard.type("/no/such/place")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Location")).to_have_accessible_description(re.compile("no such folder or archive"))
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Keep editing").click()
    expect(page.get_by_label("Location")).to_have_value("/no/such/place")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(opener).to_be_focused()


def test_a_fetch_raises_no_overlay_survives_a_reload_and_can_be_cancelled(page, provoked):
    provoked += ["sources/add"]
    over = threading.Event()
    with serving(lambda handler: over.wait()) as url:
        try:
            page.get_by_role("button", name="Add source").first.click()
            page.get_by_label("Location").fill(f"{url}/slow.zip")
            page.keyboard.press("Enter")
            page.get_by_role("button", name="Continue in the background").click()
            expect(page.get_by_role("dialog")).to_have_count(0)
            page.reload()
            expect(page.get_by_text("Connecting")).to_be_visible()
            page.get_by_role("button", name="Cancel").click()
            page.get_by_role("link", name="Activity").click()
            expect(page.get_by_role("article")).to_contain_text("Cancelled")
        finally:
            over.set()


def test_the_number_on_a_filter_is_the_number_of_rows_it_shows(world, page):
    write(world.home.agents, {"skills/mine.md": skill("mine", "Deploy my way.")})
    world.install("release-kit", "site-kit")
    world.switch("skills", "deploy", False)
    for tab, expected in {
        "Market": ["All 2", "Installed 2", "Not installed 0"],
        "Skills": ["All 3", "User 1", "Suite 2", "Off 1"],
    }.items():
        open_tab(page, tab)
        page.get_by_role("article").first.wait_for()
        page.keyboard.press("/")
        page.keyboard.type("DEPLOY")
        for label in expected:
            page.get_by_role("button", name=label, exact=True).click()
            expect(page.get_by_role("article")).to_have_count(int(label[-1]))


def test_a_long_list_is_virtual_and_all_of_it_can_be_switched_at_once_and_undone(world, page):
    world.install(*(f"suite-{number}" for number in range(100)), source=generate_market(world.root / "large", 100))
    open_tab(page, "Skills")
    card(page, "task-0-0").get_by_role("checkbox").check()
    assert page.get_by_role("article").count() < 50
    page.mouse.wheel(0, 10**6)
    expect(card(page, "task-99-2")).to_be_in_viewport()
    page.get_by_role("button", name="Select all 300").click()
    page.get_by_role("button", name="Switch off").click()
    expect(page.get_by_role("button", name="Off 300")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Off 0")).to_be_visible()


def test_uninstalling_lists_what_will_leave_and_waits_for_an_acknowledgement(world, page):
    world.install("release-kit")
    card(page, "release-kit").click()
    page.get_by_role("button", name="Uninstall").click()
    confirm = page.get_by_role("dialog", name="Uninstall release-kit?")
    expect(confirm).to_contain_text("changelog, deploy, rollback")
    expect(confirm.get_by_role("button", name="Uninstall")).to_be_disabled()
    confirm.get_by_role("checkbox").check()
    confirm.get_by_role("button", name="Uninstall").click()
    expect(page.get_by_role("button", name="Install", exact=True)).to_be_visible()
    assert world.rows("skills") == {}
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog").get_by_role("switch", name="Use release-kit")).to_be_checked()


def test_a_source_is_refreshed_and_removed(world, page):
    world.install("site-kit")
    page.get_by_role("button", name="Sources").click()
    page.get_by_role("region", name="workshop").get_by_role("button", name="Refresh").click()
    expect(page.get_by_text("Nothing to change.")).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    confirm = page.get_by_role("dialog", name="Remove workshop?")
    expect(confirm).to_contain_text("site-kit")
    confirm.get_by_role("checkbox").check()
    confirm.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("heading", name="No sources yet")).to_be_attached()


def test_a_detail_has_its_own_address_and_follows_its_file(world, page):
    write(world.home.agents, {"skills/mine.md": skill("mine", body="First draft.")})
    open_tab(page, "Skills")
    card(page, "mine").click()
    page.reload()
    detail = page.get_by_role("dialog", name="mine")
    expect(detail.locator("pre")).to_have_text("name: mine\ndescription: Does one thing.")
    write(world.home.agents, {"skills/mine.md": skill("mine", body="Second draft.")})
    expect(detail).to_contain_text("Second draft.")
    expect(detail).to_contain_text(re.compile("StateOn.*Does one thing.*name: mine.*Second draft", re.DOTALL))
    short = detail.bounding_box()["height"]
    write(world.home.agents, {"skills/mine.md": skill("mine", "Goes on. " * 60, "Third draft.")})
    expect(detail).to_contain_text("Third draft.")
    assert detail.bounding_box()["height"] > short
    page.go_back()
    expect(detail).to_be_hidden()
    expect(card(page, "mine").get_by_text("Goes on.")).to_have_css("height", "40px")
    button(page, "Refresh").click()
    expect(page.get_by_text("Your folders were read again.")).to_be_visible()


def test_a_third_partys_markup_stays_text_and_fetches_nothing(world, page):
    markup = '<img src="https://tracker.invalid/a" onerror="window.owned=1"><script>window.owned=1</script>'
    body = f"{markup}\n\n<example>Kept</example> ![x](https://tracker.invalid/b) [run](javascript:window.owned=1)"
    manifest = {"name": "odd", "description": markup, "homepage": "javascript:window.owned=1", "author": markup}
    world.install(
        source=write(
            world.root / "odd", {".claude-plugin/plugin.json": manifest, "SKILL.md": skill("odd", markup, body)}
        )
    )
    expect(card(page, "odd")).to_contain_text(markup)
    card(page, "odd").click()
    page.locator("summary").click()
    expect(page.locator(".markdown")).to_contain_text(
        f"{markup} <example>Kept</example> ![x](https://tracker.invalid/b)"
    )
    assert page.locator("body :is(img, script, a[href^=javascript])").count() == 0
    assert page.evaluate("window.owned") is None


def test_a_slow_change_is_covered_by_one_overlay_that_gives_the_focus_back(world, page):
    world.install("release-kit")
    card(page, "release-kit").click()
    switch = page.get_by_role("dialog").get_by_role("switch", name="Use release-kit")
    expect(page.get_by_text("3 skills", exact=True)).to_be_visible()
    held = hold(page, "**/set-enabled")
    stop_clock(page)
    switch.dblclick()
    overlay = page.get_by_role("dialog", name="Working…")
    page.clock.run_for(199)
    expect(overlay).to_have_count(0)
    page.clock.run_for(1)
    expect(overlay).to_be_focused()
    page.clock.run_for(200)
    tip = overlay.inner_text()
    for key in ("Escape", "Escape", "Tab", "Space"):
        page.keyboard.press(key)
    page.clock.run_for(3200)
    expect(overlay).not_to_have_text(tip, use_inner_text=True)
    page.clock.run_for(20_000)
    expect(overlay).to_contain_text("A local service may not be answering")
    (only,) = held
    only.continue_()
    expect(overlay).to_have_count(0)
    expect(switch).to_be_focused()
    expect(switch).not_to_be_checked()
    expect(page.get_by_role("status")).to_contain_text("It applies when a harness connects.")


def test_personas_language_servers_and_hooks_each_have_their_own_switch(world, page):
    world.install("release-kit", "services", "text-lsp")
    for tab, name in {"Personas": "release-checker", "LSP": "text", "Hooks": "PreToolUse"}.items():
        open_tab(page, tab)
        card(page, name).get_by_role("switch").click()
        expect(card(page, name).get_by_role("switch")).not_to_be_checked()
        assert world.rows(tab.lower())[name]["standing"] == "off"


def test_with_no_harness_the_page_offers_to_link_one(world, page):
    page.get_by_role("link", name="Link a harness").click()
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.get_by_text("The bridge is linked")).to_be_visible()
    assert "dsh-loadout" in world.home.patch_file.read_text()


def test_a_damaged_state_file_is_reported_in_the_users_language_and_restored_with_one_click(world, page):
    world.install("release-kit")
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="简体中文").click()
    page.get_by_label("在后台检查更新").select_option("6")
    expect(page.get_by_role("status")).to_contain_text("更改设置：在后台检查更新")
    expect(page.get_by_role("status")).not_to_contain_text("Harness")
    world.home.state_file.write_text("{")
    expect(page.get_by_role("alert")).to_contain_text("状态文件已损坏，因此拒绝更改：第 1 行无法解析")
    page.get_by_role("button", name="恢复到上一个完好状态").click()
    expect(page.get_by_role("alert")).to_be_empty()
    assert "release-kit" in world.home.state_file.read_text()


def test_a_list_fits_each_width_and_the_chosen_layout_holds_for_every_tab(world, page):
    world.install("release-kit")
    page.get_by_role("button", name="List").click()
    page.reload()
    for width in (1280, 564, 390):
        page.set_viewport_size({"width": width, "height": 720})
        for tab in ("Market", "Commands", "Skills"):
            open_tab(page, tab)
            expect(page.get_by_role("button", name="List")).to_have_attribute("aria-pressed", "true")
            assert page.evaluate(
                "[...document.querySelectorAll('body *')].every(e => e.getBoundingClientRect().right <= innerWidth)"
            )
        assert not card(page, "changelog").get_by_role("link").evaluate(IS_CUT)
        card(page, "changelog").get_by_role("link").click()
        assert page.get_by_role("dialog").bounding_box()["width"] == min(880, width - 16)
        page.keyboard.press("Escape")
    expect(longest := page.get_by_title("Commands")).to_have_css("text-overflow", "ellipsis")
    assert longest.evaluate(IS_CUT)


def test_the_frame_and_the_dialogs_have_their_sizes_and_each_empty_list_offers_a_next_step(page):
    tabs = page.get_by_role("navigation", name="Library").get_by_role("link")
    expect(tabs).to_have_text([f"{name} 0" for name in TABS])
    assert len({(round(box["width"]), box["y"]) for box in (tab.bounding_box() for tab in tabs.all())}) == 1
    open_tab(page, "Commands")
    expect(page.locator(".empty :is(a, button)")).to_have_text(["New command", "Open the Market", "Import"])
    button(page, "New command").click()
    dialog = page.get_by_role("dialog").last
    expect(dialog).to_have_css("width", "880px")
    expect(dialog).to_have_css("height", "640px")
    expect(dialog).to_contain_text("Saving writes to")
    expect(dialog.locator(".cm-lineNumbers")).to_contain_text("12345")
    page.get_by_label("Argument hint").fill("[a]")
    page.go_back()
    button(page, "Keep editing").click()
    expect(page.get_by_label("Argument hint")).to_have_value("[a]")
    page.mouse.click(5, 5)
    expect(page.get_by_role("dialog", name="Discard what you typed?")).to_have_css("width", "460px")
    assert violations_in(page.locator("body")) == []
    button(page, "Discard").click()
    page.get_by_role("link", name="Workspaces").click()
    button(page.locator(".empty"), "Add folder").click()
    expect(dialog).to_have_css("width", "640px")


def test_the_market_filters_by_source_and_whole_suites_go_on_demand_with_actions_in_view_on_touch(world, page):
    world.install("release-kit")
    world.post("sources/add", location=str(write(world.root / "solo", {"SKILL.md": skill("solo")})))
    page.get_by_label("Source", exact=True).select_option("solo")
    expect(page.get_by_role("article")).to_have_count(1)
    page.get_by_label("Source", exact=True).select_option("workshop")
    page.get_by_label("Select release-kit").check()
    assert violations_in(page.locator("body")) == []
    button(page, "On demand").click()
    open_tab(page, "Skills")
    expect(card(page, "deploy")).to_contain_text(re.compile(r"release-kit ?On demand · ≈\d+ tokens"))
    actions = card(page, "deploy").locator(".card-actions")
    expect(actions).to_have_css("opacity", "0")
    page.context.new_cdp_session(page).send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    expect(actions).to_have_css("opacity", "1")


def test_markup_in_a_name_an_import_a_tool_or_its_result_stays_text(world, page):
    markup = "<img src=x onerror=window.owned=1>"
    note = write(world.root, {"note": markup}) / "note"
    world.add_server("one", fake(env={"FAKE_NOTE": str(note)}))
    world.post("workspaces/add", workspace=str(write(world.root / markup, {"file": ""})))
    write(world.root / "home", {".cursor/mcp.json": {"mcpServers": {"two": {"command": "true", "args": [markup]}}}})

    def shows_it_as_text(part):
        expect(part).to_contain_text(markup)
        assert page.locator("img").count() == 0
        assert page.evaluate("window.owned") is None

    open_tab(page, "MCP")
    card(page, "one").click()
    shows_it_as_text(page.get_by_role("region", name="Tools"))
    button(page, "echo").click()
    page.get_by_label("text", exact=True).fill(markup)
    button(page, "Run").click()
    shows_it_as_text(page.get_by_role("region", name="Result"))
    for place, part in {
        "settings?dialog=import": card(page, "two"),
        "workspaces": page.get_by_role("heading", level=1),
        "activity": page.get_by_role("article").first,
    }.items():
        page.goto(f"{world.start()}/#/{place}")
        shows_it_as_text(part)
