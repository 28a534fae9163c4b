"""MCP servers, beside the harness's own client and the MCP Inspector."""

import json
import statistics
import subprocess
import time
from pathlib import Path

from dsh_loadout.harness.mcp_rows import CLIENT
from tests.benchmarks.measuring import BASELINES, fresh_world, medians, megabytes, ms, report
from tests.rig.files import write
from tests.rig.harness import Web, headless
from tests.rig.mcp import EVERYTHING, fake
from tests.rig.model import Model
from tests.rig.waiting import eventually

NAMES = [f"copy{number}" for number in range(10)]
SETTLE_SECONDS = 3


def run(options):
    with fresh_world() as ours, fresh_world() as theirs, fresh_world() as bare:
        ours.cli("link")
        for name in NAMES:
            ours.add_server(name, EVERYTHING)
        write(theirs.home.dsh, {"cordis.patch.yml": [{"insert": [_own_row(name) for name in NAMES]}]})
        models = {world: Model(world) for world in (ours, theirs, bare)}
        _turns(models, ours, theirs, bare)
        _shell_call(ours)
        _memory(models, ours, theirs, bare)
    _harness_calls()
    _many_tools()


def _own_row(name):
    return {"id": name, "name": CLIENT, "config": {"serverName": name, "transport": "stdio", **EVERYTHING}}


def _turns(models, ours, theirs, bare):
    def turn(world):
        tools = headless(world, models[world])[0].tools
        assert all(f"mcp__{name}__echo" in tools for name in NAMES) or world is bare

    warm, own, none = medians(lambda: turn(ours), lambda: turn(theirs), lambda: turn(bare), runs=7, before=ours.start)
    result = f"{ms(warm)}; own client {ms(own)}; {own / warm:.1f}x. With no servers and no bridge, {ms(none)}"
    report("A headless turn with ten servers, daemon running", result, "3x faster")
    cold, own = medians(lambda: turn(ours), lambda: turn(theirs), runs=7, before=lambda: ours.cli("stop"))
    report(
        "The same when it must start the daemon", f"{ms(cold)}; own client {ms(own)}; {own / cold:.1f}x", "2x faster"
    )


def _shell_call(world):
    inspector = [BASELINES / "mcp-inspector", "--cli", EVERYTHING["command"], *EVERYTHING["args"]]
    inspector += ["--method", "tools/call", "--tool-name", "echo", "--tool-arg", "message=hi"]

    def call():
        assert "Echo: hi" in world.cli("mcp", "call", NAMES[0], "echo", '{"message": "hi"}')

    def inspect():
        assert b"Echo: hi" in subprocess.check_output(inspector, env=world.environment, cwd=world.workspace)

    def stop_server():
        for enabled in (False, True):
            world.switch("mcp", NAMES[0], enabled)
            eventually(lambda: len(_tree(world.daemon.pid)) <= 2)

    def new_daemon():
        world.cli("stop")
        world.start()
        time.sleep(SETTLE_SECONDS)

    for when, before in (("", stop_server), (", the daemon's first connection", new_daemon)):
        call_time, inspector_time = medians(call, inspect, runs=5, before=before)
        result = f"{ms(call_time)}; Inspector {ms(inspector_time)}; {inspector_time / call_time:.1f}x"
        report(f"`mcp call` from a shell, server not running{when}", result, "3x faster")
    report("`mcp call` from a shell, server running", ms(*medians(call)))


def _memory(models, ours, theirs, bare):
    ours.cli("stop")
    webs = {world: Web(world, model) for world, model in models.items()}
    sessions = {world: web.session() for world, web in webs.items()}
    for session in sessions.values():
        session.say()

    def total(world):
        daemon = _tree(world.daemon.pid) if world.daemon else set()
        return megabytes(*_tree(webs[world].process.pid) | daemon)

    def added():
        time.sleep(10 * SETTLE_SECONDS)
        return total(ours) - total(bare), total(theirs) - total(bare)

    unused, own = added()
    result = f"{unused:.0f} MB; own client {own:.0f} MB; {own / unused:.1f}x"
    report("Memory that ten unused servers add, daemon included", result, "8x less")
    for count in (1, 10):
        for name in NAMES[:count]:
            models[ours].will_call(f"mcp__{name}__echo", message="hi")
        sessions[ours].say()
        report(f"The same after using {count} of them", "{:.0f} MB; own client {:.0f} MB".format(*added()))


def _tree(root):
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    parents, found = dict(map(int, line.split()) for line in listing.splitlines()), {root}
    while more := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= more
    return found


def _harness_calls():
    with fresh_world() as world:
        world.cli("link")
        world.add_server("ours", EVERYTHING)
        for size, calls, target in ((2, 2_000, "At most 1 ms more"), (20_000, 500, "")):
            config = {"names": ["mcp__ours__echo", "mcp__own__echo"], "message": "x" * size, "calls": calls}
            timer = {"id": "timer", "name": str(Path(__file__).with_name("time_calls.mjs")), "config": config}
            patch = write(world.root, {"timer.yml": [{"insert": [_own_row("own"), timer]}]}) / "timer.yml"
            printed = headless(world, Model(world), options=["--patch", patch])[1]
            times = json.loads(printed.partition("times ")[2].splitlines()[0])
            ours, own = (statistics.median(each) * 1000 for each in times)
            result = f"{ours:.2f} ms; own client {own:.2f} ms; {ours - own:.2f} ms more"
            report(f"One tool call through the harness, {size:,} bytes each way", result, target)


def _many_tools():
    for count in (500, 5_000):
        with fresh_world() as world:
            world.add_server("many", fake(env={"FAKE_TOOLS": str(count)}))
            probe, listing = medians(
                lambda w=world: w.post("mcp-servers/probe", id="many"),
                lambda w=world: w.cli("mcp", "tools", "many", "--json"),
                runs=5,
            )
            report(f"A probe by HTTP and `mcp tools --json`, {count:,} tools", f"{ms(probe)}, {ms(listing)}")
