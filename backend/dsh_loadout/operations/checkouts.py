"""Brings a source or a remote entry into a checkout, which is named after its content and never changes."""

import asyncio
import hashlib
import importlib
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.formats.locations import Remote, is_git_address, is_on_this_machine, is_url
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.stored_state import Fetched, Source
from dsh_loadout.state.activity import Operation
from dsh_loadout.state.bridges import Environment
from dsh_loadout.system import git
from dsh_loadout.system.archives import unpack
from dsh_loadout.system.environment import scrub
from dsh_loadout.system.home import Home
from dsh_loadout.system.limits import ARCHIVE_PACKED_BYTES, NPM_DOCUMENT_BYTES
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.rows import Settings

REFUSED_ENTRIES_KEPT = 50


class _Checkout(NamedTuple):
    revision: str
    name: str
    refused: list[str]


class Fetcher:
    """Fetches for one operation, with its caller's variables and the settings that were in force when it began."""

    def __init__(self, home: Home, settings: Settings, environment: Environment, operation: Operation) -> None:
        self._home, self._settings, self._operation = home, settings, operation
        self._variables = scrub(environment)
        if settings.proxy:
            proxies = dict.fromkeys(("https_proxy", "http_proxy"), settings.proxy)
            self._variables = {
                name: value for name, value in self._variables.items() if name.lower() not in proxies
            } | proxies

    async def fetch_source(self, source: Source, pin: str = "") -> Source:
        """Returns the source at its newest revision, or at the one that `pin` names. A folder needs no fetching."""
        if source.kind == "folder":
            return source
        if pin and (self._home.checkouts / pin).exists():
            return replace(source, revision=pin)
        checkout = await self._fetch(
            Remote(kind=source.kind, location=source.location, ref=source.branch or "", pin=pin or source.sha256 or "")
        )
        return replace(source, revision=checkout.revision, refused=checkout.refused)

    async def fetch_entry(self, remote: Remote, source: Source) -> Fetched:
        """Fetches an entry of the `source`'s catalog.

        Only a catalog on this machine may name a place on this machine.
        """
        address = remote.registry if remote.kind == "npm" else remote.location
        if address and is_on_this_machine(address) and not is_on_this_machine(source.location):
            raise Fault.LOCAL_ENTRY.refusal(address)
        if remote.kind == "git" and not (is_git_address(address) or os.path.isabs(address)):
            raise Fault.BAD_LOCATION.refusal(address)
        checkout = await self._fetch(remote)
        return Fetched(digest(remote), checkout.revision, checkout.name, checkout.refused)

    async def _fetch(self, remote: Remote) -> _Checkout:
        home, operation = self._home, self._operation
        try:
            home.scratch.mkdir(exist_ok=True)
            home.checkouts.mkdir(exist_ok=True)
            # What a failure leaves in the scratch folder is pruned.
            work = Path(tempfile.mkdtemp(dir=home.scratch))
            content = work / "content"
            content.mkdir()
            if remote.kind == "git":
                url, only = _mirrored(remote.location, self._settings), remote.folder()
                async with operation.interruptible():
                    commit = await git.fetch(
                        url, remote.pin or remote.ref, content, self._variables, operation.report, only
                    )
                if not commit.startswith(remote.pin):
                    raise Fault.WRONG_DIGEST.refusal(remote.location, expected=remote.pin, actual=commit)
                checkout = _Checkout(commit, f"{commit}-{digest(only)[:8]}" if only else commit, [])
            else:
                async with operation.interruptible():
                    archive = await self._archive(remote, work)
                content, checkout = await asyncio.to_thread(_unpack, remote, archive, content, operation)
            if not (home.checkouts / checkout.name).exists():
                shutil.move(content, home.checkouts / checkout.name)
        except OSError as error:
            raise Fault.UNWRITABLE.refusal(error.filename or home.root, reason=error.strerror) from error
        return checkout

    async def _archive(self, remote: Remote, work: Path) -> Path:
        # The HTTP client is slow to import, and most daemons never download anything.
        await asyncio.to_thread(importlib.import_module, "dsh_loadout.system.download")
        from dsh_loadout.system import npm
        from dsh_loadout.system.download import download

        file = work / "download"

        async def get(url: str, limit: int = ARCHIVE_PACKED_BYTES) -> None:
            await download(_mirrored(url, self._settings), file, limit, self._variables, self._operation.report)

        if remote.kind == "npm":
            address = await npm.package_address(remote.location, remote.registry, self._variables)
            await get(address, NPM_DOCUMENT_BYTES)
            release = await npm.choose_release(file, remote.ref, remote.location)
            if is_on_this_machine(release.tarball) and not is_on_this_machine(address):
                raise Fault.LOCAL_ENTRY.refusal(release.tarball)
            await get(release.tarball)
            await asyncio.to_thread(npm.require_integrity, file, release, remote.location)
        elif is_url(remote.location):
            await get(remote.location)
        else:
            return Path(remote.location)
        return file


def _mirrored(url: str, settings: Settings) -> str:
    is_mirrored = settings.mirror_from and settings.mirror_to and url.startswith(settings.mirror_from)
    return settings.mirror_to + url.removeprefix(settings.mirror_from) if is_mirrored else url


def _unpack(remote: Remote, archive: Path, folder: Path, operation: Operation) -> tuple[Path, _Checkout]:
    def checked_digest() -> str:
        with archive.open("rb") as file:
            actual = hashlib.file_digest(file, "sha256").hexdigest()
        if remote.pin not in ("", actual):
            raise Fault.WRONG_DIGEST.refusal(remote.location, expected=remote.pin, actual=actual)
        return actual

    # What has the wrong digest is not even unpacked. Without one, the limits come first.
    pinned = remote.pin and archive.is_file() and checked_digest()
    try:
        root, problems = unpack(archive, folder, operation.report)
    except Refusal as refusal:
        if refusal.problem.location != str(archive):
            raise
        raise Refusal(replace(refusal.problem, location=remote.location)) from refusal
    revision = pinned or checked_digest()
    return root, _Checkout(revision, revision, [problem.facts["path"] for problem in problems[:REFUSED_ENTRIES_KEPT]])
