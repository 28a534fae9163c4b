"""Reading marketplaces."""

import subprocess

from tests.benchmarks.measuring import BASELINES, fresh_world, medians, megabytes, ms, report, seconds
from tests.rig.files import generate_market


def run(options):
    with fresh_world() as world:
        market = options.corpus / "wshobson-agents" if options.corpus else generate_market(world.root / "typical", 98)
        quiet = world.environment | {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
        command = [BASELINES / "skills", "add", market, "--list"]
        ours, theirs = medians(
            lambda: world.cli("scan", market, "--json"),
            lambda: subprocess.run(command, env=quiet, cwd=world.workspace, capture_output=True, check=True),
            runs=21,
        )
        name = f"`{market.name}`" if options.corpus else "98 generated suites"
        result = f"{ms(ours)}; `skills add --list` {ms(theirs)}; {theirs / ours:.1f}x"
        report(f"`scan` of {name}, whole process", result, "2x faster")

    for suites, target in ((1_200, "0.35 s, 100 MB"), (12_000, "12 times the row above")):
        with fresh_world() as world:
            market = generate_market(world.root / "large", suites)

            def restart_empty(world=world):
                world.kill_daemon()
                world.home.state_file.unlink(missing_ok=True)
                world.start()

            (taken,) = medians(
                lambda w=world, m=market: w.post("sources/add", location=str(m)), runs=3, before=restart_empty
            )
            result = f"{ms(taken)}, daemon {megabytes(world.daemon.pid):.0f} MB"
            report(f"First scan of {suites:,} suites and {suites * 5:,} resources, by HTTP", result, target)
            first = seconds(lambda w=world: w.get("suites/search", text="area"))
            (later,) = medians(lambda w=world: w.get("suites/search", text="handels area 23"))
            report("The first search of them, and a later one with a typo", f"{ms(first)}, {ms(later)}")
