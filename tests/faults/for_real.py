"""Each kind of write by a real daemon: killed at each of its system calls, and on a disk that is really full.

It takes minutes, and needs Linux and strace, so it runs only when it is named:

    unshare -Urm scripts/test tests/faults/for_real.py
"""

import collections
import contextlib
import itertools
import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from dsh_loadout.system.home import Home
from tests.faults import machine as m
from tests.faults.disk import image_of, restore
from tests.rig.files import skill, write
from tests.rig.mcp import is_alive
from tests.rig.waiting import eventually
from tests.rig.world import World

pytestmark = pytest.mark.timeout(1800)

CALLS = "/^(rename|unlink|mkdir|rmdir|symlink|link|f?chmod|p?write|sendfile|ftruncate|f(data)?sync)"
PAGE_BYTES = 4096

# Each is a route and its body, in which ROOT stands for the machine's folder.
ADD_SOURCE = "sources/add", {"location": "ROOT/kit.tar.gz", "id": "shop"}
INSTALL = "install", {"suites": [{"id": "kit", "options": {"token": "first-value"}}]}
COPY = "documents/save", {"kind": "skills", "name": "copy", "text": skill("copy"), "copyOf": "skills:@user/mine"}
IMPORT = "import", {"text": json.dumps({"mcpServers": {"moved": m.SERVER | {"env": {"API_KEY": "a-value"}}}})}
SWITCH = {"kind": "skills", "names": ["mine"], "enabled": False}
PROJECT = {"workspace": "ROOT/project"}
WRITES = {
    "the state": [("set-enabled", SWITCH)],
    "a JSON file": [("mcp-servers/add", {"name": "new", "config": m.SERVER, "policy": {"toolCallTimeoutMs": 900}})],
    "a document with attachments": [COPY],
    "a renamed document": [
        ("documents/save", {"kind": "commands", "name": "think", "text": "Go.", "id": "commands:@user/plan"})
    ],
    "a scope": [("set-enabled", SWITCH | PROJECT)],
    "the patch file": [("set-linked", {"linked": True})],
    "the patch file and a JSON file": [
        (
            "harness-servers/write",
            {"change": "manage", "name": "theirs", "fragment": '- id: "theirs"\n  disabled: true'},
        )
    ],
    "a source": [ADD_SOURCE],
    "an install": [ADD_SOURCE, INSTALL],
    "a suite's options": [
        ADD_SOURCE,
        INSTALL,
        ("suites/configure", {"id": "kit", "options": {"token": "new", "a": "1"}}),
    ],
    "a secret": [("secrets/set", {"name": "ONE", "value": "a-value"})],
    "an import with secrets": [IMPORT],
    "a sync": [
        ADD_SOURCE,
        (INSTALL[0], {"suites": [{"id": "kit"}]}),
        ("lock", PROJECT),
        ("sources/remove", {"id": "shop"}),
        ("sync", PROJECT),
    ],
    "an undo of an import": [IMPORT, ("undo", {})],
    "an undo of a document": [COPY, ("undo", {})],
}


class Trial(World):
    """`old` and `new` are what counts before and after the last of `requests`, when nothing goes wrong."""

    def __init__(self, root, requests):
        super().__init__(root)
        self.home = Home(root / "dsh", root / "agents")
        self.environment |= self.home.as_environment()
        *self._before, self._last = json.loads(json.dumps(requests).replace("ROOT", str(m.furnish(root))))

    def rehearse(self):
        write(self.home.agents, {"hooks.json": {"Stop": [{"command": "sleep 600 & echo $$ $! >../../pids; wait"}]}})
        with self.running():
            self.switch("skills", "other", False)
            for route, body in self._before:
                self.post(route, **body)
        self._start, self.old = image_of(self.root), m.what_counts(self.root)
        with self.running():
            self.change().raise_for_status()
            self.new = m.what_counts(self.root)
        assert self.new != self.old

    def reset(self):
        restore(self.root, self._start)

    @contextlib.contextmanager
    def running(self):
        with subprocess.Popen(
            [self.program, "serve", "--no-open"], env=self.environment, stdout=subprocess.PIPE
        ) as daemon:
            try:
                assert daemon.stdout.readline()
                self.get("daemon")
                yield daemon
            finally:
                daemon.kill()

    def change(self):
        return self.request("POST", self._last[0], json=self._last[1])

    def recover(self, step):
        """Returns whether the next daemon finds the change made. If not, it must be able to make it."""
        with self.running():
            found = m.what_counts(self.root)
            assert found in (self.old, self.new), step
            if found == self.old:
                assert self.change().status_code == 200, step
                assert m.what_counts(self.root) == self.new, step
            self.switch("skills", "other", True)
        return found == self.new


@pytest.fixture(params=WRITES)
def trial(request, tmp_path):
    assert Path("/proc/self/uid_map").read_text().split()[2] == "1", "It mounts a disk, so run it under unshare -Urm"
    disk = tmp_path.resolve() / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
    made = Trial(disk / "machine", WRITES[request.param])
    with made.cleanup:
        made.rehearse()
        yield made
    subprocess.run(["umount", "--lazy", disk], check=True)


@contextlib.contextmanager
def traced(daemon, *options):
    with subprocess.Popen(["strace", "-p", str(daemon.pid), *options], stderr=subprocess.PIPE, text=True) as tracer:
        try:
            assert "attached" in tracer.stderr.readline()
            yield
        finally:
            tracer.terminate()


def steps_of(trial, log):
    """strace counts by call and by thread, so the main thread's steps are taken without the others."""
    with trial.running() as daemon, traced(daemon, "-f", "-y", "-e", f"trace={CALLS}", "-o", log):
        trial.change()
    counts, steps = collections.Counter(), {}
    for thread, call, rest in re.findall(r"^(\d+) +(\w+)\((.*)", log.read_text(), re.MULTILINE):
        counts[thread, call] += 1
        threads = ["-f"] * (int(thread) != daemon.pid)
        steps[*threads, "-e", f"trace={call}", "-e", f"inject={call}:signal=KILL:when={counts[thread, call]}"] = rest
    return steps


def test_a_kill_at_any_call_leaves_the_old_or_the_new_and_no_child(trial, tmp_path):
    def post(send):
        with contextlib.suppress(httpx2.TransportError):
            send()

    def run_the_hook():
        trial.post("hooks/try", id=trial.get("resources", kind="hooks")[0]["id"], input={})

    trial.reset()
    pids, outcomes = trial.root.parent / "pids", collections.Counter()
    for options, step in steps_of(trial, tmp_path / "calls").items():
        trial.reset()
        pids.write_text("")
        with ThreadPoolExecutor() as threads, trial.running() as daemon:
            threads.submit(post, run_the_hook)
            children = eventually(lambda: pids.read_text().split())
            with traced(daemon, "-o", os.devnull, *options):
                post(trial.change)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    daemon.wait(1)
            was_reached = daemon.returncode == -signal.SIGKILL
        eventually(lambda children=children: not any(map(is_alive, children)))
        outcomes[was_reached, trial.recover((options, step))] += 1
    print(dict(outcomes))
    assert outcomes[True, False] > 0


def test_a_full_disk_leaves_the_old_or_the_new_and_says_which(trial):
    filler, outcomes = trial.root.parent / "filler", []
    for pages in itertools.takewhile(lambda _: outcomes[-12:] != [True] * 12, itertools.count()):
        trial.reset()
        with trial.running():
            disk = os.statvfs(trial.root)
            filler.write_bytes(bytes(disk.f_bavail * disk.f_frsize - pages * PAGE_BYTES))
            reply = trial.change()
            outcomes.append(reply.is_success)
            assert reply.is_success or reply.json()["code"] == "unwritable", (pages, reply.text)
            assert m.what_counts(trial.root) == (trial.new if reply.is_success else trial.old), (pages, reply.text)
        filler.unlink()
        assert trial.recover(pages) == reply.is_success, pages
    print(collections.Counter(outcomes))
    assert not outcomes[0]
