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


def run(options):
    with fresh_world() as world:
        hooks = {"PreToolUse": [{"matcher": "mcp__hooked__echo", "hooks": [{"command": "true"}]}]}
        write(world.home.agents, {"hooks.json": hooks})
        world.cli("link")
        for name in ("hooked", "plain"):
            world.add_server(name, EVERYTHING)
        config = {"names": ["mcp__hooked__echo", "mcp__plain__echo"], "message": "hi", "calls": 500, "inSession": True}
        timer = {"id": "timer", "name": str(Path(__file__).with_name("time_calls.mjs")), "config": config}
        patch = write(world.root, {"timer.yml": [{"insert": [timer]}]}) / "timer.yml"
        printed = headless(world, Model(world), options=["--patch", patch])[1]
        hooked, plain = (
            statistics.median(each) * 1000 for each in json.loads(printed.partition("times ")[2].splitlines()[0])
        )
        own = 1000 * medians(lambda: subprocess.run(["bash", "-c", "true"], env=world.environment), runs=200)[0]
        extra = hooked - plain - own
        result = f"{hooked:.1f} ms; with no hook {plain:.1f} ms; its process {own:.1f} ms; {extra:.1f} ms more"
        report("A tool call that a hook checks, through the harness", result, "Under 3 ms more")
