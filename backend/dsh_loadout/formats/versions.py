"""Orders versions as npm does, and so as the harness does: a release candidate comes before its release."""

from semantic_version import Version


def is_older(version: str, other: str) -> bool:
    """Says whether `version` precedes `other`. A version that cannot be parsed is older than any that can."""
    return bool(_parsed(version) < _parsed(other))


def _parsed(version: str) -> Version:
    try:
        return Version.coerce(version.strip())
    except ValueError:
        return Version("0.0.0-0")
