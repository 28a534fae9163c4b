"""The page with no pointer."""

from playwright.sync_api import expect

from tests.rig.browser import button, card
from tests.rig.files import MARKET, skill, write

MOST_PRESSES = 30


def tab_to(target):
    for _ in range(MOST_PRESSES):
        if target.evaluate("element => element.matches(':focus')"):
            break
        target.page.keyboard.press("Tab")
    expect(target).to_be_focused()


def use(target, key="Enter"):
    tab_to(target)
    target.page.keyboard.press(key)


def test_a_suite_is_added_reviewed_installed_and_switched_and_a_skill_is_written(world, page):
    use(page.get_by_role("button", name="Add source").first)
    page.keyboard.insert_text(str(MARKET))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    use(opener := card(page, "release-kit").get_by_role("link"))
    use(page.get_by_label("Include rollback"), "Space")
    use(button(page, "Install"))
    expect(opener).to_be_focused()
    use(page.get_by_title("Skills"))
    use(card(page, "deploy").get_by_role("switch"), "Space")
    expect(card(page, "deploy")).to_contain_text("Off")
    use(button(page, "Undo"))
    expect(card(page, "deploy").get_by_role("switch")).to_be_checked()

    use(button(page, "New skill"))
    page.keyboard.type("notes")
    use(page.get_by_role("textbox", name="Source"), "ControlOrMeta+A")
    page.keyboard.insert_text(skill("notes"))
    expect(button(page, "Save")).to_be_enabled()
    use(button(page, "Save"))
    expect(card(page, "notes")).to_be_visible()
    assert {name: row["enabled"] for name, row in world.rows("skills").items()} == {
        "changelog": True,
        "deploy": True,
        "notes": True,
        "rollback": False,
    }


def test_a_cards_actions_show_on_focus_and_the_bulk_bar_is_near_however_long_the_list(world, page):
    write(world.home.agents, {f"skills/s{number}.md": skill(f"s{number}") for number in range(60)})
    use(page.get_by_title("Skills"))
    actions = card(page, "s0").locator(".card-actions")
    expect(actions).to_have_css("opacity", "0")
    tab_to(card(page, "s0").get_by_role("link"))
    expect(actions).to_have_css("opacity", "1")
    use(page.get_by_label("Select s0"), "Space")
    page.keyboard.press("/")
    use(button(page, "Select all 60"))
    use(button(page, "Switch off"))
    expect(button(page, "Off 60")).to_be_visible()
