"""Runs one hook's command, within its time, and keeps the beginning of what it writes."""

import asyncio
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from dsh_loadout.formats.hook_output import read_verdict
from dsh_loadout.formats.hooks import Hook
from dsh_loadout.formats.variables import REFERENCE
from dsh_loadout.services.stderr_tail import FINAL_OUTPUT_SECONDS
from dsh_loadout.system.processes import child
from dsh_loadout.wire import json_text
from dsh_loadout.wire.hooks import HookRun
from dsh_loadout.wire.problems import Fault, Refusal

OUTPUT_BYTES = 256 * 1024


async def run_hook(
    hook: Hook, name: str, payload: dict[str, Any], environment: Mapping[str, str], cwd: str, sandbox: Sequence[str]
) -> HookRun:
    """Runs a hook with `payload` on its stdin.

    Folders and options reach a shell as variables, so they never become its syntax.
    """
    command: list[str] | str = hook.command
    if hook.args is not None:
        command = [
            REFERENCE.sub(lambda match: environment.get(match[1]) or match[2] or "", word)
            for word in (hook.command, *hook.args)
        ]
        if os.path.dirname(command[0]):
            command[0] = os.path.join(cwd, command[0])
    at, started = time.time(), time.perf_counter()
    outputs, readers, code, problem = (bytearray(), bytearray()), [], None, None
    try:
        async with child(command, environment, cwd, takes_input=True, sandbox=sandbox) as process:
            readers = [
                asyncio.create_task(_keep(*pair))
                for pair in zip((process.stdout, process.stderr), outputs, strict=True)
            ]
            process.stdin.write(json_text.encode(payload) + b"\n")
            process.stdin.close()
            if not await process.ends_within(hook.seconds):
                raise Fault.TIMED_OUT.refusal(name, seconds=f"{hook.seconds:g}")
            code = process.exited.result()
            # Something that the hook has started may hold its output open.
            await asyncio.wait(readers, timeout=FINAL_OUTPUT_SECONDS)
    except Refusal as refusal:
        problem = refusal.problem
    finally:
        for reader in readers:
            reader.cancel()
    stdout, stderr = (output.decode(errors="replace") for output in outputs)
    milliseconds = round((time.perf_counter() - started) * 1000, 1)
    return HookRun(
        at=at,
        milliseconds=milliseconds,
        exit_code=code,
        stdout=stdout,
        stderr=stderr,
        verdict=read_verdict(hook.event, code, stdout, stderr, _result_in(payload)),
        problem=problem,
    )


def _result_in(payload: dict[str, Any]) -> str:
    response = payload.get("tool_response")
    return str(response.get("content", "")) if isinstance(response, dict) else ""


async def _keep(stream: asyncio.StreamReader, kept: bytearray) -> None:
    while chunk := await stream.read(OUTPUT_BYTES):
        kept += chunk[: OUTPUT_BYTES - len(kept)]
