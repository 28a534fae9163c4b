"""Tells what kind of source a typed location is."""

import os
import re
from urllib.parse import urlsplit

from dsh_loadout.wire.base import SourceKind
from dsh_loadout.wire.problems import Fault, Refusal

_ARCHIVE_SUFFIX = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)$", re.IGNORECASE)
_URL = re.compile(r"(?:https?|ssh|git|file)://\S.*", re.IGNORECASE)
_SCP_ADDRESS = re.compile(r"\w[\w.-]*@[\w.-]+:\S+")
_GITHUB_SHORTHAND = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]*/\w[\w.-]*")


def classify(typed: str) -> tuple[SourceKind, str]:
    """The kind and the location as we keep it. A path must be whole: the daemon has no working folder of yours."""
    # "Copy as path" adds quotes.
    location = typed.strip().strip("\"'")
    path = os.path.expanduser(location)
    if os.path.isabs(path):
        if os.path.isdir(path):
            bare = os.path.isfile(os.path.join(path, "HEAD")) and os.path.isdir(os.path.join(path, "objects"))
            return "git" if bare else "folder", os.path.normpath(path)
        if os.path.isfile(path):
            return "archive", os.path.normpath(path)
    elif _URL.fullmatch(location):
        is_archive = location.lower().startswith("http") and _ARCHIVE_SUFFIX.search(_path_of(location))
        return "archive" if is_archive else "git", location
    elif _SCP_ADDRESS.fullmatch(location):
        return "git", location
    elif _GITHUB_SHORTHAND.fullmatch(location) and not _ARCHIVE_SUFFIX.search(location):
        return "git", f"https://github.com/{location.removesuffix('.git')}.git"
    raise Refusal(Fault.BAD_LOCATION.at(location), "location")


def is_url(location: str) -> bool:
    return bool(_URL.fullmatch(location))


def base_name(location: str) -> str:
    """What the place is called, without `.git` or an archive's suffix."""
    path = _path_of(location) if is_url(location) else location
    return _ARCHIVE_SUFFIX.sub("", re.split(r"[/\\:]", path.rstrip("/\\"))[-1]).removesuffix(".git")


def _path_of(url: str) -> str:
    try:
        return urlsplit(url).path
    except ValueError as error:
        raise Refusal(Fault.BAD_LOCATION.at(url), "location") from error
