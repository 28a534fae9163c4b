"""The page, in Chromium."""

import gzip
import statistics

from tests.benchmarks.measuring import BASELINES, fresh_world, ms, report
from tests.rig.browser import card, chromium, open_tab
from tests.rig.files import generate_market

INSPECTOR_PAGE = "@modelcontextprotocol/inspector/clients/web/dist"
SCRIPT_BYTES = """performance.getEntriesByType("resource")
    .filter(entry => entry.name.endsWith(".js")).reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""
NOW = "(performance.timeOrigin + performance.now())"
NEXT_FLIP = f"""element => {{ window.flipped = new Promise(resolve =>
    new MutationObserver(() => resolve({NOW})).observe(element, {{ attributes: true }})) }}"""
CLICK = f"element => {{ const start = {NOW}; element.click(); return start }}"
# It waits for the next frame too, so up to 17 ms of each figure is the display's own.
KEYSTROKE = """async (input, text) => {
    const start = performance.now();
    input.value = text;
    input.dispatchEvent(new Event("input"));
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
}"""
SCROLL = """async list => {
    let long = 0;
    new PerformanceObserver(entries => long += entries.getEntries().length).observe({ type: "longtask" });
    for (let frame = 0; frame < 120; frame++) {
        list.scrollTop += 900;
        await new Promise(requestAnimationFrame);
    }
    return long;
}"""


def run(options):
    with chromium() as browser:
        with fresh_world() as world:
            sizes = [_open(browser.new_context(locale=locale), world).evaluate(SCRIPT_BYTES) for locale in ("en", "zh")]
            result = f"{sizes[0] / 1000:.1f} KB gzip; {sizes[1] / 1000:.1f} KB in Chinese; "
            (script,) = (BASELINES.parent / INSPECTOR_PAGE).glob("assets/index-*.js")
            result += f"Inspector {len(gzip.compress(script.read_bytes())) / 1000:.0f} KB"
            report("Page script needed for the first view", result, "50 KB gzip")
        for suites, measure in ((1_200, _switching), (2_400, _searching)):
            with fresh_world() as world, browser.new_context(locale="en") as context:
                world.install(
                    *(f"suite-{n}" for n in range(suites)), source=generate_market(world.root / "large", suites)
                )
                measure(context, world)


def _open(context, world):
    page = context.new_page()
    page.goto(world.page_address())
    page.locator("h1").wait_for()
    return page


def _switching(context, world):
    pages = [_open(context, world) for _ in range(2)]
    for page in pages:
        open_tab(page, "Skills")
    switches, times = [card(page, "task-0-0").get_by_role("switch") for page in pages], []
    for _ in range(21):
        for switch in switches:
            switch.evaluate(NEXT_FLIP)
        start = switches[0].evaluate(CLICK)
        times.append(max(page.evaluate("window.flipped") for page in pages) - start)
        pages[0].wait_for_timeout(100)
    report("A click on a switch, until two tabs have it, 6,000 resources", ms(statistics.median(times) / 1000), "20 ms")


def _searching(context, world):
    page = _open(context, world)
    open_tab(page, "Skills")
    query, box = "case 1 area 23", page.get_by_role("searchbox")
    page.wait_for_timeout(1000)
    times = [box.evaluate(KEYSTROKE, query[:length]) / 1000 for length in (*range(1, len(query) + 1), 0)]
    long_tasks = page.locator(".virtual-list").evaluate(SCROLL)
    result = f"{ms(statistics.median(times))}, worst {ms(max(times))}; {long_tasks} long tasks"
    report("Search keystroke to paint, and scrolling, 12,000 resources", result, "30 ms; no long task")
