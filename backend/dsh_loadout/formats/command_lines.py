"""Reads a command line to learn which files it runs, and whether its working folder has a say in that."""

import itertools
import os
import re
from collections.abc import Mapping, Sequence

from dsh_loadout.formats import launchers
from dsh_loadout.formats.launchers import Interpreter, Runner, program_name
from dsh_loadout.formats.shell_commands import read_line

DEEPEST_NESTING = 8
# Variables that are set from each other could otherwise double in length with each one.
LONGEST_VALUE = 4096

_SCRIPT = re.compile(r"[^\s:]*(?::[/\\][^/\\]\S*)?\.(?:[cm]?[jt]s|py|rb|php|pl|sh|ps1|jar|dll|exs|go|lua)", re.I)
_PATH_START = re.compile(r"\.\.?(?:[/\\]|$)|[/\\~]|[A-Za-z]:[/\\]")
_PUBLISHED = re.compile(r"(?:npm|jsr|https?):.*|[\w.-]+\.\w+/\S+@\S+")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_SHELL_OPTION = re.compile(r"-[a-z]*c|/[ck]|-command", re.IGNORECASE)
_SHELL_VARIABLE = re.compile(r"\$(?:\{(\w+)(?::?-[^{}]*)?\}|(\w+))|\$\(pwd\)|`pwd`")
_SHELL_ASSIGNMENT = re.compile(r"""(?<![^\s;&|(])([A-Za-z_]\w*)=((?:"[^"]*"|'[^']*'|\$\([^()]*\)|[^\s;&|()"'])+)""")
_REPOSITORY_ROOT = re.compile(r"(?:\$\(|`)\s*git rev-parse --show-toplevel[^)`]*[)`]")
_INPUT_FILE = re.compile(r"""(?<!<)<\s*["']?([^\s<("']+)""")
_SHELL_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "while", "!", "{", "export"})
_JOINED_PYTHON_OPTION = re.compile(r"-([bBdEiIOPqsSuvx]*)([mc])(.*)", re.DOTALL)
_WRAPPER_OPERAND = re.compile(r"-.*|[\d.]+[smhd]?")


class CommandLine:
    """Holds what a command line runs.

    `programs` are files and folders of code, each absolute or relative to the working folder. `searchers` are the
    launchers that would take a program from the working folder if they found one there. `modules` and `packages` are
    the names that they would look for. `commands` are the programs that are to be found on the PATH. With
    `is_opaque`, a shell or an unknown program may run anything else.
    """

    def __init__(
        self,
        words: Sequence[str],
        environment: Mapping[str, str],
        folders: Mapping[str, str],
        *,
        is_server: bool = True,
    ) -> None:
        """`folders` has the variables that a shell on the command line would expand to a known folder.

        A server that is given a script is taken to run it. Any other program may only be checking that script.
        """
        self.programs: list[str] = []
        self.searchers: set[str] = set()
        self.modules: list[str] = []
        self.packages: list[str] = []
        self.commands: list[str] = []
        self.is_opaque = False
        self._folders, self._depth, self._is_server = folders, 0, is_server
        for name, value in environment.items():
            self._read_variable(name, value, ".")
        self._read(list(words), ".")

    def _read(self, words: list[str], folder: str) -> None:
        while words and (assigned := _ASSIGNMENT.fullmatch(words[0])):
            self._read_variable(assigned[1], assigned[2], folder)
            words = words[1:]
        if not words:
            return
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            self._runs(folder, ".")
        else:
            self._read_program(words[0], words[1:], folder)
        self._depth -= 1

    def _read_program(self, program: str, arguments: list[str], folder: str) -> None:
        name = program_name(program)
        if has_folder := bool(re.search(r"[/\\]", program)):
            self._runs(folder, program)
        else:
            self.commands.append(program)
        if name in launchers.LOADERS:
            self._runs(folder, ".")
        elif name in launchers.WRAPPERS:
            self._read(list(itertools.dropwhile(_WRAPPER_OPERAND.fullmatch, arguments)), folder)
        elif name in launchers.SHELLS:
            self._read_shell(arguments, folder)
        elif name in launchers.ELSEWHERE:
            if arguments[:1] == ["compose"]:
                self._read(["docker-compose", *arguments[1:]], folder)
        elif name in launchers.FETCHERS:
            self._read_fetcher(name, arguments, folder)
        elif name in launchers.INTERPRETERS:
            self._read_interpreter(name, launchers.INTERPRETERS[name], arguments, folder)
        elif name in launchers.RUNNERS:
            self._read_runner(name, launchers.RUNNERS[name], arguments, folder)
        else:
            self.is_opaque |= not has_folder
            self._read_scripts(arguments if self._is_server else [], folder)

    def _read_shell(self, arguments: list[str], folder: str) -> None:
        self.is_opaque = True
        start = next((index for index, word in enumerate(arguments) if _SHELL_OPTION.fullmatch(word)), None)
        script = next((index for index, word in enumerate(arguments) if not word.startswith("-")), None)
        if start is None or (script is not None and script < start and _SCRIPT.fullmatch(arguments[script])):
            if script is not None:
                self._runs(folder, arguments[script])
            return
        line = read_line(self._expanded(" ".join(arguments[start + 1 :])))
        if line is None:
            # A script that cannot be read may run anything in the working folder.
            self._runs(folder, ".")
            return
        for command in line.commands:
            words = list(itertools.dropwhile(_SHELL_KEYWORDS.__contains__, (word.text for word in command.words)))
            if words[:1] in (["cd"], ["pushd"]):
                folder = _joined(folder, words[-1] if words[1:] else "~")
            elif len(words) == 1 and _is_interpreter(words[0]) and (script_file := _INPUT_FILE.search(command.written)):
                self._read([*words, script_file[1]], folder)
            else:
                self._read(words, folder)

    def _expanded(self, script: str) -> str:
        """Fills in the folders, and the variables that the script sets. Any other stands for a path outside."""
        # The space in a folder's name must not split it, whatever quotes are around it.
        values = {name: folder.replace(" ", "\0") for name, folder in self._folders.items()} | {"PWD": "."}

        def fill(text: str) -> str:
            return _SHELL_VARIABLE.sub(
                lambda match: values.get(name := match[1] or match[2] or "PWD", os.sep + name), text
            )

        script = _REPOSITORY_ROOT.sub("${CLAUDE_PROJECT_DIR}", script)
        for name, written in _SHELL_ASSIGNMENT.findall(script):
            if (
                not re.search(r"[$`;&|()<>\\]", value := re.sub("[\"']", "", fill(written)))
                and len(value) < LONGEST_VALUE
            ):
                values.setdefault(name, value)
        return fill(script)

    def _read_fetcher(self, name: str, arguments: list[str], folder: str) -> None:
        if name in launchers.SEARCHING_FETCHERS:
            self._searches(folder, name)
        words = iter(arguments[1:] if name == "pipx" else arguments)
        for word in words:
            option, _, value = word.partition("=")
            if option in launchers.PACKAGE_OPTIONS:
                self._read_package(value or next(words, ""), folder)
            elif word in launchers.FETCHER_OPTIONS:
                next(words, None)
            elif option in ("-c", "--call"):
                self._read(["sh", "-c", value or next(words, "")], folder)
            elif not word.startswith("-"):
                self._read_package(word, folder)
                self._read_operands([word.rpartition("@")[0] or word, *words], folder)

    def _read_package(self, package: str, folder: str) -> None:
        if _PATH_START.match(path := package.removeprefix("file:")):
            self._runs(folder, path)
        else:
            self.packages.append(package[:1] + package[1:].partition("@")[0])

    def _read_operands(self, words: list[str], folder: str) -> None:
        """Reads what a fetcher or a runner is to run: an interpreter, or a program that may be given scripts."""
        if words and program_name(words[0]) in launchers.INTERPRETERS.keys() | launchers.RUNNERS.keys():
            self._read(words, folder)
        else:
            self._read_scripts(words[1:], folder)

    def _read_interpreter(self, name: str, interpreter: Interpreter, arguments: list[str], folder: str) -> None:
        if interpreter.searches:
            self._searches(folder, name)
        words, has_class_path = iter(python_options_split(arguments) if name == "python" else arguments), False
        for word in words:
            option, _, value = word.partition("=")
            if option in interpreter.inline:
                self._searches(folder, name)
                if option == "-m":
                    self.modules.append(next(words, "").partition(".")[0])
                    self._read_scripts(list(words), folder)
                return
            if option in interpreter.loads:
                has_class_path = name == "java"
                self._read_loaded(name, value or next(words, ""), folder)
            elif word in interpreter.takes:
                next(words, None)
            elif not word.startswith("-"):
                if not has_class_path:
                    self._runs(folder, word)
                return

    def _read_loaded(self, name: str, loaded: str, folder: str) -> None:
        for path in [loaded] if loaded.startswith("file:") else loaded.split(os.pathsep):
            if name == "java" or _PATH_START.match(path) or _SCRIPT.fullmatch(path):
                self._runs(folder, path)
            elif not path.startswith("file:"):
                self._searches(folder, name)

    def _read_runner(self, name: str, runner: Runner, arguments: list[str], folder: str) -> None:
        operands, manifest, words = [], None, iter(arguments)
        for word in words:
            option, _, value = word.partition("=")
            if option in runner.moves:
                folder = _joined(folder, value or next(words, ""))
            elif option in runner.points:
                manifest = value or next(words, "")
            else:
                operands.append(word)
        verb = next((word for word in operands if not word.startswith("-")), "")
        if verb in runner.fetches:
            rest = operands[operands.index(verb) + 1 :]
            self._read_fetcher(
                *(("uvx", rest[1:]) if name == "uv" else ("npx" if name == "npm" else "pnpx", rest)), folder
            )
            return
        if manifest is None or name in launchers.ALWAYS_SEARCHING:
            self._searches(folder, name)
        before = len(self.programs)
        inner = next((at for at, word in enumerate(operands) if program_name(word) in ("python", "node")), None)
        if inner is None:
            self._read_scripts(operands, folder)
        else:
            self._read(operands[inner:], folder)
        is_fetched = any(word.partition("=")[0] in runner.fetches or _PUBLISHED.fullmatch(word) for word in operands)
        if manifest or not (is_fetched or len(self.programs) > before):
            self._runs(folder, manifest or runner.manifest)

    def _read_scripts(self, arguments: list[str], folder: str) -> None:
        for word in arguments:
            path = word.partition("=")[2] if word.startswith("-") else word
            if _SCRIPT.fullmatch(path.replace(" ", "\0") if _PATH_START.match(path) else path):
                self._runs(folder, path)

    def _read_variable(self, name: str, value: str, folder: str) -> None:
        if name == "NODE_OPTIONS":
            self._read(["node", *value.split()], folder)
        elif name in launchers.CODE_VARIABLES:
            for path in filter(None, value.split(os.pathsep)):
                self._runs(folder, path)

    def _runs(self, folder: str, path: str) -> None:
        self.programs.append(_joined(folder, path))

    def _searches(self, folder: str, name: str) -> None:
        """Notes a launcher. One that is sent to a folder of its own is meant to run what it finds there."""
        if folder == ".":
            self.searchers.add(name)
        else:
            self._runs(folder, ".")


def python_options_split(arguments: Sequence[str]) -> list[str]:
    """Returns Python's arguments with a joined option such as `-umname` written as `-u`, `-m` and `name`."""
    for index, word in enumerate(arguments):
        if joined := _JOINED_PYTHON_OPTION.fullmatch(word):
            flags, option, value = joined.groups()
            parts = [f"-{flags}" if flags else "", f"-{option}", value]
            return [*arguments[:index], *filter(None, parts), *arguments[index + 1 :]]
        if not word.startswith("-") and not (index and arguments[index - 1] in launchers.INTERPRETERS["python"].takes):
            break
    return list(arguments)


def _is_interpreter(word: str) -> bool:
    return program_name(word) in launchers.SHELLS or program_name(word) in launchers.INTERPRETERS


def _joined(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path.replace("\0", " "))))
