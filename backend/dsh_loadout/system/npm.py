"""Finds a package's tarball in an npm registry. Nothing of the package is run."""

import base64
import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import msgspec
from semantic_version import NpmSpec, Version

from dsh_loadout.system.limits import MIB
from dsh_loadout.system.processes import output_of
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

ASKING_SECONDS = 20
# A registry describes every version of a package in one document, which is read whole.
DOCUMENT_BYTES = 64 * MIB
# Each takes a while to compare with a range. Nightly builds bring a package to a few thousand.
MOST_VERSIONS = 50_000
_NAME = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


class Release(msgspec.Struct):
    tarball: str
    integrity: str = ""


class _Version(msgspec.Struct):
    dist: Release


class _Package(msgspec.Struct, rename={"tags": "dist-tags"}):
    versions: dict[str, _Version]
    tags: dict[str, str] = {}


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


def choose_release(document: bytes, wanted: str, package: str) -> Release:
    """Returns the release that matches `wanted`, which is a version, a range or a tag."""
    try:
        known = msgspec.json.decode(document, type=_Package)
        version = known.tags.get(wanted or "latest", wanted)
        if version not in known.versions:
            if len(known.versions) > MOST_VERSIONS:
                raise Fault.TOO_LARGE.refusal(package, limit=Phrase.VERSION_LIMIT.of(count=f"{MOST_VERSIONS:,}"))
            version = str(NpmSpec(wanted or "*").select(map(Version, known.versions)))
        return known.versions[version].dist
    except (msgspec.DecodeError, ValueError, KeyError) as error:
        raise Fault.DOWNLOAD_FAILED.refusal(
            package, reason=Phrase.NO_SUCH_VERSION.of(version=wanted or "latest")
        ) from error


def require_integrity(tarball: Path, release: Release, package: str) -> None:
    for algorithm, _, expected in (claim.partition("-") for claim in release.integrity.split()):
        if algorithm in ("sha256", "sha384", "sha512"):
            with tarball.open("rb") as file:
                actual = base64.b64encode(hashlib.file_digest(file, algorithm).digest()).decode()
            if actual != expected:
                raise Fault.WRONG_DIGEST.refusal(package, expected=expected, actual=actual)
