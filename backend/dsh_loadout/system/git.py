"""Fetches one commit's files with the user's own git: no shell, no prompt, no hooks, no history."""

import asyncio
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from dsh_loadout.system.processes import child
from dsh_loadout.system.progress import Report
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

# Git reports progress at least once a second, so this much silence means that the other end is gone.
SILENCE_SECONDS = 120
REASON_BYTES = 4096

_QUIET = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "LC_ALL": "C",
}
# Set inside a git hook, these would point our commands at the caller's repository.
_REPOSITORY_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}
_SETTINGS = ("core.hooksPath=.git/none", "core.autocrlf=false", "core.fsmonitor=false", "maintenance.auto=false")
_RECEIVED = re.compile(rb"(?:Receiving|Unpacking) objects: +\d+% \((\d+)/(\d+)\)")


async def fetch(
    url: str, branch: str | None, folder: Path, environment: Mapping[str, str], report: Report, only: str = ""
) -> str:
    """Fills the empty `folder` and returns the commit. Each fetch starts afresh, so a force-push is no obstacle.

    With `only`, no file outside that folder of the repository is fetched, if the server can leave them out.
    """
    variables = {name: value for name, value in environment.items() if name not in _REPOSITORY_VARIABLES} | _QUIET

    async def git(*arguments: str) -> str:
        command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
        async with child(command, variables, folder) as process:
            stderr_tail = await _follow(process.stderr, report)
            if await asyncio.shield(process.exited):
                raise Fault.GIT_FAILED.refusal(url, reason=_reason(stderr_tail))
            return (await process.stdout.read()).decode().strip()

    report("connecting", None, None)
    try:
        await git("init", "--quiet", "--template=")
        if only:
            await git("remote", "add", "--", "origin", url)
            await git("sparse-checkout", "set", "--no-cone", "--", "/" + re.sub(r"([][*?\\])", r"\\\1", only))
        origin = ["--filter=blob:none", "--", "origin"] if only else ["--", url]
        await git("fetch", "--depth=1", "--no-tags", "--progress", *origin, branch or "HEAD")
        await git("checkout", "--quiet", "--detach", "FETCH_HEAD")
        commit = await git("rev-parse", "HEAD")
    except TimeoutError as error:
        raise Fault.GIT_FAILED.refusal(url, reason=Phrase.NO_ANSWER.of(seconds=SILENCE_SECONDS)) from error
    await asyncio.to_thread(shutil.rmtree, folder / ".git", ignore_errors=True)
    return commit


async def _follow(stream: asyncio.StreamReader, report: Report) -> bytes:
    stderr_tail = b""
    while chunk := await asyncio.wait_for(stream.read(REASON_BYTES), SILENCE_SECONDS):
        stderr_tail = (stderr_tail + chunk)[-REASON_BYTES:]
        if counts := _RECEIVED.findall(chunk):
            report("receiving", int(counts[-1][0]), int(counts[-1][1]))
    return stderr_tail


def _reason(stderr_tail: bytes) -> str:
    lines = [line.strip() for line in stderr_tail.decode(errors="replace").splitlines() if "% (" not in line]
    return " ".join(line.removeprefix("fatal: ") for line in lines if line)
