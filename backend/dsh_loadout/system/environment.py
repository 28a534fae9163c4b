"""Applies a caller's environment variables to the processes and connections that we open on its behalf."""

import os
import re
from collections.abc import Mapping

from dsh_loadout.system.reading import is_inside

LOOPBACK_HOSTS = {"127.0.0.1", "localhost", "::1"}

# The harness's own rule, so that a program gets the same from us as it would from the harness.
_WITHHELD = re.compile(r"KEY|TOKEN|PASSWORD|SECRET|^DSH_", re.IGNORECASE)


def scrub(environment: Mapping[str, str]) -> dict[str, str]:
    # GIT_CONFIG_KEY_<n> names a git setting. Git fails when one that GIT_CONFIG_COUNT promises is absent.
    return {
        name: value
        for name, value in environment.items()
        if name.startswith("GIT_CONFIG_KEY_") or not _WITHHELD.search(name)
    }


def outside_of(folder: str, search_path: str) -> str:
    """Returns a list of folders such as PATH without those inside `folder`, and without the relative ones."""
    if is_inside(os.path.realpath(os.path.expanduser("~")), folder):
        # The user's own programs are under their home, and whoever can write there can change their shell's too.
        return os.pathsep.join(filter(os.path.isabs, search_path.split(os.pathsep)))
    return os.pathsep.join(
        each
        for each in search_path.split(os.pathsep)
        if os.path.isabs(each) and not (is_inside(each, folder) or is_inside(os.path.realpath(each), folder))
    )


def proxy_for(host: str, environment: Mapping[str, str]) -> str | None:
    """Returns the caller's proxy for a host. Left to itself, an HTTP client would read the daemon's variables."""
    variables = {name.lower(): value for name, value in environment.items()}
    direct = [name.strip().lstrip(".") for name in variables.get("no_proxy", "").split(",")]
    if host in LOOPBACK_HOSTS or any(name == "*" or f".{host}".endswith(f".{name}") for name in direct if name):
        return None
    proxy = variables.get("https_proxy") or variables.get("all_proxy")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"
