"""Runs a child so that its whole process tree ends with it, also when the daemon is killed."""

import asyncio
import contextlib
import os
import shutil
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import cast

from dsh_loadout.system.limits import MIB
from dsh_loadout.system.process_trees import SHELL, ProcessTree
from dsh_loadout.wire.problems import Fault, Refusal

# A child that takes input is first asked to end by closing that, and then by a signal. Each gets this long.
GRACE_SECONDS = 1.0
LOGIN_SHELL_SECONDS = 5
# More than a whole environment can be.
ANSWER_BYTES = 2 * MIB
_PIPE_BYTES = 64 * 1024


class Child(asyncio.subprocess.SubprocessStreamProtocol):
    """Represents a child process.

    `exited` has the exit code as soon as the process ends, though its pipes may live on in its own children.
    """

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
    command: Sequence[str] | str,
    environment: Mapping[str, str],
    cwd: str | Path,
    *,
    takes_input: bool = False,
    sandbox: Sequence[str] = (),
) -> AsyncIterator[Child]:
    """Runs a child for the length of the block.

    A `command` that is a string is a shell script. `sandbox` is a command line to put before the child's own.

    The child has no terminal, so it can never prompt.
    """
    with contextlib.ExitStack() as cleanup:
        if sandbox and isinstance(command, str):
            # A sandbox may give the shell a process id of its own, which would mislead the watchdog.
            command = [SHELL, "-c", command]
        program = SHELL if isinstance(command, str) else locate(command[0], environment)
        try:
            tree = cleanup.enter_context(contextlib.closing(ProcessTree()))
            words, options = (
                tree.for_script(command) if isinstance(command, str) else tree.for_program([program, *command[1:]])
            )
            transport, started = await asyncio.get_running_loop().subprocess_exec(
                Child,
                *sandbox,
                *words,
                stdin=subprocess.PIPE if takes_input else subprocess.DEVNULL,
                env=environment,
                cwd=cwd,
                **options,
            )
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            place, reason = getattr(error, "filename", None) or program, getattr(error, "strerror", error)
            raise Fault.CANNOT_RUN.refusal(place, place=place, reason=reason) from error
        tree.leader = transport.get_pid()
        try:
            yield started
            if takes_input:
                started.stdin.close()
                if not await started.ends_within(GRACE_SECONDS):
                    tree.ask_to_end()
                    await started.ends_within(GRACE_SECONDS)
        finally:
            cleanup.close()
            await started.ends_within(GRACE_SECONDS)
            transport.close()


async def output_of(command: Sequence[str], environment: Mapping[str, str], cwd: str, seconds: float) -> str | None:
    """Returns a short command's output, or None if it is missing, fails or takes too long."""
    with contextlib.suppress(Refusal, TimeoutError):
        async with child(command, environment, cwd) as process, asyncio.timeout(seconds):
            output = b""
            while len(output) < ANSWER_BYTES and (chunk := await process.stdout.read(ANSWER_BYTES)):
                output += chunk
            return None if await asyncio.shield(process.exited) else os.fsdecode(output).strip()
    return None


async def login_path(environment: Mapping[str, str]) -> str:
    """Returns the login shell's PATH, which a desktop launcher does not pass on, or "" if it cannot be read."""
    shell = environment.get("SHELL")
    listing = shell and await output_of(
        [shell, "-ilc", "env"], environment, os.path.expanduser("~"), LOGIN_SHELL_SECONDS
    )
    paths = [line for line in (listing or "").splitlines() if line.startswith("PATH=")]
    return paths[-1].removeprefix("PATH=") if paths else ""
