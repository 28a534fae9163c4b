"""Tells what kind of place a typed or listed location is."""

import os
import re
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct

from dsh_loadout.system.environment import LOOPBACK_HOSTS
from dsh_loadout.wire.base import SourceKind
from dsh_loadout.wire.problems import Fault, Refusal

_ARCHIVE_SUFFIX = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)$", re.IGNORECASE)
_MANIFEST_FOLDER = re.compile(r"(?:^|/)(?:\.github/plugin|\.(?:\w+-)?plugin)$")
_URL = re.compile(r"(?:https?|ssh|git|file)://\S.*", re.IGNORECASE)
_SCP_ADDRESS = re.compile(r"\w[\w.-]*@[\w.-]+:\S+")
_GITHUB_SHORTHAND = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]*/\w[\w.-]*")


class Remote(Struct, frozen=True, kw_only=True):
    """Describes something to fetch.

    `ref` is a branch, a tag or an npm version, and `pin` a commit or an archive's SHA-256.
    """

    kind: Literal["git", "archive", "npm"]
    location: str
    ref: str = ""
    pin: str = ""
    path: str = ""
    registry: str = ""

    def folder(self) -> str:
        """Returns the subfolder that holds the suite, or "" for the root. `path` may name the manifest's folder."""
        path = os.path.normpath(self.path.replace("\\", "/").strip("/") or ".").replace(os.sep, "/")
        return "" if path == "." else _MANIFEST_FOLDER.sub("", path)

    def shown(self) -> str:
        return " ".join(filter(None, [self.location, self.path, self.pin[:12] or self.ref]))


def classify(typed: str) -> tuple[SourceKind, str]:
    """Returns a location's kind and its normal form.

    A path must be absolute, because the daemon does not share the caller's working folder.
    """
    # "Copy as path" adds quotes.
    location = typed.strip().strip("\"'")
    path = os.path.expanduser(location)
    if os.path.isabs(path):
        if os.path.isdir(path):
            bare = os.path.isfile(os.path.join(path, "HEAD")) and os.path.isdir(os.path.join(path, "objects"))
            return "git" if bare else "folder", os.path.normpath(path)
        if os.path.isfile(path):
            return "archive", os.path.normpath(path)
    elif is_git_address(location):
        return "archive" if is_archive_url(location) else "git", location
    elif url := github_url(location):
        return "git", url
    raise Refusal(Fault.BAD_LOCATION.at(location), "location")


def github_url(shorthand: str) -> str | None:
    is_shorthand = _GITHUB_SHORTHAND.fullmatch(shorthand) and not _ARCHIVE_SUFFIX.search(shorthand)
    return f"https://github.com/{shorthand.removesuffix('.git')}.git" if is_shorthand else None


def is_git_address(location: str) -> bool:
    return is_url(location) or bool(_SCP_ADDRESS.fullmatch(location))


def is_archive_url(location: str) -> bool:
    return location.lower().startswith("http") and bool(_ARCHIVE_SUFFIX.search(_path_of(location)))


def same_repository(first: str, second: str) -> bool:
    return is_git_address(second) and _repository(first) == _repository(second)


def is_on_this_machine(location: str) -> bool:
    host = _repository(location)[0].rpartition(":")[0].strip("[]") if is_git_address(location) else ""
    return location.lower().startswith("file:") or host in ("", *LOOPBACK_HOSTS) or host.startswith("127.")


def _repository(address: str) -> tuple[str, str]:
    """Returns a repository's host and port, and its path, whichever protocol the address uses."""
    rest = address.partition("://")[2] if is_url(address) else address.replace(":", "/", 1)
    authority, _, path = rest.partition("/")
    host = authority.rpartition("@")[2].lower()
    return host if re.search(r":\d+$", host) else f"{host}:", path.strip("/").removesuffix(".git")


def is_url(location: str) -> bool:
    return bool(_URL.fullmatch(location))


def base_name(location: str) -> str:
    """Returns a location's last part, without `.git` or an archive's suffix."""
    path = _path_of(location) if is_url(location) else location
    return _ARCHIVE_SUFFIX.sub("", re.split(r"[/\\:]", path.rstrip("/\\"))[-1]).removesuffix(".git")


def _path_of(url: str) -> str:
    try:
        return urlsplit(url).path
    except ValueError as error:
        raise Refusal(Fault.BAD_LOCATION.at(url), "location") from error
