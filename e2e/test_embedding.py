"""How the page behaves inside the harness's own."""

import pytest
from playwright.sync_api import expect

from tests.rig.accessibility import violations_in
from tests.rig.browser import ANY_ROUTE, card, open_settings_section
from tests.rig.harness import Web


@pytest.fixture(autouse=True)
def linked(world):
    world.cli("link")
    world.install("release-kit")


@pytest.fixture
def web(linked, shared_web):
    return shared_web()


@pytest.fixture
def page(context, web):
    return page_of(context, web)


def page_of(context, web):
    opened = context.new_page()
    opened.goto(web.address)
    return opened


def test_the_frame_follows_the_harnesss_theme_live(page):
    frame = open_settings_section(page)
    expect(card(frame, "release-kit")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(card(frame, "release-kit")).to_have_css("background-color", "rgb(35, 35, 36)")


def test_the_panel_follows_the_harnesss_language_live(world, model, context):
    page = page_of(context, Web(world, model))
    page.get_by_role("button", name="Extensions").click()
    panel = page.frame_locator("iframe").first
    expect(panel.get_by_role("heading", name="Library")).to_be_visible()
    page.get_by_role("button", name="Account menu").click()
    page.get_by_role("menuitem", name="Settings").click()
    page.get_by_role("button", name="English").click()
    page.get_by_role("menuitem", name="中文").click()
    expect(panel.locator("h1")).to_have_text("资源库")
    expect(page.get_by_role("dialog").get_by_role("button", name="扩展")).to_be_visible()


def test_escape_closes_our_dialog_first_and_settings_second_and_tab_goes_through_the_frame(page):
    frame = open_settings_section(page)
    settings = page.get_by_role("dialog", name="Settings")
    expect(card(frame, "release-kit")).to_be_visible()
    visited = []
    for _ in range(60):
        page.keyboard.press("Tab")
        assert settings.evaluate("dialog => dialog.contains(document.activeElement)")
        visited.append(page.evaluate("document.activeElement.tagName"))
    assert "BUTTON" in visited[visited.index("IFRAME") :]

    card(frame, "release-kit").click()
    expect(frame.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    expect(frame.get_by_role("dialog")).to_be_hidden()
    expect(settings).to_be_visible()
    page.keyboard.press("Escape")
    expect(settings).to_be_hidden()


def test_the_frame_recovers_by_itself_when_the_daemon_is_killed(world, model, context, provoked):
    page = page_of(context, Web(world, model))
    provoked += [ANY_ROUTE]
    frame = open_settings_section(page)
    expect(card(frame, "release-kit").get_by_role("switch")).to_be_checked()
    world.kill_daemon()
    world.switch("suites", "release-kit", False)
    expect(card(frame, "release-kit").get_by_role("switch")).not_to_be_checked()


def test_a_browser_that_logged_in_before_the_bridge_was_there_is_told_how_to_get_in(context, page, web, provoked):
    provoked += [ANY_ROUTE]
    context.clear_cookies(name=next(cookie["name"] for cookie in context.cookies() if "loadout" in cookie["name"]))
    frame = open_settings_section(page)
    expect(frame.get_by_text("dsh web", exact=True)).to_be_visible()
    assert violations_in(frame.locator("body")) == []
    page.goto(web.address)
    expect(card(open_settings_section(page), "release-kit")).to_be_visible()
