"""Fills in a declaration for one caller. With a variable missing, nothing is started and nothing is sent."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from dsh_loadout.formats import placeholders
from dsh_loadout.formats.servers import Declaration, is_sendable
from dsh_loadout.formats.variables import PROJECT_NAMES, expand, references
from dsh_loadout.wire.problems import Fault

# Masking these would hide the very paths that explain a failure.
NEVER_SECRET = {"HOME", "USER", "PATH", "PWD", "TMPDIR", "USERPROFILE", "APPDATA"}
_EXPORTED = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "PLUGIN_ROOT", "PLUGIN_DATA")


def fill_in(
    name: str, declaration: Declaration, folders: tuple[str | None, str | None, str], sources: list[Mapping[str, str]]
) -> tuple[Declaration, list[str]]:
    """Returns the declaration as it will run, and the secret values that went into it.

    `folders` are its suite's root and data folders, if it has a suite, and the project. The first of `sources` to
    have a variable supplies it.
    """
    root, data, project = folders
    known = placeholders.variables(root, data, None, None) | dict.fromkeys([*PROJECT_NAMES, "PWD"], project)
    wanted = references(declaration)
    values = {key: known.get(key) or next(filter(None, (source.get(key) for source in sources)), "") for key in wanted}
    if missing := [key for key, reference in wanted.items() if not values[key] and not reference.optional]:
        raise Fault.MISSING_SECRET.refusal(name, names=", ".join(missing), first=missing[0])
    filled = expand(declaration, values.get)
    if filled.command:
        exported = {key: known[key] for key in _EXPORTED if key in known}
        filled = replace(filled, env=exported | filled.env)
    else:
        filled = replace(filled, headers={key: value.strip() for key, value in filled.headers.items()})
        for header, value in filled.headers.items():
            if not is_sendable(header, value):
                raise Fault.BAD_ENTRY.refusal(name, field="headers", name=header)
    return filled, [value for key, value in values.items() if key not in known and key not in NEVER_SECRET]


def started_in(filled: Declaration, folder: str) -> Declaration:
    """Gives a local server its working folder, from which a relative command starts."""
    command = os.path.expanduser(filled.command)
    command = os.path.normpath(os.path.join(folder, command)) if os.path.dirname(command) else command
    return replace(filled, command=command, cwd=os.path.normpath(folder))
