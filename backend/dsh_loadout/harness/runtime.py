"""Finds a harness that is new enough for the bridge. It waits for an answer, so the daemon calls it in a thread."""

import asyncio
import importlib.metadata
import importlib.util
import os
import shutil
import sys
from collections.abc import Mapping

from dsh_loadout.formats.names import version_key
from dsh_loadout.system.processes import answer_of
from dsh_loadout.wire.problems import Fault

OLDEST_HARNESS = "0.2.1"
VERSION_SECONDS = 20

_RUNTIME_MODULE, _RUNTIME_PACKAGE = "deepseek_harness_runtime", "deepseek-harness-runtime-bin"
_versions: dict[tuple[str, int], str] = {}


def harness_command(environment: Mapping[str, str]) -> list[str]:
    """The user's own `dsh` if it will do, else the official runtime that the `harness` extra installs."""
    own = shutil.which("dsh", path=environment.get("PATH"))
    if own and version_key(_version(own, environment)) >= version_key(OLDEST_HARNESS):
        return [own]
    if importlib.util.find_spec(_RUNTIME_MODULE):
        return [sys.executable, "-P", "-c", f"from {_RUNTIME_MODULE} import main; main()"]
    raise Fault.NO_HARNESS.refusal(own or "dsh", version=OLDEST_HARNESS)


def harness_version(environment: Mapping[str, str]) -> str:
    """Of the one that `up` would start."""
    command = harness_command(environment)
    return _version(command[0], environment) if len(command) == 1 else importlib.metadata.version(_RUNTIME_PACKAGE)


def _version(program: str, environment: Mapping[str, str]) -> str:
    """Asking takes a while, so a program is asked once until it is replaced."""
    try:
        key = program, os.stat(program).st_mtime_ns
    except OSError:
        return ""
    if not _versions.get(key):
        _versions[key] = asyncio.run(answer_of([program, "--version"], environment, os.curdir, VERSION_SECONDS)) or ""
    return _versions[key]
