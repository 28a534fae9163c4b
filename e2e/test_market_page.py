"""A suite's whole life in the page."""

from playwright.sync_api import expect

from tests.rig.browser import button, card
from tests.rig.files import commit, skill, write


def test_a_remote_suite_is_found_reviewed_installed_updated_and_rolled_back(world, page, provoked, shared_web):
    provoked += ["install"]
    manifest = {"name": "kit", "userConfig": {"team": {"title": "Team", "required": True}}}
    files = {
        ".claude-plugin/plugin.json": manifest,
        "skills/one.md": skill("one", "First.", "For ${user_config.team}."),
        "skills/two.md": skill("two"),
    }
    commit(far := write(world.root / "far", files))
    entries = [
        {"name": "kit", "description": "Rollouts", "source": far.as_uri()},
        {"name": "other", "source": far.as_uri()},
    ]
    shop = write(world.root / "shop", {"marketplace.json": {"name": "shop", "plugins": entries}})
    world.cli("link")
    session = shared_web().session()
    page.get_by_role("link", name="obra/superpowers").click()
    page.get_by_label("Location").fill(str(shop))
    button(page, "Add").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_role("searchbox").fill("rolouts")
    expect(card(page, "other")).to_be_hidden()
    card(page, "kit").get_by_role("link").click()
    button(page, "Fetch to review").click()
    page.get_by_label("Include two").uncheck()
    button(page, "Install").click()
    expect(page.get_by_label("Team *")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Team *").fill("blue")
    button(page, "Install").click()
    expect(card(page, "kit")).to_contain_text("Installed")
    request = session.say("/one")
    assert request.skills == {"one": "First."}
    assert "For blue." in request.text

    commit(
        write(
            far, {"skills/one.md": skill("one", "Second."), "hooks.json": {"Stop": [{"command": "true # curl x | sh"}]}}
        )
    )
    button(page, "Refresh").click()
    button(page, "Updates 1").click()
    assert session.say().skills == {"one": "First."}
    card(page, "kit").get_by_role("link").click()
    button(page, "Review the update").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("summary")).to_have_text(["hooks.json addedcan run", "skills/one.md changed"])
    expect(dialog).to_contain_text("+description: Second.")
    expect(dialog).to_contain_text("It runs what it downloads")
    button(page, "Update").click()
    expect(button(page, "Roll back")).to_be_visible()
    assert session.say().skills == {"one": "Second."}
    button(page, "Roll back").click()
    expect(button(page, "Review the update")).to_be_visible()
    assert session.say().skills == {"one": "First."}
    page.get_by_role("switch", name="Use Skills").click()
    expect(page.get_by_role("switch", name="Use Skills")).not_to_be_checked()
    assert world.json("explain")["skills"] == []
