"""Defines the shape of `state.json`, and the changes to it that several operations share."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct
from msgspec.structs import replace

from dsh_loadout.formats.ids import source_of
from dsh_loadout.formats.selection import Selection
from dsh_loadout.wire.base import SourceKind
from dsh_loadout.wire.documents import Route
from dsh_loadout.wire.rows import Settings
from dsh_loadout.wire.servers import Auth, Timeout

FORMAT = 1
DEFAULT_SETTINGS: dict[str, Any] = msgspec.to_builtins(
    Settings(
        mcp_backend="daemon",
        probe_tool=False,
        profile_writes=True,
        load_timeout_ms=10_000,
        refresh_hours=0,
        proxy="",
        mirror_from="",
        mirror_to="",
        probe_timeout_ms=0,
        trial_timeout_ms=0,
        trial_characters=60_000,
        translation=False,
    )
)
Value = TypeVar("Value")
Position = Literal["off", "on-demand"]
OFF: Position = "off"
ON_DEMAND: Position = "on-demand"

# These name folders that we delete, so they can never be paths.
FolderName = Annotated[str, Meta(pattern=r"^[\w@-]+$")]


class Stored(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """Refuses a key that we do not know, because the next write would lose it."""


class Source(Stored, frozen=True, kw_only=True):
    """Records where suites come from.

    `revision` names its checkout, and is None for a folder. `refused` lists archive entries left unpacked.
    """

    kind: SourceKind
    location: str
    branch: str | None = None
    revision: FolderName | None = None
    refused: list[str] = []
    sha256: str | None = None


class Fetched(Stored, frozen=True):
    """Records the files of a remote entry. `remote` is the digest of what the catalog said of it then."""

    remote: str
    revision: str
    checkout: FolderName
    refused: list[str] = []


class Installation(Stored, frozen=True, kw_only=True):
    """Records an installed suite.

    `copy` names the suite's own copy of `revision`. Both are None when its source is a folder, read live.

    `entry` is its catalog entry. The lower `order` keeps a name that two suites want. `content` is the copy's digest as
    it was installed. `options` has no sensitive answer. `previous` is what a rollback goes back to.
    """

    order: int
    revision: str | None
    copy: FolderName | None
    entry: dict[str, Any]
    content: str = ""
    options: dict[str, str] = {}
    previous: "Installation | None" = None


class ServerPolicy(Stored, frozen=True, omit_defaults=True):
    """Holds the user's choices for one server.

    An `override` stands in for the whole of a suite's declaration. `plain` has the digest of each value in the
    declaration that the user has said is no secret.
    """

    tool_call_timeout_ms: Timeout | None = None
    startup_timeout_ms: Timeout | None = None
    auth: Auth | None = None
    override: dict[str, Any] | None = None
    plain: list[str] = []


class KnownFolder(Stored, frozen=True, omit_defaults=True):
    """Holds the choices that a workspace's own files must have no say in. A folder that was `added` is a workspace.

    `let_out` has the digest of the declaration of each hook and server that may run outside the sandbox there.
    """

    added: bool = False
    trusted: bool = False
    hooks_off: list[str] = []
    let_out: dict[str, str] = {}


class ApprovedGuard(Stored, frozen=True, kw_only=True):
    """Holds a guard as the user approved it, with its secrets masked.

    `file` declared it. `scripts` has the hash of each script by its path from `folder`, the project's or the suite's.
    """

    name: str
    file: str
    folder: str
    declaration: dict[str, Any]
    scripts: dict[str, str | None]


class Reviewed(Stored, frozen=True, omit_defaults=True):
    """Says more of one `approval`, and counts only while that is in force.

    `hash` is what the approval stands for. The two differ if release 0.1.0 made it over data files too.
    """

    approval: str
    hash: str
    guard: ApprovedGuard | None = None


class Rule(Stored, frozen=True):
    """Holds a workspace's defaults, where None inherits.

    `path` and `title` show the rule once its workspace is gone.
    """

    path: str
    title: str
    agent_preset: str | None = None
    permission_preset: str | None = None


class Preset(Stored, frozen=True):
    name: str
    selection: Selection


class State(Stored, frozen=True, kw_only=True):
    """Holds all of `state.json`.

    `installs` is keyed by suite id, and `switches` by suite id, resource id, kind key or tool key. What has no switch
    is on.

    `approvals` has the digest of each thing that runs, as the user reviewed it, and `reviewed` says more of some of
    them. `settings` has only those changed. `folders` is keyed by path, `rules` by workspace id, and `routes` by
    persona.
    """

    format: int
    sources: dict[FolderName, Source] = {}
    installs: dict[str, Installation] = {}
    fetched: dict[str, Fetched] = {}
    switches: dict[str, Position] = {}
    policies: dict[str, ServerPolicy] = {}
    approvals: dict[str, str] = {}
    reviewed: dict[str, Reviewed] = {}
    settings: dict[str, Any] = {}
    folders: dict[str, KnownFolder] = {}
    rules: dict[str, Rule] = {}
    presets: dict[str, Preset] = {}
    routes: dict[str, Route] = {}

    def __post_init__(self) -> None:
        _ = self.chosen

    @property
    def chosen(self) -> Settings:
        return msgspec.convert(DEFAULT_SETTINGS | self.settings, Settings)

    def review_of(self, key: str) -> Reviewed | None:
        reviewed = self.reviewed.get(key)
        return reviewed if reviewed and reviewed.approval == self.approvals.get(key) else None

    def approved_hash(self, key: str) -> str | None:
        return reviewed.hash if (reviewed := self.review_of(key)) else self.approvals.get(key)

    def trusts(self, folder: str) -> bool:
        return folder in self.folders and self.folders[folder].trusted


EMPTY = State(format=FORMAT)


def encode(state: State) -> bytes:
    """Encodes equal states as equal bytes, so that undoing a change restores the file exactly."""
    # Release 0.1.0 refuses a key that it does not know, so this one is left out while it is empty.
    shortest = replace(state, reviewed=state.reviewed or UNSET)
    return msgspec.json.format(msgspec.json.encode(shortest, order="deterministic")) + b"\n"


def revision_of(state: State, suite_id: str) -> str | None:
    """Returns the revision that a suite's source offers now, or None for a folder, which is read live."""
    if suite_id in state.fetched:
        return state.fetched[suite_id].revision
    return state.sources[source_of(suite_id)].revision


def without(state: State, sections: Iterable[str], is_gone: Callable[[str], bool]) -> State:
    kept = {name: {key: value for key, value in getattr(state, name).items() if not is_gone(key)} for name in sections}
    return replace(state, **kept)


def with_switches(state: State, keys: Iterable[str], position: Position) -> State:
    return replace(state, switches=state.switches | dict.fromkeys(keys, position))


def with_id_changed(state: State, old: str | None, new: str) -> State:
    """Moves all that was chosen for a resource to its new id. With no `old` id, the new one starts with no choices."""
    if old == new:
        return state

    def rekeyed(section: dict[str, Value]) -> dict[str, Value]:
        return {new if key == old else key: value for key, value in section.items() if key != new}

    def renamed(hooks: list[str]) -> list[str]:
        return [new if key == old else key for key in hooks if key != new]

    return replace(
        state,
        switches=rekeyed(state.switches),
        routes=rekeyed(state.routes),
        folders={path: replace(each, hooks_off=renamed(each.hooks_off)) for path, each in state.folders.items()},
        presets={
            key: Preset(each.name, replace(each.selection, hooks_off=renamed(each.selection.hooks_off)))
            for key, each in state.presets.items()
        },
    )
