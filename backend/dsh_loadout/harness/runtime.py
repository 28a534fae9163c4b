"""Finds a harness that the bridge supports. It waits for an answer, so the daemon calls it in a thread."""

import asyncio
import importlib.metadata
import importlib.util
import os
import shutil
import sys
from collections.abc import Mapping

from dsh_loadout.formats.versions import is_older
from dsh_loadout.system.processes import output_of
from dsh_loadout.wire.problems import Fault, Problem

# The build copies these into the bridge. A harness outside the range refuses to load it.
HARNESS_RELEASE = "0.2.1"
OLDEST_SUPPORTED = "0.2.1-rc.2"
FIRST_UNSUPPORTED = "0.2.2-0"
VERSION_SECONDS = 20

_RUNTIME_MODULE, _RUNTIME_PACKAGE = "deepseek_harness_runtime", "deepseek-harness-runtime-bin"
_versions: dict[tuple[str, int], str] = {}


def harness_command(environment: Mapping[str, str]) -> list[str]:
    """Returns the user's own `dsh` if it is supported, else the official runtime that the `harness` extra installs."""
    on_path = shutil.which("dsh", path=environment.get("PATH"))
    if on_path and _is_supported(_version(on_path, environment)):
        return [on_path]
    if importlib.util.find_spec(_RUNTIME_MODULE):
        return [sys.executable, "-P", "-c", f"from {_RUNTIME_MODULE} import main; main()"]
    raise Fault.NO_HARNESS.refusal(on_path or "dsh", version=HARNESS_RELEASE)


def unsupported_harness(environment: Mapping[str, str]) -> Problem | None:
    """Reports a `dsh` on PATH that would run without the bridge."""
    on_path = shutil.which("dsh", path=environment.get("PATH"))
    if on_path and (version := _version(on_path, environment).strip()) and not _is_supported(version):
        return Fault.UNSUPPORTED_HARNESS.at(on_path, version=version, supported=HARNESS_RELEASE)
    return None


def harness_version(environment: Mapping[str, str]) -> str:
    """Returns the version of the harness that `up` would start."""
    command = harness_command(environment)
    return _version(command[0], environment) if len(command) == 1 else importlib.metadata.version(_RUNTIME_PACKAGE)


def _is_supported(version: str) -> bool:
    return not is_older(version, OLDEST_SUPPORTED) and is_older(version, FIRST_UNSUPPORTED)


def _version(program: str, environment: Mapping[str, str]) -> str:
    """Returns a program's version. Asking is slow, so the answer is cached until the program is replaced."""
    try:
        key = program, os.stat(program).st_mtime_ns
    except OSError:
        return ""
    if not _versions.get(key):
        _versions[key] = asyncio.run(output_of([program, "--version"], environment, os.curdir, VERSION_SECONDS)) or ""
    return _versions[key]
