"""Names the source or the server that a secret or a sign-in was given for, without anything secret in the name."""

import re

from dsh_loadout.formats.redaction import redact

_WEB = re.compile(r"(\w[\w+]*://)(?:[^/@]*@)?([^/?#]*)([^?#]*)")
_DEFAULT_PORT = re.compile(r"(?<=^http://)([^/]*):80$|(?<=^https://)([^/]*):443$")


def origin_of(url: str) -> str:
    """Returns an address's scheme, host and port, or "" if variables supply any of them."""
    parts = _WEB.match(url)
    if parts is None or "${" in parts[2]:
        return ""
    return _DEFAULT_PORT.sub(r"\1\2", (parts[1] + parts[2]).lower())


def plain_address(location: str) -> str:
    """Returns an address or a path without its login, its query, and the endings that make no difference."""
    if parts := _WEB.match(location):
        location = redact(origin_of(location) + parts[3])
    return location.rstrip("/").removesuffix(".git")
