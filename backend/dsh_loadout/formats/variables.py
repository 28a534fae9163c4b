"""Finds and expands `${NAME}` and `${NAME:-default}` in a server's declaration."""

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from dsh_loadout.formats.placeholders import variables
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.formats.values import texts_in

# `${env:NAME}` and `${workspaceFolder}` are how editors write these, and declarations get pasted from there.
# A default is bounded, or every `${A:-` that is never closed would be read to the end of the text.
REFERENCE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]{0,2000}+))?\}", re.ASCII)
PROJECT_NAMES = frozenset({*variables(None, None, "project", None), "workspaceFolder"})
SUITE_NAMES = frozenset(variables("root", "data", None, None))


class Reference(Struct):
    """Records a variable's uses. `places` are the fields that use it. It is `optional` if every use has a default."""

    places: list[str]
    optional: bool


def references(declaration: Declaration) -> dict[str, Reference]:
    found: dict[str, Reference] = {}

    def note(text: str, place: str) -> str:
        for match in REFERENCE.finditer(text):
            reference = found.setdefault(match[1], Reference([], True))
            reference.optional &= match[2] is not None
            if place not in reference.places:
                reference.places.append(place)
        return text

    declaration.with_texts(note)
    return found


def secret_references(declaration: Declaration) -> dict[str, Reference]:
    """Returns the variables that the user must supply, leaving out the folders that we supply."""
    return {name: item for name, item in references(declaration).items() if name not in PROJECT_NAMES | SUITE_NAMES}


def names_in(value: Any) -> set[str]:
    """Returns the variable names in any JSON value, so it also works on an invalid declaration."""
    return {match[1] for text in texts_in(value) for match in REFERENCE.finditer(text)}


def expand(declaration: Declaration, value_of: Callable[[str], str | None]) -> Declaration:
    """Fills in variables in one pass: a value is never read for more references. An empty value counts as missing."""
    return declaration.with_texts(
        lambda text, _: REFERENCE.sub(lambda match: value_of(match[1]) or match[2] or "", text)
    )
