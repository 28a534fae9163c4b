"""Fills in a declaration for one caller. With a variable missing, nothing is started and nothing is sent."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from dsh_loadout.formats import placeholders
from dsh_loadout.formats.credentials import looks_secret
from dsh_loadout.formats.servers import Declaration, is_sendable
from dsh_loadout.formats.variables import PROJECT_NAMES, Reference, expand, references
from dsh_loadout.system.environment import scrub
from dsh_loadout.wire.problems import Fault

# Masking these would hide the very paths that explain a failure.
NEVER_SECRET = {"HOME", "USER", "PATH", "PWD", "TMPDIR", "USERPROFILE", "APPDATA"}
_EXPORTED = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "PLUGIN_ROOT", "PLUGIN_DATA")


def fill_in(
    name: str, declaration: Declaration, folders: tuple[str | None, str | None, str], sources: list[Mapping[str, str]]
) -> Declaration:
    """Returns the declaration as it will run.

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
    return filled


def credentials_taken(wanted: Mapping[str, Reference], environment: Mapping[str, str]) -> list[str]:
    """Returns the credentials among the variables that a server takes from its caller. A `${TZ}` is none."""
    taken = {name: environment[name] for name in wanted if name in environment}
    inherited = scrub(taken)
    return [
        value
        for name, value in taken.items()
        if name not in inherited or "headers" in wanted[name].places or looks_secret(name, value)
    ]


def started_in(filled: Declaration, folder: str) -> Declaration:
    """Gives a local server its working folder, from which a relative command starts."""
    command = os.path.expanduser(filled.command)
    command = os.path.normpath(os.path.join(folder, command)) if os.path.dirname(command) else command
    return replace(filled, command=command, cwd=os.path.normpath(folder))
