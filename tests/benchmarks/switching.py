"""A switch and the other everyday work, through each interface, in a small home and a large one."""

import contextlib
import itertools
import json

from tests.benchmarks.measuring import fresh_world, medians, megabytes, ms, report, seconds
from tests.rig.files import generate_market, pack
from tests.rig.harness import Web
from tests.rig.model import Model

PAGES = 5


def run(options):
    for suites in (12, 1_200):
        with fresh_world() as world:
            _measure(world, suites)


def _measure(world, suites):
    size = f"{suites * 5:,} resources"
    world.install(source=pack(generate_market(world.root / "large", suites), world.root / "archive"))
    taken = seconds(lambda: world.install(*(f"suite-{number}" for number in range(suites))))
    report(f"Install {suites:,} suites from an archive, one run", ms(taken))
    turns = itertools.cycle([False, True])

    def switch():
        return world.switch("skills", "skills:large/suite-7/task-7-1", next(turns))

    with contextlib.ExitStack() as stack:
        pages = [stack.enter_context(world.socket()) for _ in range(PAGES)]
        for page in pages:
            page.recv()

        def switch_and_hear():
            switch()
            for page in pages:
                while not any(row["table"] == "resources" for row in json.loads(page.recv())["put"]):
                    pass

        (taken,) = medians(switch_and_hear, runs=41)
        report(f"A switch by HTTP, until {PAGES} sockets have it, {size}", ms(taken), "20 ms")

    listing, switching = medians(
        lambda: world.cli("list", "skills", "--json"),
        lambda: world.cli("enable" if next(turns) else "disable", "skills", "task-7-1"),
    )
    report(f"`list skills --json` and `disable`, whole process, {size}", f"{ms(listing)}, {ms(switching)}")
    (taken,) = medians(world.start, runs=5, before=world.kill_daemon)
    report(f"A command that must start the daemon, {size}", f"{ms(taken)}, daemon {megabytes(world.daemon.pid):.0f} MB")

    world.cli("link")
    Web(world, Model(world)).session().say()
    (taken,) = medians(switch, runs=41)
    report(f"A switch, until a real harness has confirmed it, {size}", ms(taken))
