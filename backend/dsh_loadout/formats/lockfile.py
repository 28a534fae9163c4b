"""Defines, reads and writes a team's `.dsh-loadout.lock`."""

import os
import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dsh_loadout.formats.ids import USER, holder_of, make_id, parse_id, source_of, subject_of, without_kind
from dsh_loadout.formats.jsonc import parse
from dsh_loadout.formats.values import with_texts
from dsh_loadout.wire.base import SourceKind
from dsh_loadout.wire.kinds import ServerKind
from dsh_loadout.wire.phrases import Phrase, Phrased
from dsh_loadout.wire.problems import Fault

LOCK_FILE = ".dsh-loadout.lock"

Hash = Annotated[str, Meta(pattern=r"^[0-9a-f]{32,64}\Z")]
Id = Annotated[str, Meta(pattern=r"^[a-z0-9_-]+\Z")]
SuiteId = Annotated[str, Meta(pattern=r"^[a-z0-9_-]+/[\w@-]+\Z")]
Line = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+\Z")]


class _Part(Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    pass


class LockedSource(_Part, frozen=True):
    """Records a source. A `location` that starts with `./` is in the workspace."""

    kind: SourceKind
    location: Line
    branch: Line | None = None


class LockedSuite(_Part, frozen=True):
    """Pins a suite.

    `commit` is its source's commit, or an archive's SHA-256. `remote` is the same for an entry that lives elsewhere.
    """

    content: Hash
    order: int
    commit: Hash | None = None
    remote: Hash | None = None
    options: dict[str, str] = {}


class Lock(_Part, frozen=True, kw_only=True):
    """Holds a whole lock file.

    `overrides` and `switches` are keyed by the ids of what is locked. Anything without a switch is on.
    """

    format: Literal[1]
    sources: dict[Id, LockedSource] = {}
    suites: dict[SuiteId, LockedSuite] = {}
    mcp_servers: dict[str, dict[str, Any]] = {}
    lsp_servers: dict[str, dict[str, Any]] = {}
    overrides: dict[str, dict[str, Any]] = {}
    switches: dict[str, Literal["off", "on-demand"]] = {}
    secrets: list[str] = []

    def __post_init__(self) -> None:
        for key, suite in self.suites.items():
            source = self.sources.get(source_of(key))
            if source is None or (source.kind == "folder") != (suite.commit is None):
                raise ValueError(Phrase.UNPINNED_SUITE.of(suite=key))
        for key in self.overrides:
            if parse_id(key).kind not in ("mcp", "lsp") or parse_id(key).holder not in self.suites:
                raise ValueError(Phrase.STRAY_OVERRIDE.of(key=key))

    def servers(self) -> dict[str, dict[str, Any]]:
        """Returns the declarations of the user's own servers and of the overrides, by id."""
        by_kind = {"mcp": self.mcp_servers, "lsp": self.lsp_servers}
        return {
            make_id(kind, USER, name): by_kind[kind][name] for kind in by_kind for name in by_kind[kind]
        } | self.overrides

    def governs(self, switch: str) -> bool:
        kind, holder, name = parse_id(subject_of(switch))
        user_servers = {"mcp": self.mcp_servers, "lsp": self.lsp_servers}.get(kind, {})
        return name in user_servers if holder == USER else holder_of(switch) in self.suites


def server_kind(key: str) -> ServerKind:
    return "lsp" if parse_id(key).kind == "lsp" else "mcp"


def server_label(key: str) -> str:
    """Returns a server's display name: the bare name for the user's own, and with its suite's id for an override."""
    return without_kind(key).removeprefix(f"{USER}/")


def read_lock(text: str, path: str) -> Lock:
    try:
        return msgspec.convert(parse(text, path), Lock)
    except msgspec.ValidationError as error:
        # What `Lock` itself raises comes wrapped.
        phrases = [argument for argument in getattr(error.__cause__, "args", ()) if isinstance(argument, Phrased)]
        raise Fault.BAD_LOCK.refusal(path, reason=phrases[0] if phrases else error) from error


def lock_bytes(lock: Lock) -> bytes:
    return msgspec.json.format(msgspec.json.encode(lock, order="deterministic")) + b"\n"


def with_variables(fields: dict[str, Any], root: str) -> dict[str, Any]:
    """Replaces the workspace's path and the home folder with variables."""

    def change(text: str) -> str:
        for variable, folder in _folders(root).items():
            text = re.sub(rf"(?<![\w.-]){re.escape(folder)}(?![\w.-])", variable, text) if len(folder) > 1 else text
        return text

    return {name: with_texts(value, change) for name, value in fields.items()}


def with_folders(text: str, root: str) -> str:
    for variable, folder in _folders(root).items():
        text = text.replace(variable, folder)
    return text


def _folders(root: str) -> dict[str, str]:
    return {"${workspaceFolder}": root, "${HOME}": os.path.expanduser("~")}
