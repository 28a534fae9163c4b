"""The store's key in a real keychain: gnome-keyring, on a session bus of the test's own."""

import json
import subprocess
import sys
import tempfile

import pytest

from tests.rig.files import write
from tests.rig.mcp import fake
from tests.rig.secrets import files_holding
from tests.rig.waiting import eventually
from tests.rig.world import end

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs gnome-keyring.")

WORDS = "marmalade sandwich"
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


@pytest.fixture
def keychain(world):
    return Keychain(world)


@pytest.fixture
def stocked(world, keychain):
    """Stores a secret that one of two servers needs, and stops the daemon so that it forgets the key."""
    world.post("secrets/set", name="GIVEN", value=WORDS)
    world.add_server("needy", fake(env={"A": "${GIVEN}"}))
    world.add_server("plain", fake())
    world.cli("stop")
    return world.home.key_file.read_bytes(), world.home.secrets_file.read_bytes()


def test_the_key_is_in_the_keychain_and_in_no_file(world, stocked):
    assert list(json.loads(world.home.key_file.read_text())) == ["id"]
    assert files_holding(WORDS, world.root) == []
    assert world.call("needy", "env", text="A") == "[redacted]"
    assert "keychain" not in world.run("doctor").stdout


@pytest.mark.parametrize("mishap", ["lock", "stop"])
def test_a_keychain_that_is_locked_or_gone_fails_only_what_needs_a_secret_and_loses_nothing(
    world, keychain, stocked, mishap
):
    getattr(keychain, mishap)()
    assert world.call("plain", "echo", text="Hi") == "Hi"
    assert world.json("secret", "list")[0]["name"] == "GIVEN"
    assert world.get("daemon")["problems"] == []
    assert world.call("needy", "echo") == "keychain-failed"
    assert "system's keychain" in world.run("secret", "set", "MORE", input="more", stdin=None).stderr
    assert world.run("doctor").returncode == 1
    assert (world.home.key_file.read_bytes(), world.home.secrets_file.read_bytes()) == stocked

    keychain.stop()
    keychain.start()
    assert world.call("needy", "env", text="A") == "[redacted]"
    assert world.get("daemon")["problems"] == []


def test_a_keychain_that_has_lost_the_key_is_not_given_a_new_one(world, keychain, stocked):
    keychain.stop()
    for file in (world.root / "home").rglob("*.keyring"):
        file.unlink()
    keychain.start()
    assert "key to your secrets is missing" in world.run("secret", "set", "MORE", input="more", stdin=None).stderr
    assert (world.home.key_file.read_bytes(), world.home.secrets_file.read_bytes()) == stocked


def test_an_earlier_releases_secrets_stay_in_use_until_a_locked_keychain_lets_them_be_encrypted(world, keychain):
    keychain.lock()
    write(world.home.root, {"secrets.json": {"GIVEN": WORDS}})
    world.add_server("needy", fake(env={"A": "${GIVEN}"}))
    assert world.call("needy", "env", text="A") == "[redacted]"
    assert [problem["code"] for problem in world.get("daemon")["problems"]] == ["keychain-failed"]
    keychain.stop()
    keychain.start()
    world.cli("stop")
    assert world.call("needy", "env", text="A") == "[redacted]"
    assert files_holding(WORDS, world.home.root) == []
