"""Defines the bodies for editing the user's own documents, and for the models that personas run on."""

from msgspec import field

from dsh_loadout.wire.base import Request, Wire
from dsh_loadout.wire.kinds import DocumentKind
from dsh_loadout.wire.requests import Text


class Draft(Wire, frozen=True):
    text: str
    revision: str


class CheckDocument(Request, frozen=True):
    kind: DocumentKind
    name: str
    text: str


class SaveDocument(CheckDocument, frozen=True, kw_only=True):
    """Saves one of the user's documents.

    A null `id` makes a new one, with the attachments of the skill `copyOf`. Another `name` renames it.

    With a `revision`, a file that has changed since is not overwritten.
    """

    id: Text | None = None
    revision: str | None = None
    copy_of: Text | None = None


class Route(Wire, frozen=True):
    """Names the model that a persona runs on. An empty field is inherited from the parent session."""

    provider: str
    model: str
    effort: str


class SetRoute(Request, frozen=True):
    """Overrides a persona's model. A null `route` drops the override."""

    id: Text
    route: Route | None


class OfferedModel(Wire, frozen=True):
    provider: str
    id: str
    efforts: list[str]


class PersonaSettings(Wire, frozen=True):
    """Holds a persona's model and tools.

    Tools have the harness's names, and a final `*` matches any ending. A null `allow` allows all.
    """

    route: Route
    allow: list[str] | None
    deny: list[str]


class PersonaDetail(Wire, frozen=True):
    settings: PersonaSettings = field(name="terms")
    overridden: bool
