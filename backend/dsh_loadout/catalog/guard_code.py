"""Finds the code that decides for a guard, beyond the files that its command names outright.

The sandbox keeps rewritten code from doing harm, but not from passing every call. So a guard's approval covers more
than another hook's.
"""

import contextlib
import functools
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dsh_loadout.formats.command_lines import CommandLine
from dsh_loadout.formats.hooks import Hook
from dsh_loadout.formats.jsonc import load_object
from dsh_loadout.formats.launchers import RUNNERS
from dsh_loadout.formats.placeholders import variables
from dsh_loadout.formats.values import texts_in
from dsh_loadout.formats.variables import PROJECT_NAMES
from dsh_loadout.system.reading import is_inside
from dsh_loadout.system.remembered_reads import remembering
from dsh_loadout.system.stamps import paths_read
from dsh_loadout.wire.problems import Refusal

# Each of these costs a `stat` before every call that the guard checks. Past a limit, the deepest are left out.
MOST_FOLDERS = 50
MOST_FILES = 500
MOST_TASKS = 50
REMEMBERED_COMMANDS = 1024

CODE_NAME = re.compile(
    r"\.(?:(?:ba|z|fi)?sh|py[cwz]?|[cm]?[jt]sx?|rb|pl|php|phar|lua|ps1|bat|cmd|exe|dll|so|dylib|jar|java|kts|go|r|jl|exs"
    r"|swift|dart|wasm|awk|jq|sed)$",
    re.IGNORECASE,
)
_ROOT_NAMES = sorted(PROJECT_NAMES | variables("root", None, None, None).keys(), key=len, reverse=True)
ROOT_VARIABLE = re.compile(r"\$\{{?(?:{})(?::-[^}}]*)?\}}?".format("|".join(_ROOT_NAMES)))
_WORD = re.compile(r"""[^\s'";&|()]+""")
# A `hooks` further down, such as `src/hooks`, is a part of the project's own source.
_HOOKS_FOLDER = re.compile(r"(?:(?:\.[\w-]+|scripts|tools)/)*(?:\.?(?:[\w-]+[-_]|git)?hooks|\.?guards)(?=/|$)")
_CLIENT_FOLDER = re.compile(r"\.(?:claude|agents|cursor|zcode|qoder|codex|dsh)(?:/(?:scripts|bin))?")
_NOT_CODE_FOLDER = re.compile(r"\..*|__pycache__|node_modules|venv|logs?|data|cache|state|te?mp")
_MODULE_ENDINGS = (".py", ".pyc", ".so", ".pyd")
# These manifests are code throughout. Any other changes daily, for reasons that are not the guard's.
_CODE_MANIFESTS = ("Makefile", "justfile", "Rakefile")
_OTHER_MANIFESTS = {runner.manifest for runner in RUNNERS.values()}.difference(_CODE_MANIFESTS)
_TASK_KEYS = {"package.json": "scripts", "deno.json": "tasks", "composer.json": "scripts"}
# Its `script-shell` says what runs a package's scripts.
_NPM_SETTINGS = ".npmrc"


class _Listing(NamedTuple):
    """Holds a folder's files of code, the folders that may have more, and what is named after a standard module."""

    code: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    standard: tuple[str, ...] = ()


class GuardCode:
    """Holds the `files` of a guard's code under `root`, and the text of the `tasks` that it runs from a manifest.

    A task's key is its manifest's path and then its name in brackets.
    """

    def __init__(self, root: str, hook: Hook, named: list[str], named_by: Callable[[str, str], list[str]]) -> None:
        """`named` are the scripts that the hook names outright, and `named_by` finds those of a line in a folder."""
        self.files = set(named)
        self.tasks: dict[str, str] = {}
        self._root, self._named_by = root, named_by
        self._import_folders: set[str] = set()
        if hook.args is None:
            self._read(("sh", "-c", hook.command), root)
        else:
            self._read(tuple(ROOT_VARIABLE.sub(lambda _: root, word) for word in (hook.command, *hook.args)), root)
        self._add_neighbours()

    def _read(self, words: tuple[str, ...], folder: str) -> None:
        line, mentioned = _command_line(words, self._root)
        paths = [os.path.normpath(os.path.join(folder, program)) for program in line.programs]
        paths = [path for path in paths if is_inside(path, self._root)]
        paths += [
            os.path.normpath(os.path.join(folder, RUNNERS[name].manifest)) for name in line.searchers & RUNNERS.keys()
        ]
        manifests = {path for path in paths if os.path.basename(path) in _OTHER_MANIFESTS}
        self.files.update(path for path in paths if path not in manifests and os.path.isfile(path))
        folders = {path for path in paths if os.path.isdir(path)}
        self._import_folders |= folders | ({folder} if "python" in line.searchers else set())
        for start in {folder, *folders}:
            for module in (word for word in mentioned if word.partition(".")[0] in line.modules):
                self._add(_module_files(start, module))
        # An interpreter that is given a folder starts one of these.
        self._add(os.path.join(each, name) for each in folders - {folder} for name in ("__main__.py", "index.js"))
        for manifest in sorted(manifests):
            self._read_tasks(manifest, mentioned)

    def _read_tasks(self, manifest: str, mentioned: frozenset[str]) -> None:
        folder, name = os.path.split(manifest)
        if name not in _TASK_KEYS:
            return
        # A runner takes the nearest manifest from its folder upwards.
        paths_read().add(manifest)
        if not os.path.isfile(manifest):
            if folder != self._root:
                self._read_tasks(os.path.join(os.path.dirname(folder), name), mentioned)
            return
        tasks: dict[str, str] = {}
        with contextlib.suppress(OSError):
            tasks = _tasks_in(manifest)
        for task in sorted(tasks.keys() & {prefix + word for word in mentioned for prefix in ("", "pre", "post")}):
            if (key := f"{manifest} ({task})") not in self.tasks and len(self.tasks) < MOST_TASKS:
                self.tasks[key] = tasks[task]
                self.files.update(self._named_by(folder, tasks[task]))
                self._add([os.path.join(folder, _NPM_SETTINGS)] if name == "package.json" else [])
                self._read(("sh", "-c", tasks[task]), folder)

    def _add_neighbours(self) -> None:
        """Adds all the code in a folder of hooks. Elsewhere, it adds what Python would take for a standard module."""
        self._import_folders.update(os.path.dirname(path) for path in self.files if _may_be_python(path))
        for folder in sorted({os.path.dirname(path) for path in self.files}):
            relative = folder[len(self._root) :].replace(os.sep, "/").lstrip("/")
            if hooks := _HOOKS_FOLDER.match(relative):
                self.files.update(_code_under(os.path.normpath(os.path.join(self._root, hooks[0]))))
            elif _CLIENT_FOLDER.fullmatch(relative):
                self.files.update(_listing(folder).code[:MOST_FILES])
        for folder in self._import_folders:
            for path in _listing(folder).standard:
                is_file = path.endswith(_MODULE_ENDINGS)
                self._add([path] if is_file else [os.path.join(path, f"__init__{end}") for end in _MODULE_ENDINGS])

    def _add(self, candidates: Iterable[str]) -> None:
        for path in candidates:
            paths_read().add(path)
            if os.path.isfile(path):
                self.files.add(path)


@functools.lru_cache(REMEMBERED_COMMANDS)
def _command_line(words: tuple[str, ...], root: str) -> tuple[CommandLine, frozenset[str]]:
    """Returns what a command line runs, and every word in it, any of which may name a module or a task."""
    mentioned = frozenset(word.removeprefix("-m") for word in _WORD.findall(" ".join(words)))
    return CommandLine(words, {}, dict.fromkeys(_ROOT_NAMES, root), is_server=False), mentioned


def _module_files(folder: str, module: str) -> Iterator[str]:
    """Yields each file that `python -m` would run for a module, if it were there."""
    if not all(part.isidentifier() for part in module.split(".")):
        return
    for part in module.split("."):
        folder = os.path.join(folder, part)
        yield from (f"{folder}.py", os.path.join(folder, "__init__.py"))
    yield os.path.join(folder, "__main__.py")


def _may_be_python(path: str) -> bool:
    return os.path.splitext(path)[1] in ("", ".py") and os.path.basename(path) not in (_NPM_SETTINGS, *_CODE_MANIFESTS)


def _code_under(top: str) -> list[str]:
    folders, files = [top], list[str]()
    for folder in folders:
        listing = _listing(folder)
        files += listing.code
        folders += listing.folders[: MOST_FOLDERS - len(folders)]
    return files[:MOST_FILES]


def _listing(folder: str) -> _Listing:
    paths_read().add(folder)
    try:
        return _listed(folder)
    except OSError:
        return _Listing()


@remembering
def _listed(folder: str) -> _Listing:
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    return _Listing(
        tuple(each.path for each in entries if CODE_NAME.search(each.name) and each.is_file()),
        tuple(
            each.path
            for each in entries
            if each.is_dir(follow_symlinks=False) and not _NOT_CODE_FOLDER.fullmatch(each.name)
        ),
        tuple(
            each.path
            for each in entries
            if each.name.partition(".")[0] in sys.stdlib_module_names
            and (each.name.endswith(_MODULE_ENDINGS) or each.is_dir())
        ),
    )


@remembering
def _tasks_in(manifest: str) -> dict[str, str]:
    try:
        tasks = load_object(manifest, []).get(_TASK_KEYS[os.path.basename(manifest)])
    except Refusal:
        return {}
    return {name: _task_text(task) for name, task in tasks.items()} if isinstance(tasks, dict) else {}


def _task_text(task: object) -> str:
    """Returns a task's commands. Composer's may be a list of them, and Deno's an object."""
    return "\n".join(texts_in(task))
