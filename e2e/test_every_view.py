"""What holds for every view, detail and editor."""

import json
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.rig.accessibility import violations_in
from tests.rig.browser import button
from tests.rig.files import commit, skill, write
from tests.rig.languages import PYTHON
from tests.rig.mcp import fake
from tests.rig.waiting import eventually

SIDEWAYS = """() => [...document.querySelectorAll("body *")].filter(element =>
    element.getBoundingClientRect().right > innerWidth && !element.parentElement.closest(".clipped")
    || getComputedStyle(element).overflowX === "auto" && element.scrollWidth > element.clientWidth
).map(element => `sideways at ${innerWidth}: ${element.cloneNode().outerHTML}`)"""
EXPAND = """[...document.querySelectorAll("details:not([open]) > summary, .tool:first-child .tool-name")]
    .map(row => row.click()).length"""
COUNT_REQUESTS = """() => {
    const send = fetch;
    window.requests = 0;
    window.fetch = (...request) => (requests++, send(...request).finally(() => requests--));
}"""
# An answer leads to the next request within a frame or two, as when a script asks for its data.
IS_SETTLED = """async () => {
    for (let frame = 0; frame < 4; frame++) {
        await new Promise(requestAnimationFrame);
        if (requests > 0) return false;
    }
    return true;
}"""


def leave_a_rule_behind(world):
    """Of a workspace that a harness once had."""
    state = json.loads(world.home.state_file.read_text())
    state["rules"] = {"left": {"path": str(world.root / "old shop"), "title": "old shop", "agentPreset": "ptc"}}
    world.home.state_file.write_text(json.dumps(state))
    eventually(lambda: any(workspace["gone"] for workspace in world.get("workspaces")["workspaces"]))


def furnish(world):
    """Gives the page something of every sort to show. Returns the address of each view, detail and editor."""
    own = {
        "skills/a-skill-with-a-name-that-is-far-too-long-for-a-card.md": skill(
            "a-skill-with-a-name-that-is-far-too-long-for-a-card", "Plans things well. " * 20
        ),
        "skills/notes.md": skill("notes", "Takes notes. " * 30, "# Steps\n\nSee [the guide](https://guide.invalid)."),
        "skills/broken.md": "---\nname: broken\n---\n",
        "commands/greet.md": skill("greet"),
        "agents/poet.md": skill("poet"),
        "hooks.json": {"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}},
    }
    write(world.home.agents, own)
    write(world.root / "home", {".cursor/mcp.json": {"mcpServers": {"one": fake("paged"), "theirs": fake("banner")}}})
    write(world.workspace, {".claude/skills/local/SKILL.md": skill("local")})
    manifest = {"name": "kit", "userConfig": {"team": {"title": "Team", "default": "blue"}}}
    commit(kit := write(world.root / "kit", {".claude-plugin/plugin.json": manifest, "skills/x.md": skill("x")}))
    world.install("release-kit", "site-kit")
    world.post("sources/add", location=kit.as_uri())
    world.install("kit")
    commit(write(kit, {"skills/x.md": skill("x", "Does another thing.")}))
    world.post("sources/refresh", id="kit")
    world.add_server("one", fake())
    world.add_server("crashing", fake("crash"))
    world.add_server("keyless", fake(env={"KEY": "${DEMO_KEY}"}))
    world.post("lsp-servers/add", name="py", config=PYTHON)
    world.post("workspaces/add", workspace=str(world.workspace))
    world.post("lock", workspace=str(world.workspace))
    world.post("uninstall", suites=["site-kit"])
    world.post("presets/create", name="Review only")
    leave_a_rule_behind(world)
    row = {"id": "row", "name": "@deepseek-ai/dsh-mcp-client", "config": {"serverName": "native", **fake()}}
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [row]}], "profiles/web/cordis.patch.yml": "- id: [\n"})
    native = eventually(lambda: world.rows("mcp").get("native"))["id"]

    def at(path, **query):
        return f"#/{path}?{urlencode(query)}"

    opened = {"skills": "notes", "commands": "greet", "personas": "poet", "mcp": "one", "lsp": "py", "hooks": "Stop"}
    ids = {kind: world.rows(kind)[name]["id"] for kind, name in opened.items()}
    return [
        *(at(f"library/{tab}") for tab in ("market", "skills", "mcp")),
        *(at("library/market", item=suite) for suite in ("workshop/release-kit", "workshop/services")),
        at("library/market", item="kit/kit", dialog="update"),
        *(at("library/market", dialog=dialog) for dialog in ("add", "sources", "import")),
        *(at(f"library/{kind}", item=ids[kind]) for kind in ids if kind != "commands"),
        *(at("library/mcp", item=world.rows("mcp")[name]["id"]) for name in ("crashing", "keyless")),
        *(at(f"library/{kind}", item=ids[kind], dialog="edit") for kind in ids),
        at("library/mcp", dialog="add"),
        at("workspaces/skills"),
        at("workspaces/mcp", item=ids["mcp"]),
        *(at("workspaces/mcp", dialog=dialog) for dialog in ("explain", "fit", "trust", "share", "sync", "new")),
        at("workspaces/market", of="Review only"),
        *(at("workspaces/market", of="Review only", dialog=dialog) for dialog in ("use", "copy")),
        at("workspaces/skills", of="left"),
        at("workspaces/skills", of="left", dialog="move"),
        at("library/mcp", item=native),
        at("library/mcp", item=native, dialog="edit"),
        at("activity"),
        at("activity", item="1"),
        at("settings"),
        at("settings", dialog="export"),
        at("library/personas", item=ids["personas"], dialog="route"),
        *(at(f"library/{tab}") for tab in ("commands", "personas", "lsp", "hooks")),
    ]


def visit(page, address):
    page.evaluate("address => new Promise(done => { onhashchange = done; location.hash = address })", address)
    expect(page.get_by_role("dialog")).to_have_count(int("item=" in address or "dialog=" in address))
    page.get_by_role("main", include_hidden=True).wait_for()
    eventually(lambda: page.evaluate(IS_SETTLED))
    if page.evaluate(EXPAND):
        eventually(lambda: page.evaluate(IS_SETTLED))


def faults_in(page):
    found = violations_in(page.locator("body"))
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        found += page.evaluate(f"new Promise(requestAnimationFrame).then({SIDEWAYS})")
    return [f"{page.url} {fault}" for fault in found]


def test_no_view_has_a_serious_accessibility_fault_in_either_theme_or_scrolls_sideways(world, page):
    addresses, faults = furnish(world), []
    page.evaluate(COUNT_REQUESTS)
    for address in addresses:
        visit(page, address)
        faults += faults_in(page)
    visit(page, "#/settings")
    button(page, "Repair").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Done · Repair")
    faults += faults_in(page)
    assert not faults, "\n".join(faults)
