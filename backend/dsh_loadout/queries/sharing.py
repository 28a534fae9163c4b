"""Drafts the servers and options of one shared document, under the user's choices."""

from collections.abc import Iterable, Mapping

from dsh_loadout.formats.lockfile import server_kind, server_label
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import secrets_in
from dsh_loadout.formats.stored_state import ServerPolicy, State
from dsh_loadout.formats.values import texts_in
from dsh_loadout.formats.variables import PROJECT_NAMES, REFERENCE, SUITE_NAMES, names_in
from dsh_loadout.formats.withholding import Variables, withhold
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.services.mcp.launch_variables import NEVER_SECRET
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json
from dsh_loadout.wire.sharing import ShareChoices, SharedItem, SharedValue, SharePreview

SUPPLIED = frozenset(NEVER_SECRET | PROJECT_NAMES | SUITE_NAMES)
# A variable anywhere else is never filled in, so nobody needs to set it.
_FILLED_IN = frozenset(
    {"command", "args", "env", "cwd", "url", "headers", "oauth", "auth"}
    | {"initializationOptions", "configuration", "settings"}
)


class Draft:
    """Holds what may be `written` of each server and suite that is included, by id.

    `marks` has the whole new list of plain values for each whose list the choices change.
    """

    def __init__(
        self,
        state: State,
        variables: Variables,
        fields: Mapping[str, Json],
        included: Iterable[str],
        choices: ShareChoices,
    ) -> None:
        self.written: dict[str, Json] = {}
        self.marks: dict[str, list[str]] = {}
        self.items: list[SharedItem] = []
        self._state, self._variables, self._choices = state, variables, choices
        by_default = set(included)
        for key, given in fields.items():
            self._add(key, given, is_included=choices.included.get(key, key in by_default) or _is_suite(key))
        known = {*fields, *(each.id for item in self.items for each in item.values)}
        if unknown := sorted({*choices.included, *choices.plain} - known):
            raise Fault.NOT_FOUND.refusal(unknown[0], name=unknown[0])

    def preview(self, text: str, secrets: list[str]) -> SharePreview:
        if self._choices.fingerprint not in (None, digest(text)):
            raise Fault.SOURCE_CHANGED.refusal("fingerprint")
        return SharePreview(text, secrets, self.items, digest(text))

    def _add(self, key: str, given: Json, *, is_included: bool) -> None:
        holder, is_server = holder_name(key), not _is_suite(key)
        marks = before = self._state.policies.get(key, ServerPolicy()).plain
        written, found = withhold(holder, given, self._variables, marks, is_server=is_server)
        for each in found if is_included else ():
            choice = self._choices.plain.get(f"{key}#{each.variable}", each.is_plain)
            if choice != each.is_plain:
                marks = [*marks, *each.marks[:1]] if choice else [mark for mark in marks if mark not in each.marks]
        if marks != before:
            self.marks[key] = sorted(set(marks))
            written, found = withhold(holder, given, self._variables, marks, is_server=is_server)
        if is_included:
            self.written[key] = written
        values = {
            each.variable: SharedValue(
                id=f"{key}#{each.variable}",
                variable=each.variable,
                place=each.place,
                plain=each.is_plain,
                stored=not each.marks,
            )
            for each in found
        }
        if is_server or values:
            self.items.append(
                SharedItem(
                    id=key,
                    kind=server_kind(key) if is_server else "suites",
                    name=server_label(key) if is_server else key,
                    included=is_included,
                    values=list(values.values()),
                )
            )


async def variables_for(secrets: Secrets, fields: Mapping[str, Json]) -> Variables:
    """Reads the store, if it has anything, since none of its values may be written."""
    if not secrets.names:
        return Variables({}, names_in(dict(fields)) | SUPPLIED)
    await secrets.unlock()
    return Variables(secrets.values, names_in(dict(fields)) | SUPPLIED)


def marks_after_sync(state: State, key: str, shared: Json) -> list[str]:
    """Adds to the user's plain values those that a teammate has shared, so that the next lock does not withhold them.

    What is plainly a credential is not among them, since release 0.1.0 may have written it unasked.
    """
    _, found = withhold(holder_name(key), shared, Variables({}), is_server=not _is_suite(key))
    leaked = secrets_in(shared)
    marks = {each.marks[0] for each in found if not any(secret in each.value for secret in leaked)}
    return sorted(marks.union(state.policies.get(key, ServerPolicy()).plain))


def with_timeouts(state: State, entry: Entry) -> Json:
    """Returns a server's declaration with the user's timeouts in it."""
    policy = state.policies.get(entry.id, ServerPolicy())
    timeouts = {"toolCallTimeoutMs": policy.tool_call_timeout_ms, "startupTimeoutMs": policy.startup_timeout_ms}
    return dict(entry.resource.declaration) | {key: value for key, value in timeouts.items() if value}


def holder_name(key: str) -> str:
    """Returns the last part of a server's or a suite's id, with which its variables start."""
    return key.rpartition("/")[2]


def needed_names(*declarations: Json) -> set[str]:
    """Returns the variables that these servers cannot do without."""
    return unset_names([value for each in declarations for key, value in each.items() if key in _FILLED_IN])


def unset_names(value: object) -> set[str]:
    """Returns the variables that have no default, and that we do not supply ourselves."""
    return {match[1] for text in texts_in(value) for match in REFERENCE.finditer(text) if match[2] is None} - SUPPLIED


def _is_suite(key: str) -> bool:
    return ":" not in key
