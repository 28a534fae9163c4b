"""The store's key in a real keychain: gnome-keyring, on a session bus of the test's own."""

import json
import sys

import pytest

from tests.rig.files import write
from tests.rig.keychain import Keychain
from tests.rig.mcp import fake
from tests.rig.secrets import files_holding

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs gnome-keyring.")

WORDS = "marmalade sandwich"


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
