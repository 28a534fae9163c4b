"""Defines the bodies for translating descriptions and documents, which only the page shows."""

from typing import Annotated, Literal

from msgspec import Meta

from dsh_loadout.wire.base import Request, Wire

Language = Literal["en", "zh"]


class Translate(Request, frozen=True):
    language: Language
    texts: Annotated[list[Annotated[str, Meta(max_length=200_000)]], Meta(max_length=200)]


class Passage(Wire, frozen=True):
    """Holds one passage of a text, which is sent as its passages in order.

    `translated` is null for code, and for what needs or got no translation.
    """

    original: str
    translated: str | None
