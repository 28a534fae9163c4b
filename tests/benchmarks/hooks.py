"""What a hook adds to a tool call, beyond its own process."""

import json
import statistics
import subprocess
from pathlib import Path

from tests.benchmarks.measuring import fresh_world, medians, report
from tests.rig.files import write
from tests.rig.harness import headless
from tests.rig.mcp import EVERYTHING
from tests.rig.model import Model

CALLS = 500


def run(options):
    with fresh_world() as world:
        write(world.home.agents, {"hooks.json": _hook_for("hooked")})
        write(world.workspace, {".agents/hooks.json": _hook_for("confined")})
        world.cli("link")
        world.cli("workspace", "trust", world.workspace, "--yes")
        servers = ("hooked", "confined", "plain")
        for name in servers:
            world.add_server(name, EVERYTHING)
        names = [f"mcp__{name}__echo" for name in servers]
        config = {"names": names, "message": "hi", "calls": CALLS, "inSession": True}
        timer = {"id": "timer", "name": str(Path(__file__).with_name("time_calls.mjs")), "config": config}
        patch = write(world.root, {"timer.yml": [{"insert": [timer]}]}) / "timer.yml"
        printed = headless(world, Model(world), options=["--patch", patch])[1]
        # A hook that could not be run, or failed, would be quicker than a real one.
        assert "dsh-loadout: " not in printed, printed
        hooked, confined, plain = (
            statistics.median(each) * 1000 for each in json.loads(printed.partition("times ")[2].splitlines()[0])
        )
        own = 1000 * medians(lambda: subprocess.run(["bash", "-c", "true"], env=world.environment), runs=200)[0]
        extra = hooked - plain - own
        result = f"{hooked:.1f} ms; with no hook {plain:.1f} ms; its process {own:.1f} ms; {extra:.1f} ms more"
        report("A tool call that a hook checks, through the harness", result, "Under 3 ms more")
        result = f"{confined:.1f} ms; {confined - hooked:.1f} ms more than outside it"
        report("The same with a project's hook, in the sandbox", result)


def _hook_for(server):
    return {"PreToolUse": [{"matcher": f"mcp__{server}__echo", "hooks": [{"command": "true"}]}]}
