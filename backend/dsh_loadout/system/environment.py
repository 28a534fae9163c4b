"""Applies a caller's environment variables to the processes and connections that we open on its behalf."""

import functools
import os
import re
import sys
from collections.abc import Container, Mapping

from dsh_loadout.system.reading import is_inside

LOOPBACK_HOSTS = {"127.0.0.1", "localhost", "::1"}
REMEMBERED_PATHS = 64

# The harness's own rule, so that a program gets the same from us as it would from the harness.
_WITHHELD = re.compile(r"KEY|TOKEN|PASSWORD|SECRET|^DSH_", re.IGNORECASE)
_SEARCH_PATHS = {"PATH", "PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "CLASSPATH", "VIRTUAL_ENV"}


def scrub(environment: Mapping[str, str]) -> dict[str, str]:
    # GIT_CONFIG_KEY_<n> names a git setting. Git fails when one that GIT_CONFIG_COUNT promises is absent.
    return {
        name: value
        for name, value in environment.items()
        if name.startswith("GIT_CONFIG_KEY_") or not _WITHHELD.search(name)
    }


@functools.lru_cache(REMEMBERED_PATHS)
def outside_of(folders: frozenset[str], search_path: str) -> str:
    """Returns a list of folders such as PATH without the relative ones, and without those inside any of `folders`."""
    kept = (each for each in search_path.split(os.pathsep) if os.path.isabs(each) and not holder_of(folders, each))
    return os.pathsep.join(kept)


def holder_of(folders: Container[str], path: str) -> str | None:
    """Returns the one of these folders that holds a path, or what it links to.

    A folder that holds the user's home does not count. Their own programs are there, and whoever can write in it can
    change their shell's settings too.
    """
    home = os.path.realpath(os.path.expanduser("~"))
    for start in dict.fromkeys([os.path.normpath(path), os.path.realpath(path)]):
        folder = start
        while not is_inside(home, folder) and folder != os.path.dirname(folder):
            if folder in folders:
                return folder
            folder = os.path.dirname(folder)
    return None


def without_project_code(environment: Mapping[str, str], projects: frozenset[str]) -> dict[str, str]:
    """Takes these projects' folders out of the variables that say where programs and modules are found."""
    kept = dict(environment)
    for name in _SEARCH_PATHS & kept.keys():
        if value := outside_of(projects, kept.pop(name)):
            kept[name] = value
    return kept


def proxy_for(host: str, environment: Mapping[str, str]) -> str | None:
    """Returns the caller's proxy for a host. Left to itself, an HTTP client would read the daemon's variables."""
    variables = {name.lower(): value for name, value in environment.items()}
    direct = [name.strip().lstrip(".") for name in variables.get("no_proxy", "").split(",")]
    if host in LOOPBACK_HOSTS or any(name == "*" or f".{host}".endswith(f".{name}") for name in direct if name):
        return None
    proxy = variables.get("https_proxy") or variables.get("all_proxy")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


def erase_initial_environment() -> None:
    """Blanks the variables that this process was started with, which others can read in /proc or with `ps`.

    The process itself keeps them, in copies that only a debugger can see.
    """
    if sys.platform == "win32":
        return
    import ctypes

    address_of = ctypes.CDLL(None).getenv
    address_of.restype = ctypes.c_void_p
    for name, value in os.environb.items():
        if initial := address_of(name):
            os.putenv(name, value)
            if address_of(name) != initial:
                ctypes.memset(initial, 0, len(value))
