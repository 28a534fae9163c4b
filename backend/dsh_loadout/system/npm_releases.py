"""Chooses a release from an npm registry's document. It is run as a program, which prints a `Choice`."""

import sys

import msgspec
from semantic_version import NpmSpec, Version

from dsh_loadout.system.limits import NPM_DOCUMENT_BYTES
from dsh_loadout.system.reading import read_bytes
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal

# Each takes a while to compare with a range. Nightly builds bring a package to a few thousand.
MOST_VERSIONS = 50_000


class Release(msgspec.Struct):
    tarball: str
    integrity: str = ""


class Choice(msgspec.Struct):
    """Holds a release, or else why there is none."""

    release: Release | None = None
    problem: Problem | None = None


class _Version(msgspec.Struct):
    dist: Release


class _Package(msgspec.Struct, rename={"tags": "dist-tags"}):
    versions: dict[str, msgspec.Raw]
    tags: dict[str, str] = {}


def _matching_release(document: str, wanted: str, package: str) -> Release:
    try:
        known = msgspec.json.decode(read_bytes(document, NPM_DOCUMENT_BYTES), type=_Package)
        version = known.tags.get(wanted or "latest", wanted)
        if version not in known.versions:
            if len(known.versions) > MOST_VERSIONS:
                raise Fault.TOO_LARGE.refusal(package, limit=Phrase.VERSION_LIMIT.of(count=f"{MOST_VERSIONS:,}"))
            version = str(NpmSpec(wanted or "*").select(map(Version, known.versions)))
        return msgspec.json.decode(known.versions[version], type=_Version).dist
    except (msgspec.DecodeError, ValueError, KeyError) as error:
        raise Fault.DOWNLOAD_FAILED.refusal(
            package, reason=Phrase.NO_SUCH_VERSION.of(version=wanted or "latest")
        ) from error


def _main() -> None:
    try:
        choice = Choice(release=_matching_release(*sys.argv[1:]))
    except Refusal as refusal:
        choice = Choice(problem=refusal.problem)
    sys.stdout.buffer.write(msgspec.json.encode(choice))


if __name__ == "__main__":
    _main()
