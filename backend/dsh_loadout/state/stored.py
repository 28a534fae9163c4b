"""The shape of `state.json`, and the difference between two states."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from dsh_loadout.formats.selection import Selection
from dsh_loadout.wire.base import SourceKind
from dsh_loadout.wire.documents import Route
from dsh_loadout.wire.rows import Settings
from dsh_loadout.wire.servers import Auth, Timeout

FORMAT = 1
DEFAULT_SETTINGS: dict[str, Any] = msgspec.to_builtins(
    Settings("daemon", False, True, 10_000, 0, "", "", "", 0, 0, 60_000, False)
)
Position = Literal["off", "on-demand"]
OFF: Position = "off"
ON_DEMAND: Position = "on-demand"
_TOOL_PREFIX = "tools:"

# These name folders that we delete, so they can never be paths.
FolderName = Annotated[str, Meta(pattern=r"^[\w@-]+$")]


class Stored(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """A key that we do not know is an error, because the next write would lose it."""


class Source(Stored, frozen=True):
    """`revision` names its checkout, and is None for a folder. `refused` lists archive entries left unpacked."""

    kind: SourceKind
    location: str
    branch: str | None = None
    revision: FolderName | None = None
    refused: list[str] = []
    sha256: str | None = None


class Fetched(Stored, frozen=True):
    """A remote entry's files. `remote` is the digest of what the catalog said of it then."""

    remote: str
    revision: str
    checkout: FolderName
    refused: list[str] = []


class Install(Stored, frozen=True):
    """`copy` names the suite's own copy of `revision`. Both are None when its source is a folder, read live.

    `entry` is its catalog entry. The lower `order` keeps a name that two suites want. `content` is the copy's
    digest as it was installed. `options` has no sensitive answer. `previous` is what a rollback goes back to.
    """

    order: int
    revision: str | None
    copy: FolderName | None
    entry: dict[str, Any]
    content: str = ""
    options: dict[str, str] = {}
    previous: "Install | None" = None


class ServerPolicy(Stored, frozen=True, omit_defaults=True):
    """The user's choices for one server. An `override` stands in for the whole of a suite's declaration."""

    tool_call_timeout_ms: Timeout | None = None
    startup_timeout_ms: Timeout | None = None
    auth: Auth | None = None
    override: dict[str, Any] | None = None


class Folder(Stored, frozen=True, omit_defaults=True):
    """What a workspace's own files must have no say in. One that was `added` by hand is a workspace's root."""

    added: bool = False
    trusted: bool = False
    hooks_off: list[str] = []


class Rule(Stored, frozen=True):
    """None inherits. `path` and `title` are for showing it once its workspace is gone."""

    path: str
    title: str
    agent_preset: str | None = None
    permission_preset: str | None = None


class Preset(Stored, frozen=True):
    name: str
    selection: Selection


class State(Stored, frozen=True):
    """`installs` is keyed by suite id, and `switches` by suite id, resource id, kind key or tool key.
    What has no switch is on.

    `approvals` has the digest of each thing that runs, as the user reviewed it. `settings` has only those changed.
    `folders` is keyed by path, `rules` by workspace id, and `routes` by persona.
    """

    format: int
    sources: dict[FolderName, Source] = {}
    installs: dict[str, Install] = {}
    fetched: dict[str, Fetched] = {}
    switches: dict[str, Position] = {}
    policies: dict[str, ServerPolicy] = {}
    approvals: dict[str, str] = {}
    settings: dict[str, Any] = {}
    folders: dict[str, Folder] = {}
    rules: dict[str, Rule] = {}
    presets: dict[str, Preset] = {}
    routes: dict[str, Route] = {}

    def __post_init__(self) -> None:
        _ = self.chosen

    @property
    def chosen(self) -> Settings:
        return msgspec.convert(DEFAULT_SETTINGS | self.settings, Settings)


EMPTY = State(FORMAT)
_SECTIONS: dict[str, Any] = {
    "sources": Source,
    "installs": Install,
    "fetched": Fetched,
    "switches": str,
    "policies": ServerPolicy,
    "approvals": str,
    "settings": Any,
    "folders": Folder,
    "rules": Rule,
    "presets": Preset,
    "routes": Route,
}


class KeyEdit(Struct, frozen=True, array_like=True):
    """One key's value before and after, as plain JSON. None means that it is absent."""

    section: str
    key: str
    before: Any
    after: Any


def encode(state: State) -> bytes:
    """Equal states give equal bytes, so undoing a change restores the file exactly."""
    return msgspec.json.format(msgspec.json.encode(state, order="deterministic")) + b"\n"


def source_of(suite_id: str) -> str:
    return suite_id.partition("/")[0]


def revision_of(state: State, suite_id: str) -> str | None:
    """Of what its source offers now. None is a folder, which is read live."""
    if suite_id in state.fetched:
        return state.fetched[suite_id].revision
    return state.sources[source_of(suite_id)].revision


def kind_key(suite_id: str, kind: str) -> str:
    """A suite's switch for all its resources of one kind."""
    return f"{suite_id}#{kind}"


def tool_key(server_id: str, tool: str) -> str:
    """It holds the server's own name for the tool, so it matches whatever the model's name for it turns out to be."""
    return f"{_TOOL_PREFIX}{server_id}#{quote(tool, safe='')}"


def parse_tool_key(key: str) -> tuple[str, str] | None:
    if not key.startswith(_TOOL_PREFIX):
        return None
    server_id, _, tool = key.removeprefix(_TOOL_PREFIX).rpartition("#")
    return server_id, unquote(tool)


def without(state: State, sections: Iterable[str], is_gone: Callable[[str], bool]) -> State:
    kept = {name: {key: value for key, value in getattr(state, name).items() if not is_gone(key)} for name in sections}
    return replace(state, **kept)


def difference(old: State, new: State) -> list[KeyEdit]:
    edits = []
    for section in _SECTIONS:
        before, after = getattr(old, section), getattr(new, section)
        for key in () if before is after else sorted(before.keys() | after.keys()):
            if before.get(key) != after.get(key):
                edits.append(KeyEdit(section, key, _plain(before.get(key)), _plain(after.get(key))))
    return edits


def value_of(state: State, edit: KeyEdit) -> Any:
    return _plain(getattr(state, edit.section).get(edit.key))


def edited(state: State, edits: list[KeyEdit]) -> State:
    sections = {section: dict(getattr(state, section)) for section in {edit.section for edit in edits}}
    for edit in edits:
        if edit.after is None:
            sections[edit.section].pop(edit.key, None)
        else:
            sections[edit.section][edit.key] = msgspec.convert(edit.after, _SECTIONS[edit.section])
    return replace(state, **sections)


def _plain(value: Any) -> Any:
    return msgspec.to_builtins(value)
