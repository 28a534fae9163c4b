"""How things are timed and reported."""

import contextlib
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.rig.world import World

BASELINES = Path(__file__).parent / "node_modules" / ".bin"
RUNS = 9


@contextlib.contextmanager
def fresh_world():
    with tempfile.TemporaryDirectory() as root:
        world = World(Path(root).resolve())
        with world.cleanup:
            yield world


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*works, runs=RUNS, before=lambda: None):
    """The works take turns, so that a busy moment costs them alike. The first round only warms the caches."""
    rounds = [[(before(), seconds(work))[1] for work in works] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def megabytes(*pids):
    """Resident memory."""
    sizes = subprocess.check_output(["ps", "-o", "rss=", "-p", ",".join(map(str, pids))], text=True)
    return sum(map(int, sizes.split())) / 1024


def ms(time_taken):
    return f"{time_taken * 1000:.{0 if time_taken > 0.02 else 1}f} ms"


def report(work, result, target=""):
    print(f"| {work} | {result} | {target} |", flush=True)
