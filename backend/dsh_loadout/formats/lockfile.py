"""The shape of a team's `.dsh-loadout.lock`."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dsh_loadout.formats.jsonc import parse
from dsh_loadout.wire.base import SourceKind
from dsh_loadout.wire.problems import Fault

LOCK_FILE = ".dsh-loadout.lock"

Hash = Annotated[str, Meta(pattern=r"^[0-9a-f]{32,64}\Z")]
Id = Annotated[str, Meta(pattern=r"^[a-z0-9_-]+\Z")]
SuiteId = Annotated[str, Meta(pattern=r"^[a-z0-9_-]+/[\w@-]+\Z")]
Line = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+\Z")]


class _Part(Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    pass


class LockedSource(_Part, frozen=True):
    """A `location` that starts with `./` is in the workspace."""

    kind: SourceKind
    location: Line
    branch: Line | None = None


class LockedSuite(_Part, frozen=True):
    """`commit` is its source's, or an archive's SHA-256, and `remote` the same for an entry that lives elsewhere.
    Of two that want a name, the lower `order` has it.
    """

    content: Hash
    order: int
    commit: Hash | None = None
    remote: Hash | None = None
    options: dict[str, str] = {}


class Lock(_Part, frozen=True):
    """`overrides` and `switches` go by the ids of what is locked. What has no switch is on."""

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
            source = self.sources.get(key.partition("/")[0])
            if source is None or (source.kind == "folder") != (suite.commit is None):
                raise ValueError(f"the suite {key} lacks its source or its commit")


def read_lock(text: str, path: str) -> Lock:
    try:
        return msgspec.convert(parse(text, path), Lock)
    except msgspec.ValidationError as error:
        raise Fault.BAD_LOCK.refusal(path, reason=error) from error


def lock_bytes(lock: Lock) -> bytes:
    return msgspec.json.format(msgspec.json.encode(lock, order="deterministic")) + b"\n"
