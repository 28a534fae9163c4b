import pytest

from tests.rig.browser import chromium
from tests.rig.model import Model


@pytest.fixture
def model(world):
    return Model(world)


# Playwright runs an event loop in this thread for as long as it lives, which would break async tests after it.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def context(browser, world):
    """An uncaught exception or a breach of the content security policy fails the test."""
    faults = []
    with browser.new_context(locale="en-US", viewport={"width": 1280, "height": 800}) as made:
        made.on("weberror", lambda error: faults.append(error.error.stack or error.error.message))
        made.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield made
    assert faults == []


@pytest.fixture
def page(context, world):
    """The console in a tab of its own."""
    opened = context.new_page()
    opened.goto(world.page_address())
    opened.get_by_role("heading", name="Library").wait_for()
    return opened
