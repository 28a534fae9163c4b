"""Resolving a loadout, and changing a scope, in a small home and a large one."""

import itertools
import json
import statistics
import time
import uuid

from tests.benchmarks.measuring import fresh_world, medians, ms, report, seconds
from tests.rig.files import generate_market, write
from tests.rig.harness import Web
from tests.rig.model import Model
from tests.rig.waiting import eventually

HELLO = {"type": "hello", "protocol": 1, "profile": "benchmark", "version": "0", "pid": 0, "environment": {}}
# Confirms every plan to come, so that no change waits for a benchmark's socket.
APPLIED = {"type": "applied", "revision": 2**31}


def run(options):
    for suites in (12, 1_200):
        with fresh_world() as world:
            world.install(*(f"suite-{n}" for n in range(suites)), source=generate_market(world.root / "large", suites))
            _measure(world, f"{suites * 5:,} resources")


def _measure(world, size):
    folder, turns = str(world.workspace), itertools.cycle([False, True])
    world.post("set-enabled", kind="suites", names=["suite-3"], enabled=False, workspace=folder)
    times = medians(
        lambda: world.post("set-enabled", kind="skills", names=["task-7-1"], enabled=next(turns), workspace=folder),
        lambda: world.get("selection", workspace=folder),
        lambda: world.cli("explain", "--json"),
    )
    report(
        f"A switch in a whitelist by HTTP, reading it for the page, and `explain`, {size}", ", ".join(map(ms, times))
    )

    with world.socket("bridge") as socket:
        socket.send(json.dumps(HELLO))
        socket.send(json.dumps(APPLIED))

        def lock():
            question = {"session": str(uuid.uuid4()), "cwd": folder, "parent": None, "isSubagent": False}
            socket.send(json.dumps({"type": "enter", "call": 1, "moment": "request", "revision": None, **question}))
            while '"answer"' not in socket.recv()[:20]:
                pass

        # A switch before each, so that none is answered from the time before.
        (taken,) = medians(lock, runs=21, before=lambda: world.switch("skills", "task-8-1", next(turns)))
        report(f"Resolving and locking a whitelist, on the bridge's socket, {size}", ms(taken), "20 ms")

    world.cli("link")
    model, unscoped = Model(world), write(world.root / "unscoped", {".git/HEAD": ""})
    web, rounds = Web(world, model), []
    for _ in range(12):
        rounds.append([_first_request(web, model, place) for place in (world.workspace, unscoped)])
    scoped, plain = (
        [statistics.median(part) for part in zip(*each, strict=True)] for each in zip(*rounds[1:], strict=True)
    )
    report(
        f"A web session's first request with that scope and with none, {size}",
        f"{ms(scoped[1])}, {ms(plain[1])}",
        "20 ms more",
    )
    report(f"Opening that session, with the scope and with none, {size}", f"{ms(scoped[0])}, {ms(plain[0])}")


def _first_request(web, model, folder):
    """How long opening a session takes, and then how long until the model has its first request."""
    sessions, before = [], len(model.requests)
    opening = seconds(lambda: sessions.append(web.session(folder)))
    time.sleep(0.3)
    start = time.perf_counter()
    sessions[0].send("Hello")
    eventually(lambda: len(model.requests) > before)
    time.sleep(0.3)
    return opening, model.requests[before].at - start
