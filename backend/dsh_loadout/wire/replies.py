"""Defines HTTP response bodies, and what `scan --json` prints."""

from typing import Literal

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.kinds import Counts, Kind
from dsh_loadout.wire.problems import Fault, Problem
from dsh_loadout.wire.rows import OperationRow, SuiteRow
from dsh_loadout.wire.suites import Option, Review

# `active`: every connected harness has confirmed it. `pending`: one has not yet. `saved`: none is connected.
Effect = Literal["active", "pending", "saved", "unchanged"]
# Which sessions can notice a change.
Reach = Literal["all", "new", "none"]


class Done(Wire, frozen=True):
    ok: Literal[True]


class FieldError(Wire, frozen=True):
    field: str
    message: str


class Failure(Wire, frozen=True, kw_only=True):
    """Forms the body of every HTTP error.

    `error`, `code` and `hint` repeat the parts of `problem` that scripts want.
    """

    ok: Literal[False]
    error: str
    code: Fault
    hint: str
    fields: list[FieldError]
    problem: Problem


class Outcome(Done, frozen=True):
    """Reports the result of a change. `operation` is null when there was nothing to change."""

    effect: Effect
    sessions: Reach
    operation: OperationRow | None


class Content(Wire, frozen=True, kw_only=True):
    """Describes one resource of a suite. Its document can be loaded by `id`."""

    id: str
    kind: Kind
    name: str
    description: str
    tokens: int
    problems: list[Problem]


class SuiteDetail(Wire, frozen=True, kw_only=True):
    """Describes a suite in full.

    `revision` and `folder` are those of the files described: the installed copy, if there is one.
    """

    row: SuiteRow
    author: str
    homepage: str
    license: str
    layout: str
    revision: str | None
    folder: str | None
    fingerprint: str
    contents: list[Content]
    options: list[Option]
    review: Review


class Document(Wire, frozen=True):
    """Holds a resource's text.

    A Markdown resource has `frontmatter`, as written, and a `body`. Any other has a redacted `declaration`.
    """

    path: str | None
    frontmatter: str | None
    body: str | None
    declaration: str | None


class ScannedSuite(Wire, frozen=True):
    name: str
    remote: bool
    counts: Counts
    problems: list[Problem]


class Scan(Wire, frozen=True):
    suites: list[ScannedSuite]
    problems: list[Problem]
