"""Runs a child so that its whole process tree ends with it, also when the daemon is killed."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from pathlib import Path

from dsh_loadout.wire.problems import Fault


@contextlib.asynccontextmanager
async def child(
    command: Sequence[str], environment: Mapping[str, str], cwd: Path
) -> AsyncIterator[asyncio.subprocess.Process]:
    """The child has no terminal and no input, so it can never prompt. Its two output streams are pipes."""
    path = environment.get("PATH", os.defpath)
    program = shutil.which(command[0], path=path)
    if program is None:
        raise Fault.PROGRAM_MISSING.refusal(command[0], program=command[0], path=path)
    process = await asyncio.create_subprocess_exec(
        program,
        *command[1:],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
        cwd=cwd,
        start_new_session=True,
    )
    try:
        with _ending_tree(process.pid):
            yield process
    finally:
        await process.wait()


if sys.platform == "win32":

    @contextlib.contextmanager
    def _ending_tree(pid: int) -> Iterator[None]:
        try:
            yield
        finally:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)

else:
    # Its input closes when the daemon ends, whatever ends it.
    _WATCHDOG = 'read -r _; kill -s KILL -- "-$1"'

    @contextlib.contextmanager
    def _ending_tree(pid: int) -> Iterator[None]:
        command = ["/bin/sh", "-c", _WATCHDOG, "dsh-loadout-watchdog", str(pid)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, env={}, start_new_session=True) as watchdog:
            try:
                yield
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(pid, signal.SIGKILL)
                watchdog.kill()
