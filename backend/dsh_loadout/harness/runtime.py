"""Finds a harness that is new enough for the bridge."""

import importlib.util
import shutil
import subprocess
import sys
from collections.abc import Mapping

from dsh_loadout.formats.names import version_key
from dsh_loadout.wire.problems import Fault

OLDEST_HARNESS = "0.2.1"
VERSION_SECONDS = 20

_RUNTIME_MODULE = "deepseek_harness_runtime"


def harness_command(environment: Mapping[str, str]) -> list[str]:
    """The user's own `dsh` if it will do, else the official runtime that the `harness` extra installs."""
    own = shutil.which("dsh", path=environment.get("PATH"))
    if own and version_key(_version(own, environment)) >= version_key(OLDEST_HARNESS):
        return [own]
    if importlib.util.find_spec(_RUNTIME_MODULE):
        return [sys.executable, "-P", "-c", f"from {_RUNTIME_MODULE} import main; main()"]
    raise Fault.NO_HARNESS.refusal(own or "dsh", version=OLDEST_HARNESS)


def _version(program: str, environment: Mapping[str, str]) -> str:
    try:
        return subprocess.check_output(
            [program, "--version"], env=environment, text=True, timeout=VERSION_SECONDS, stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.SubprocessError):
        return ""
