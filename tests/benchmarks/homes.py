"""A small home and a large one, generated afresh, and every feature timed on each through every interface."""

import contextlib
import itertools
import json
import random
import statistics
import time
import uuid
from functools import partial
from pathlib import Path

from tests.benchmarks.measuring import fresh_world, medians, megabytes, ms, report, seconds
from tests.benchmarks.workspaces import APPLIED, HELLO
from tests.rig.browser import chromium
from tests.rig.files import generate_market, pack, skill, write
from tests.rig.mcp import fake

SIZES = {"small": (12, 3, 3), "large": (2_400, 100, 200)}
PAGES, IDLE_SECONDS = 100, 20
READS = [
    ("list suites", "suites", {}),
    ("list skills", "resources", {"kind": "skills"}),
    ("list mcp", "resources", {"kind": "mcp"}),
    ("source list", "sources", {}),
    ("search area", "suites/search", {"text": "area"}),
    ("find case", "find", {"text": "case"}),
    ("mcp tools server0", "mcp-server", {"id": "server0"}),
    ("secret list", "secrets", {}),
    ("workspace list", "workspaces", {}),
    ("explain", "explain", {"workspace": None}),
    ("usage", "usage", {}),
    ("history", "operations", {}),
    ("export", "export", {}),
    ("settings", "daemon", {}),
    ("import --dry-run", "POST import/preview", {}),
    ("sync --check", "POST sync/check", {"workspace": None}),
    ("doctor", "POST doctor", {}),
]
VIEWS = {
    "library/market": "article",
    "library/skills": "article",
    "library/mcp?item=mcp:@user/server0": ".tool",
    "workspaces/skills": "article",
    "workspaces/skills?dialog=fit": "dialog .token-bar",
    "workspaces/skills?dialog=explain": "dialog .tag",
    "settings": "main .dot + span",
    "settings?dialog=import": "dialog article",
}
# From a change of address until the frame after its content is there.
OPEN = """async ([address, wanted]) => {
    const deadline = performance.now() + 30_000;
    const frame = async () => {
        if (await new Promise(requestAnimationFrame) > deadline) throw new Error(`No ${wanted} at ${address}`);
    };
    location.hash = address.startsWith("settings") ? "#/activity" : "#/settings";
    while (document.querySelector(`${wanted}, dialog`)) await frame();
    const start = performance.now();
    location.hash = "#/" + address;
    while (!document.querySelector(wanted)) await frame();
    await frame();
    return (performance.now() - start) / 1000;
}"""


def run(options):
    results = {}
    for size, counts in SIZES.items():
        with fresh_world() as world:
            furnish(world, *counts)
            for measure in (_daemon, _reads, _changes, _bridge, _page, _many_pages):
                for work, result, *target in measure(world):
                    results.setdefault((work, *target), []).append(f"{size}: {result}")
    for (work, *target), figures in results.items():
        report(work, ". ".join(figures), *target)


def furnish(world, suites, servers, workspaces):
    """Every other workspace has a scope of its own. The first's is a whitelist, and it has a lock file."""
    chance = random.Random()
    world.install(
        *(f"suite-{n}" for n in range(suites)),
        source=pack(generate_market(world.root / "large", suites), world.root / "packed"),
    )
    declared = {f"server{n}": fake(env={"FAKE_TOOLS": str(chance.randint(5, 35)), "N": str(n)}) for n in range(servers)}
    write(world.home.agents, {"mcp.json": {"mcpServers": declared}, "skills/spare.md": skill("spare")})
    write(
        world.root / "home",
        {".cursor/mcp.json": {"mcpServers": {f"theirs{n}": {"command": f"program{n}"} for n in range(servers)}}},
    )
    for name in declared:
        world.settled(name)
    for number in range(workspaces):
        folder = write(world.workspace if number == 0 else world.root / f"project{number}", {".git/HEAD": ""})
        some = chance.sample(range(suites), 10)
        scope = {
            "mode": "blacklist" if number % 4 else "whitelist",
            "skills": [f"task-{n}-{index}" for n in some for index in range(3)],
            "mcps": chance.sample(list(declared), 2),
        }
        if number % 2 == 0:
            write(
                folder,
                {".dsh-scope.json": {"default": scope, "loadout": {"suites": [f"large/suite-{n}" for n in some]}}},
            )
        world.post("workspaces/add", workspace=str(folder))
    world.cli("link")
    world.cli("lock", "--all")


def _daemon(world):
    (ready,) = medians(world.start, runs=5, before=world.kill_daemon)
    yield "A command that must start the daemon", ms(ready), "0.6 s"
    time.sleep(5)
    before = _ticks(world)
    time.sleep(IDLE_SECONDS)
    yield (
        f"The idle daemon's memory, and its CPU time in {IDLE_SECONDS} s",
        f"{megabytes(world.daemon.pid):.0f} MB, {(_ticks(world) - before) * 10} ms",
        "100 MB, none",
    )


def _ticks(world):
    return sum(map(int, Path(f"/proc/{world.daemon.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))


def _reads(world):
    for command, route, query in READS:
        given = {name: value or str(world.workspace) for name, value in query.items()}
        request = (
            partial(world.request, "POST", route[5:], json=given)
            if route.startswith("POST")
            else partial(world.request, "GET", route, params=given)
        )
        # A switch before each, so that nothing is answered from the time before.
        times = medians(
            partial(world.cli, *command.split(), "--json"),
            lambda ask=request: ask().raise_for_status(),
            runs=5,
            before=_switcher(world),
        )
        yield f"`{command} --json`, and its route", ", ".join(map(ms, times)), "150 ms"


def _switcher(world):
    """It switches a skill of the user's own, which no lock file has."""
    turns = itertools.cycle([False, True])
    world.switch("skills", "spare", True)
    return lambda: world.switch("skills", "skills:@user/spare", next(turns))


def _changes(world):
    folder, numbers = str(world.workspace), itertools.count()
    changes = {
        "A global switch": partial(world.switch, "skills", "task-1-1", False),
        "All skills on demand": partial(world.post, "set-on-demand", kind="skills", names="all"),
        "A switch in a scope": partial(
            world.post,
            "set-enabled",
            kind="skills",
            names=["task-1-1"],
            enabled=False,
            workspace=str(world.root / "project1"),
        ),
        "Saving a skill": lambda: world.post(
            "documents/save", kind="skills", name=f"new{next(numbers)}", text="---\ndescription: New.\n---\nText"
        ),
        "Adding a server": partial(world.post, "mcp-servers/add", name="new", config=fake(disabled=True)),
        "Uninstalling a suite": partial(world.post, "uninstall", suites=["suite-1"]),
        "Making a preset": partial(world.post, "presets/create", name="New", workspace=folder),
        "An import": partial(world.post, "import", clients=["cursor"]),
    }
    for name, change in changes.items():
        yield f"{name} by HTTP, and its undo", ", ".join(map(ms, medians(change, partial(world.post, "undo"), runs=3)))
    (taken,) = medians(partial(world.get, "budget", tokens=1000), runs=3)
    yield "A proposal for a budget, by HTTP", ms(taken)


def _bridge(world):
    with world.socket("bridge") as socket:
        socket.send(json.dumps(HELLO))
        socket.send(json.dumps(APPLIED))

        def ask(kind, **fields):
            socket.send(
                json.dumps(
                    {
                        "type": kind,
                        "call": 1,
                        "session": str(uuid.uuid4()),
                        "cwd": str(world.root / "project1"),
                        **fields,
                    }
                )
            )
            while '"answer"' not in socket.recv()[:20]:
                pass

        enter = partial(ask, "enter", moment="request", parent=None, isSubagent=False, revision=None)
        load, switch = partial(ask, "render", id="skills:large/suite-1/task-1-1", input=None), _switcher(world)
        times = medians(enter, load, before=switch)
        world.post("set-on-demand", names="all")
        times += medians(enter, before=switch) + medians(enter)
        for kind in ("skills", "personas", "mcp"):
            world.post("set-enabled", kind=kind, names="all", enabled=True)
    yield (
        "On the bridge's socket: locking a session, loading a skill, and with all on demand a first and a next one",
        ", ".join(map(ms, times)),
    )


def _page(world):
    with chromium() as browser:
        page = browser.new_context(locale="en").new_page()
        taken = seconds(lambda: (page.goto(world.page_address()), page.locator("article").first.wait_for()))
        yield "Opening the page, until its first card, one run", ms(taken)
        for address, wanted in VIEWS.items():
            times = [page.evaluate(OPEN, [address, wanted]) for _ in range(4)]
            yield f"Opening `{address}` in the page", ms(statistics.median(times[1:]))


def _many_pages(world):
    """The stalled one takes its first message and no more."""
    switch = _switcher(world)
    with contextlib.ExitStack() as stack:
        stack.enter_context(world.socket(max_queue=1, close_timeout=0, ping_interval=None))
        pages = []
        for _ in range(PAGES - 1):
            pages.append(stack.enter_context(world.socket(ping_interval=None)))
            pages[-1].recv()

        def switch_and_hear():
            switch()
            for page in pages:
                while '"table":"resources"' not in page.recv():
                    pass

        sizes, times = [], []
        for _ in range(3):
            times += [seconds(switch_and_hear) for _ in range(600)]
            sizes.append(f"{megabytes(world.daemon.pid):.0f}")
    yield (
        f"A switch with {PAGES} sockets open, one stalled, and memory after each 600",
        f"{ms(statistics.median(times))}; {', '.join(sizes)} MB",
        "No growth",
    )
