"""Brings a source's current content into a checkout, which is named after that content and never changes."""

import asyncio
import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from dsh_loadout.formats.locations import is_url
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.stored import Source
from dsh_loadout.system import git
from dsh_loadout.system.archives import unpack
from dsh_loadout.system.download import download
from dsh_loadout.system.environment import scrub
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault, Refusal

REFUSED_ENTRIES_KEPT = 50


async def fetch(home: Home, source: Source, environment: Mapping[str, str] | None, operation: Operation) -> Source:
    """Returns the source at its newest revision. A folder needs no fetching."""
    if source.kind == "folder":
        return source
    variables = scrub(os.environ if environment is None else environment)
    try:
        home.scratch.mkdir(exist_ok=True)
        home.checkouts.mkdir(exist_ok=True)
        # What a failure leaves in the scratch folder is pruned.
        work = Path(tempfile.mkdtemp(dir=home.scratch))
        content = work / "content"
        content.mkdir()
        refused: list[str] = []
        if source.kind == "git":
            async with operation.interruptible():
                revision = await git.fetch(source.location, source.branch, content, variables, operation.report)
        else:
            archive = Path(source.location)
            if is_url(source.location):
                archive = work / "download"
                async with operation.interruptible():
                    await download(source.location, archive, variables, operation.report)
            content, refused, revision = await asyncio.to_thread(_unpack, source, archive, content, operation)
        if not (home.checkouts / revision).exists():
            shutil.move(content, home.checkouts / revision)
    except OSError as error:
        raise Fault.UNWRITABLE.refusal(error.filename or home.root, reason=error.strerror) from error
    return replace(source, revision=revision, refused=refused[:REFUSED_ENTRIES_KEPT])


def _unpack(source: Source, archive: Path, folder: Path, operation: Operation) -> tuple[Path, list[str], str]:
    try:
        root, problems = unpack(archive, folder, operation.report)
    except Refusal as refusal:
        if refusal.problem.location != str(archive):
            raise
        raise Refusal(replace(refusal.problem, location=source.location)) from refusal
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return root, [problem.facts["path"] for problem in problems], digest
