"""Finds a package's tarball in an npm registry. Nothing of the package is run."""

import base64
import hashlib
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import msgspec

from dsh_loadout.system.npm_releases import Choice, Release
from dsh_loadout.system.processes import output_of
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

ASKING_SECONDS = 20
READING_SECONDS = 60
_NAME = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


async def package_address(package: str, registry: str, environment: Mapping[str, str]) -> str:
    """Returns a package's address in a registry: by default, the one that the user's own npm would ask."""
    if not _NAME.fullmatch(package):
        raise Fault.BAD_NAME.refusal(package, name=package)
    keys = [f"{package.partition('/')[0]}:registry"] * package.startswith("@") + ["registry"]
    for key in () if registry else keys:
        answer = await output_of(["npm", "config", "get", key], environment, os.path.expanduser("~"), ASKING_SECONDS)
        answer = answer or environment.get("npm_config_registry", "")
        if "://" in answer:
            registry = answer
            break
    if not registry:
        raise Fault.NO_REGISTRY.refusal(package)
    return f"{registry.rstrip('/')}/{quote(package, safe='@')}"


async def choose_release(document: Path, wanted: str, package: str) -> Release:
    """Returns the release that matches `wanted`, which is a version, a range or a tag.

    Another process reads the document. Decoding holds the interpreter, so a thread would stop the daemon too.
    """
    command = [sys.executable, "-P", "-m", "dsh_loadout.system.npm_releases", str(document), wanted, package]
    answer = await output_of(command, os.environ, str(document.parent), READING_SECONDS)
    if not answer:
        raise Fault.DOWNLOAD_FAILED.refusal(package, reason=Phrase.UNREAD_VERSIONS)
    choice = msgspec.json.decode(answer, type=Choice)
    if choice.problem:
        raise Refusal(choice.problem)
    assert choice.release
    return choice.release


def require_integrity(tarball: Path, release: Release, package: str) -> None:
    for algorithm, _, expected in (claim.partition("-") for claim in release.integrity.split()):
        if algorithm in ("sha256", "sha384", "sha512"):
            with tarball.open("rb") as file:
                actual = base64.b64encode(hashlib.file_digest(file, algorithm).digest()).decode()
            if actual != expected:
                raise Fault.WRONG_DIGEST.refusal(package, expected=expected, actual=actual)
