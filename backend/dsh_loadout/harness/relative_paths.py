"""Keeps a row's relative paths working once its server is no longer started in the harness's own folder."""

import os
from collections.abc import Sequence

from dsh_loadout.formats.command_lines import CommandLine
from dsh_loadout.formats.servers import parse_server
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json


def anchored(config: Json, name: str, harness_folders: Sequence[str]) -> Json:
    """Gives a declaration the working folder that its relative paths start from, if it has any. A lone `.` is none."""
    declared = parse_server(config, name)
    if not declared.command or declared.cwd.startswith(("~", "$")) or os.path.isabs(declared.cwd):
        return config
    line = CommandLine([declared.command, *declared.args], declared.env, {})
    words = [word.rpartition("=")[2] for word in (*declared.args, *declared.env.values())]
    plain = [declared.cwd, *line.programs, *(word for word in words if word.startswith(("./", "../")))]
    certain = [path for path in plain if _is_relative(path)]
    possible = [*filter(_is_relative, words), *(module + ending for module in line.modules for ending in ("", ".py"))]
    possible += (os.path.join("node_modules", *part, package) for package in line.packages for part in ([], [".bin"]))

    def has_any(folder: str) -> bool:
        return any(os.path.lexists(os.path.join(folder, path)) for path in (*certain, *possible))

    folder = next(filter(has_any, harness_folders), harness_folders[0] if certain and harness_folders else None)
    if folder:
        return config | {"cwd": os.path.normpath(os.path.join(folder, declared.cwd))}
    if certain:
        raise Fault.RELATIVE_ROW.refusal(name, path=certain[0])
    return config


def _is_relative(path: str) -> bool:
    return os.path.normpath(path) != "." and not (os.path.isabs(path) or path.startswith(("~", "$")) or "\0" in path)
