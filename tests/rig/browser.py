"""Launches Chromium, and finds and uses the parts of a page."""

import contextlib
import shutil

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect, sync_playwright

from tests.rig.waiting import PATIENCE_SECONDS, eventually

expect.set_options(timeout=PATIENCE_SECONDS * 500)

ATTEMPT_MS = 5000
ANY_ROUTE = ""
PASTE = """(input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


@contextlib.contextmanager
def chromium():
    """Launches the Chromium on PATH, or else Playwright's own."""
    program = next(
        filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"])),
        None,
    )
    # No name resolves, so nothing that a page or the browser itself does can leave this machine.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[offline])
        yield browser
        browser.close()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).last


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("navigation", name="Library").get_by_title(name, exact=True).click()


def code_in(editor):
    """Returns the text of a code editor, which is no input and so has no value."""
    return "\n".join(editor.locator(".cm-line").all_text_contents())


def stop_clock(page):
    """Stops the page's clock, so that its time passes only when the test says so."""
    page.clock.install(time=0)
    page.clock.pause_at(PATIENCE_SECONDS)


def hold(page, pattern):
    """Returns a list that gathers the matching requests, which stay unanswered until the test lets them go."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


def open_settings_section(page):
    """Opens our section of the harness's Settings, and returns its frame."""
    dialog = page.get_by_role("dialog", name="Settings")

    def has_opened():
        # The harness closes its Settings if it finishes loading while they are open.
        with contextlib.suppress(PlaywrightTimeoutError):
            if not dialog.is_visible():
                page.get_by_role("button", name="Account menu").click()
                page.get_by_role("menuitem", name="Settings").click(timeout=ATTEMPT_MS)
            dialog.get_by_role("navigation").get_by_role("button", name="Extensions").click(timeout=ATTEMPT_MS)
            return True

    eventually(has_opened)
    return dialog.frame_locator("iframe")


def send(page, model, text):
    """Types a message into the harness's composer, and returns the request that the model gets."""
    before = len(model.requests)
    answers = page.locator("[data-conversation-content]").get_by_text("Done.", exact=True)
    answered = answers.count()
    page.locator("[data-conversation-session] [data-composer-input][contenteditable=true]").click()
    page.keyboard.type(text)
    page.get_by_role("button", name="Send message").click()
    expect(answers).to_have_count(answered + 1)
    return model.requests[before]
