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


def fill_in(
    name: str, declaration: Declaration, folders: tuple[str | None, str | None, str], sources: list[Mapping[str, str]]
) -> tuple[Declaration, list[str]]:
    """Returns the declaration as it will run, and the secret values that went into it.

    `folders` are its suite's root and data folders, if it has a suite, and the project. The first of `sources` to
    have a variable supplies it.
    """
    root, data, project = folders
    known = placeholders.variables(root, data, None, None) | dict.fromkeys(PROJECT_NAMES, project)
    wanted = references(declaration)
    values = {key: known.get(key) or next(filter(None, (source.get(key) for source in sources)), "") for key in wanted}
    if missing := [key for key, reference in wanted.items() if not values[key] and not reference.optional]:
        raise Fault.MISSING_SECRET.refusal(name, names=", ".join(missing), first=missing[0])
    filled = expand(declaration, values.get)
    if filled.command:
        # Never the daemon's own folder, and never a project's unless the declaration asks: the model can write there.
        cwd = os.path.join(root or os.path.expanduser("~"), os.path.expanduser(filled.cwd))
        command = os.path.expanduser(filled.command)
        suite = {key: known[key] for key in ("PLUGIN_ROOT", "PLUGIN_DATA", "CLAUDE_PLUGIN_ROOT") if key in known}
        command = os.path.normpath(os.path.join(cwd, command)) if os.path.dirname(command) else command
        filled = replace(filled, command=command, cwd=os.path.normpath(cwd), env=suite | filled.env)
    else:
        filled = replace(filled, headers={key: value.strip() for key, value in filled.headers.items()})
        for header, value in filled.headers.items():
            if not is_sendable(header, value):
                raise Fault.BAD_ENTRY.refusal(name, field="headers", name=header)
    return filled, [value for key, value in values.items() if key not in known and key not in NEVER_SECRET]


def in_project(declaration: Declaration) -> Declaration:
    """Makes a project's server start in the project, so that its relative paths start from there."""
    if not declaration.command or declaration.cwd.startswith(("$", "~")):
        return declaration
    return replace(declaration, cwd=os.path.join("${CLAUDE_PROJECT_DIR}", declaration.cwd))
