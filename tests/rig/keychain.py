"""Runs gnome-keyring on a session bus that belongs to one world."""

import subprocess
import tempfile

from tests.rig.files import write
from tests.rig.waiting import eventually
from tests.rig.world import end

# This bus starts no service by itself, so nothing can prompt, and a keychain that is stopped stays gone.
BUS = """<busconfig><type>session</type><listen>unix:path={}/bus</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
SECRETS = ("--dest=org.freedesktop.secrets", "/org/freedesktop/secrets")


class Keychain:
    def __init__(self, world):
        self.world = world
        # A socket's path must be short.
        folder = world.cleanup.enter_context(tempfile.TemporaryDirectory())
        del world.environment["PYTHON_KEYRING_BACKEND"]
        world.environment |= {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus", "XDG_RUNTIME_DIR": folder}
        write(world.root, {"bus.conf": BUS.format(folder)})
        world.spawn(["dbus-daemon", "--nofork", f"--config-file={world.root}/bus.conf"])
        eventually(lambda: self.send("--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetId"))
        self.start()

    def send(self, *arguments):
        done = subprocess.run(
            ["dbus-send", "--session", "--print-reply", *arguments], env=self.world.environment, capture_output=True
        )
        return done.returncode == 0

    def start(self):
        self.process = self.world.spawn(["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"])
        self.process.stdin.write("password")
        self.process.stdin.close()
        login = ("/org/freedesktop/secrets/aliases/default", "org.freedesktop.DBus.Properties.Get")
        eventually(lambda: self.send(SECRETS[0], *login, "string:org.freedesktop.Secret.Collection", "string:Locked"))

    def stop(self):
        end(self.process)
        eventually(lambda: not self.send(*SECRETS, "org.freedesktop.DBus.Peer.Ping"))

    def lock(self):
        assert self.send(
            *SECRETS, "org.freedesktop.Secret.Service.Lock", "array:objpath:/org/freedesktop/secrets/collection/login"
        )
