"""Applies a caller's environment variables to the processes and connections that we open on its behalf."""

import re
from collections.abc import Mapping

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


def proxy_for(host: str, environment: Mapping[str, str]) -> str | None:
    """Returns the caller's proxy for a host. Left to itself, an HTTP client would read the daemon's variables."""
    variables = {name.lower(): value for name, value in environment.items()}
    direct = [name.strip().lstrip(".") for name in variables.get("no_proxy", "").split(",")]
    if host in LOOPBACK_HOSTS or any(name == "*" or f".{host}".endswith(f".{name}") for name in direct if name):
        return None
    proxy = variables.get("https_proxy") or variables.get("all_proxy")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"
