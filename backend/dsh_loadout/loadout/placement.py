"""Decides in which folder a local MCP server starts, and whether a server or a hook runs the project's own code."""

import functools
import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from dsh_loadout.formats.command_lines import CommandLine
from dsh_loadout.formats.launchers import RUNNING_MODULES
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.formats.variables import PROJECT_NAMES, REFERENCE, SUITE_NAMES
from dsh_loadout.system.reading import is_inside

# Stands for the folder of whichever project a server is started for.
ANY_PROJECT = os.path.abspath(os.sep + "@any-project")
# The variables that name the project. A shell's `PWD` is the folder that it was started in.
PROJECT_VARIABLES = PROJECT_NAMES | {"PWD"}
REMEMBERED_HOOKS = 1024


class Placement(NamedTuple):
    """Says where a server starts. `folder` and the `programs` that it runs are absolute, or under `ANY_PROJECT`."""

    folder: str
    programs: list[str]
    command_line: CommandLine

    @property
    def is_in_project(self) -> bool:
        return is_inside(self.folder, ANY_PROJECT)

    @property
    def runs_project_code(self) -> bool:
        return any(is_inside(program, ANY_PROJECT) for program in self.programs)


def place(declaration: Declaration, root: str | None, values: Mapping[str, str], *, is_projects: bool) -> Placement:
    """Places a server. `root` is its suite's folder, and `values` has whichever of its variables are known.

    A server starts in the project, unless it finds its own files by relative paths: a suite's in the suite's folder,
    and the user's in their home.
    """
    home, folders = os.path.expanduser("~"), _folders(root)
    filled = declaration.with_texts(
        lambda text, _: REFERENCE.sub(
            lambda match: folders.get(match[1]) or values.get(match[1]) or match[2] or os.sep + match[1], text
        )
    )
    line = CommandLine([filled.command, *filled.args], filled.env, folders)
    own = ANY_PROJECT if is_projects else root or home
    if filled.cwd and (root or os.path.normpath(filled.cwd) != "."):
        folder = os.path.normpath(os.path.join(own, os.path.expanduser(filled.cwd)))
    else:
        folder = own if _finds_files_in(own, line, filled.args if root else []) else ANY_PROJECT
    # A path that climbs out of the project is still one that the project decides.
    programs = [
        os.path.join(folder, path) if path.startswith("..") else os.path.normpath(os.path.join(folder, path))
        for path in line.programs
    ]
    return Placement(folder, programs, line)


class HookReach(NamedTuple):
    """Says whether a hook `runs_project_code`, and whether it `has_inline_python`, which imports from its folder.

    It also runs `files`, which it names by their full paths, and `commands`, which it takes from the PATH.
    """

    runs_project_code: bool
    has_inline_python: bool
    files: list[str]
    commands: list[str]


@functools.lru_cache(REMEMBERED_HOOKS)
def reach_of_hook(command: str, args: tuple[str, ...] | None, root: str | None) -> HookReach:
    """Reads the command of a hook that runs in the session's folder. With no `args`, it is a shell's script."""
    folders = _folders(root)
    words = ["sh", "-c", command]
    if args is not None:
        words = [
            REFERENCE.sub(lambda match: folders.get(match[1], os.sep + match[1]), word) for word in (command, *args)
        ]
    line = CommandLine(words, {}, folders, is_server=False)
    runs_files = any(not os.path.isabs(path) or is_inside(path, ANY_PROJECT) for path in line.programs)
    # Given only code on their command line, these two look in the folder for no more than what that imports.
    has_modules = any(name in RUNNING_MODULES or name not in sys.stdlib_module_names for name in line.modules)
    searches = has_modules or bool(line.searchers - {"python", "node"})
    return HookReach(
        runs_files or searches, "python" in line.searchers and not has_modules, line.programs, line.commands
    )


def _folders(root: str | None) -> dict[str, str]:
    folders = {"HOME": os.path.expanduser("~")} | dict.fromkeys(PROJECT_VARIABLES, ANY_PROJECT)
    return folders | {name: root for name in SUITE_NAMES if root and name.endswith("ROOT")}


def _finds_files_in(folder: str, line: CommandLine, arguments: list[str]) -> bool:
    modules = [
        name + ending for name in line.modules for ending in (".py", os.sep + "__init__.py", os.sep + "__main__.py")
    ]
    files = [path for word in arguments if (path := word.rpartition("=")[2]) and not os.path.isabs(path)]
    # A plain word such as `docs` is more likely a verb than a folder of the suite's.
    files = [path for path in files if os.path.dirname(path.rstrip("/")) or os.path.isfile(os.path.join(folder, path))]
    programs = [path for path in line.programs if not os.path.isabs(path)]
    if folder == os.path.expanduser("~"):
        # Everyone has a home folder, so `.` says nothing of where the user's program is.
        programs = [path for path in programs if path != "."]
    return any(os.path.exists(os.path.join(folder, path)) for path in (*programs, *modules, *files))
