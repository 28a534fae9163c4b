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
from typing import cast

from dsh_loadout.wire.problems import Fault, Refusal

# A child that takes input is first asked to end by closing that, and then by a signal. Each gets this long.
GRACE_SECONDS = 1.0
LOGIN_SHELL_SECONDS = 5
_PIPE_BYTES = 64 * 1024


class Child(asyncio.subprocess.SubprocessStreamProtocol):
    """`exited` has the exit code as soon as the process ends. Its pipes may live on in its own children."""

    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader

    def __init__(self) -> None:
        super().__init__(_PIPE_BYTES, asyncio.get_running_loop())
        self.exited: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.process = cast("asyncio.SubprocessTransport", transport)

    def process_exited(self) -> None:
        self.exited.set_result(self.process.get_returncode() or 0)
        super().process_exited()

    async def ends_within(self, seconds: float | None) -> bool:
        return bool((await asyncio.wait([self.exited], timeout=seconds))[0])


def locate(program: str, environment: Mapping[str, str]) -> str:
    path = environment.get("PATH", os.defpath)
    if found := shutil.which(program, path=path):
        return found
    place = os.path.dirname(program) or path
    raise Fault.PROGRAM_MISSING.refusal(program, program=os.path.basename(program), path=place)


@contextlib.asynccontextmanager
async def child(
    command: Sequence[str],
    environment: Mapping[str, str],
    cwd: str | Path,
    *,
    takes_input: bool = False,
    sandbox: Sequence[str] = (),
) -> AsyncIterator[Child]:
    """The child has no terminal, so it can never prompt. `sandbox` is a command line to put before its own."""
    program = locate(command[0], environment)
    try:
        transport, started = await asyncio.get_running_loop().subprocess_exec(
            Child,
            *sandbox,
            program,
            *command[1:],
            stdin=subprocess.PIPE if takes_input else subprocess.DEVNULL,
            env=environment,
            cwd=cwd,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        place, reason = getattr(error, "filename", None) or program, getattr(error, "strerror", error)
        raise Fault.CANNOT_RUN.refusal(place, place=place, reason=reason) from error
    try:
        with _ending_tree(transport.get_pid()):
            yield started
            if takes_input:
                started.stdin.close()
                if not await started.ends_within(GRACE_SECONDS):
                    _ask_to_end(transport.get_pid())
                    await started.ends_within(GRACE_SECONDS)
    finally:
        await started.ends_within(GRACE_SECONDS)
        transport.close()


async def login_path(environment: Mapping[str, str]) -> str:
    """The PATH of the user's login shell, which a desktop launcher does not pass on. Empty if it cannot be had."""
    with contextlib.suppress(KeyError, Refusal, TimeoutError):
        async with child([environment["SHELL"], "-ilc", "env"], environment, os.path.expanduser("~")) as shell:
            listing = await asyncio.wait_for(shell.stdout.read(), LOGIN_SHELL_SECONDS)
            paths = [line for line in os.fsdecode(listing).splitlines() if line.startswith("PATH=")]
            return paths[-1].removeprefix("PATH=") if paths else ""
    return ""


if sys.platform == "win32":

    def _ask_to_end(pid: int) -> None:
        """Windows has no signal that asks."""

    @contextlib.contextmanager
    def _ending_tree(pid: int) -> Iterator[None]:
        try:
            yield
        finally:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)

else:
    # Its input closes when the daemon ends, whatever ends it.
    _WATCHDOG = 'read -r _; kill -s KILL -- "-$1"'

    def _ask_to_end(pid: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGTERM)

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
