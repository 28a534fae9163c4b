"""Reads and writes one key in the system's keychain.

That happens in a process of its own, since a keychain may wait for the user for ever, and `keyring` is slow to load.
"""

import asyncio
import json
import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from dsh_loadout.system.environment import scrub
from dsh_loadout.system.processes import child

SERVICE = "dsh-loadout"
# The user may have to type a password.
ANSWER_SECONDS = 25


class KeychainAnswer(NamedTuple):
    """Holds the `key`, which is None if the keychain has none of that name, or else the `error`."""

    key: str | None = None
    error: str = ""
    has_keychain: bool = True


async def ask_keychain(name: str, new_key: str | None, environment: Mapping[str, str]) -> KeychainAnswer | None:
    """Stores `new_key` if one is given, and reads the key back. Returns None if the keychain does not answer."""
    settings = {name: value for name, value in environment.items() if "KEYRING" in name}
    command = [sys.executable, "-E", "-P", "-m", __name__]
    async with child(command, scrub(environment) | settings, os.sep, takes_input=True) as process:
        process.stdin.write(json.dumps([name, new_key]).encode())
        process.stdin.close()
        try:
            return KeychainAnswer(*json.loads(await asyncio.wait_for(process.stdout.readline(), ANSWER_SECONDS)))
        except (TimeoutError, ValueError):
            return None


def _answer(name: str, new_key: str | None) -> KeychainAnswer:
    try:
        import keyring

        # Below this priority, a backend does nothing or keeps a plain file.
        if keyring.get_keyring().priority < 1:
            return KeychainAnswer(has_keychain=False)
        if new_key:
            keyring.set_password(SERVICE, name, new_key)
        return KeychainAnswer(keyring.get_password(SERVICE, name))
    except Exception as error:
        return KeychainAnswer(error=str(error).rstrip(".!") or type(error).__name__)


if __name__ == "__main__":
    sys.stdout.write(json.dumps(_answer(*json.load(sys.stdin))) + "\n")
