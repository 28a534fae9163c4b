"""The product's reason to exist, through the iframe of a real harness."""

import pytest
from playwright.sync_api import expect

from tests.rig.browser import card, open_settings_section, open_tab, send
from tests.rig.files import MARKET, pack
from tests.rig.harness import Web


@pytest.mark.real_program
def test_a_suite_installed_in_the_harnesss_settings_reaches_the_model_and_a_second_tab_follows(world, model, context):
    web = Web(world, model, launcher=[world.program, "up", "--no-open", "--"])
    tab, page = context.new_page(), context.new_page()
    tab.goto(web.printed("dsh-loadout: "))
    expect(tab.get_by_text("Harness connected", exact=True)).to_be_visible()
    page.goto(web.address)
    assert send(page, model, "Before anything").skills == {}

    frame = open_settings_section(page)
    frame.get_by_role("button", name="Add source").first.click()
    frame.get_by_label("Location").fill(str(pack(MARKET, world.root / "market")))
    page.keyboard.press("Enter")
    expect(card(tab, "release-kit")).to_contain_text("Not installed")

    frame.get_by_role("button", name="Review and install release-kit").click()
    review = frame.get_by_role("dialog", name="release-kit")
    review.get_by_text("changelog", exact=True).click()
    expect(review.get_by_role("heading", name="Changelog")).to_be_visible()
    review.get_by_role("button", name="Install", exact=True).click()
    expect(frame.get_by_text("Active in the harness")).to_be_visible()
    expect(card(tab, "release-kit").get_by_role("switch")).to_be_checked()
    page.keyboard.press("Escape")

    assert send(page, model, "With the suite").skills == {
        "changelog": "Use when: a release needs its changelog written from the merged changes.",
        "deploy": "Deploy a tagged release to staging, then to production.",
    }
    shipped = send(page, model, '/ship 2.0 "staging eu"')
    assert 'Ship 2.0 to staging eu. First word: 2.0. In full: 2.0 "staging eu"' in shipped.text

    open_tab(tab, "Skills")
    page.get_by_role("button", name="Extensions").click()
    panel = page.frame_locator("iframe")
    open_tab(panel, "Skills")
    card(panel, "deploy").get_by_role("switch").click()
    expect(panel.get_by_text("Active in the harness")).to_be_visible()
    expect(card(tab, "deploy").get_by_role("switch")).not_to_be_checked()
    page.locator('[data-row-key^="session:"]').first.click()
    assert list(send(page, model, "Without one").skills) == ["changelog"]

    frame = open_settings_section(page)
    frame.get_by_role("link", name="Activity").click()
    card(frame, "Switch off deploy").get_by_role("button", name="Undo").click()
    expect(frame.get_by_text("Active in the harness")).to_be_visible()
    expect(card(tab, "deploy").get_by_role("switch")).to_be_checked()
    page.keyboard.press("Escape")
    assert list(send(page, model, "After the undo").skills) == ["changelog", "deploy"]

    assert not any("did not activate" in line for line in web.lines)
    web.process.terminate()
    assert web.process.wait() == 0
    assert world.daemon is None
    assert not world.home.patch_file.exists()
