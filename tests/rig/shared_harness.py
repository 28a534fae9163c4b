"""Shares one running web profile among tests, one after another, since a harness takes two seconds of CPU to start.

Each test has a new daemon, an empty library, an empty agents folder and its own workspace. The harness is paused until
the test has set those up, so it meets them all at once, as a new harness would. Earlier tests' sessions stay in it,
idle. A test needs its own harness if it is about the harness's start, lists its sessions, or changes its variables,
rows or settings.
"""

import contextlib
import shutil
import signal

from tests.rig.harness import Web
from tests.rig.model import Model
from tests.rig.waiting import eventually
from tests.rig.world import World


class SharedHarness:
    def __init__(self, owner):
        """Starts a linked harness that ends with the world `owner`."""
        self.owner, self.model = owner, Model(owner)
        owner.cli("link")
        self._web = Web(owner, self.model)
        owner.cleanup.callback(self._web.process.send_signal, signal.SIGCONT)
        eventually(lambda: owner.get("harnesses"))
        self._pause()

    @contextlib.contextmanager
    def borrowed(self, root):
        """Yields a new world that has the harness's home."""
        home = self.owner.home
        for folder in filter(lambda folder: folder.exists(), (home.root, home.agents)):
            shutil.rmtree(folder)
        self.model.forget()
        world = self._web.world = World(root, self.owner.fork_server)
        world.home = home
        world.environment = self.owner.environment | {"HOME": world.environment["HOME"]}
        with world.cleanup:
            try:
                yield world
            finally:
                self._pause()

    def resume(self):
        """Lets the harness run, and returns its `Web` once it has connected to the test's daemon."""
        world = self._web.world
        world.post("resources/refresh")
        self._web.process.send_signal(signal.SIGCONT)
        eventually(lambda: world.get("harnesses"))
        return self._web

    def _pause(self):
        self._web.world.cli("stop")
        self._web.process.send_signal(signal.SIGSTOP)
