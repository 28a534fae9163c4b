import contextlib
import functools
import shutil

import pytest

from dsh_loadout.wire.base import API
from tests.rig.browser import chromium
from tests.rig.model import Model
from tests.rig.shared_harness import SharedHarness

# The harness's own streams, which break when a test ends it, and the icon of a fake's page.
NOT_OURS = ["/plugins/events", "/api/remote.mux", "/favicon.ico"]
# A conversation reconnects to its notices until the harness is back.
NOTICES = "/loadout/notices"
# The page finds out by trying: whether the daemon is back, and whether a code for getting in is still good.
RETRIED = ["live", "daemon?", "tokens/register"]


@pytest.fixture(scope="package")
def shared_harness(new_world, tmp_path_factory):
    """Returns a function that starts the shared harness on its first call, and returns it."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda: SharedHarness(stack.enter_context(new_world(tmp_path_factory.mktemp("shared")))))


@pytest.fixture
def shared_web(world, shared_harness):
    """A test calls this in place of `Web(world, model)`, and its `world` and `model` are then the shared harness's."""
    return shared_harness().resume


@pytest.fixture
def world(request, new_world, shared_harness, tmp_path):
    if "shared_web" not in request.fixturenames:
        with new_world(tmp_path, is_real=bool(request.node.get_closest_marker("real_program"))) as made:
            yield made
        return
    failures = request.session.testsfailed
    with shared_harness().borrowed(tmp_path.resolve()) as made:
        yield made
    if request.session.testsfailed > failures:
        # The test may have left a turn running, so the next one gets a new harness.
        shared_harness.cache_clear()
    else:
        # The test's sessions live on, and would bring their projects' resources to the next test's daemon.
        shutil.rmtree(tmp_path)
    assert "Traceback" not in made.log


@pytest.fixture
def model(request, world, shared_harness):
    return shared_harness().model if "shared_web" in request.fixturenames else Model(world)


# Playwright runs an event loop in this thread for as long as it lives, which would break async tests after it.
@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def provoked():
    """The starts of the routes that a test means to fail. The browser logs each failed request as an error."""
    return []


@pytest.fixture
def context(browser, world, provoked):
    """An uncaught exception, or any error in the console that the test did not provoke, fails the test."""
    faults = []

    def note(message):
        said = f"{message.text} {message.location['url']}"
        is_request = message.text.startswith(("Failed to load resource", "WebSocket connection"))
        excused = [*NOT_OURS, NOTICES, *(API + route for route in [*RETRIED, *provoked])]
        if message.type == "error" and not (is_request and any(address in said for address in excused)):
            faults.append(said)

    with browser.new_context(locale="en-US", viewport={"width": 1280, "height": 800}) as made:
        made.on("weberror", lambda error: faults.append(error.error.stack or error.error.message))
        made.on("console", note)
        yield made
    assert faults == []


@pytest.fixture
def page(context, world):
    """The console in a tab of its own."""
    opened = context.new_page()
    opened.goto(world.page_address())
    opened.get_by_role("heading", name="Library").wait_for()
    return opened
