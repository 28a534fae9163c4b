"""Decides whether a command line fits the pattern of a rule such as `Bash(git push *)`.

What cannot be told counts as a match.
"""

import itertools
import re
from collections.abc import Iterator

from dsh_loadout.formats.patterns import is_found, wildcard_pattern
from dsh_loadout.formats.shell_commands import Command, read_line

# This many levels of `bash -c` and `eval` are read.
SHELL_DEPTH = 3

_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "while", "until", "do"}
# Each of these runs one of its arguments. Which one depends on its options, so all are tried.
_WRAPPERS = {
    *("timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "noglob", "xargs"),
    *("env", "exec", "sudo", "doas", "setsid", "ionice", "function", "coproc"),
}
_SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
_INLINE_SCRIPT = re.compile(r"-[a-zA-Z]*c[a-zA-Z]*")
_ASSIGNMENT = re.compile(r"\w+\+?=")
_WILDCARD = re.compile(r"[*?]|\{[^{,]*,")
_NAME_ALONE = re.compile(r"[^\s*]+ ?\*")
_POWERSHELL_COMMAND = re.compile(r"[^;|&\r\n(){}]+")
_CMDLETS = {
    "remove-item": ("rm", "del", "erase", "rd", "ri", "rmdir"),
    "copy-item": ("cp", "copy", "cpi"),
    "move-item": ("mv", "move", "mi"),
    "rename-item": ("ren", "rni"),
    "new-item": ("ni", "mkdir", "md"),
    "get-childitem": ("ls", "dir", "gci"),
    "get-content": ("cat", "type", "gc"),
    "set-location": ("cd", "chdir", "sl"),
    "start-process": ("start", "saps"),
    "stop-process": ("kill", "spps"),
    "invoke-expression": ("iex",),
    "invoke-restmethod": ("irm",),
    "invoke-webrequest": ("iwr", "curl", "wget"),
}
_CMDLET_OF = {alias: cmdlet for cmdlet, aliases in _CMDLETS.items() for alias in aliases}


class _UnknownCommandError(Exception):
    pass


def fits_bash(specifier: str, line: str) -> bool:
    glob = with_plain_ending(specifier)
    texts = itertools.chain([line.strip()], _spellings(line, bool(_NAME_ALONE.fullmatch(glob)), SHELL_DEPTH))
    try:
        return is_found(words_pattern(glob), texts) is not False
    except _UnknownCommandError:
        return True


def fits_powershell(specifier: str, line: str) -> bool:
    if "$" in line or "`" in line:
        return True
    commands = (_with_cmdlet(command[0]) for command in _POWERSHELL_COMMAND.finditer(line))
    pattern = words_pattern(_with_cmdlet(with_plain_ending(specifier)))
    return is_found(pattern, itertools.chain([_with_cmdlet(line)], commands)) is not False


def with_plain_ending(specifier: str) -> str:
    """Spells `ls:*` as `ls *`, which means the same."""
    return f"{specifier[:-2].rstrip()} *" if specifier.endswith(":*") else specifier


def words_pattern(glob: str) -> str:
    """Translates a rule's pattern. One that ends in a space and its only `*` also fits the bare command."""
    if glob.endswith(" *") and glob.count("*") == 1:
        return f"{wildcard_pattern(glob)}|{wildcard_pattern(glob[:-2])}"
    return wildcard_pattern(glob)


def _spellings(text: str, needs_name_alone: bool, depth: int) -> Iterator[str]:
    """Yields each command that a line may run: as written, without its quotes, and without its program's folder."""
    line = read_line(text) if depth else None
    if line is None or (line.has_expansion and not needs_name_alone):
        raise _UnknownCommandError
    for command in line.commands:
        yield command.written
        for start in _starts(command):
            first, *arguments = (word.text for word in command.words[start:])
            program = first.rpartition("/")[2]
            yield command.written[command.words[start].start :]
            yield from (" ".join([name, *arguments]) for name in {first, program})
            for script in _scripts(program, arguments):
                yield from _spellings(script, needs_name_alone, depth - 1)


def _starts(command: Command) -> Iterator[int]:
    """Yields the position of each word that may be the program."""
    is_wrapped = False
    for position, word in enumerate(command.words):
        if word.text in _KEYWORDS or _ASSIGNMENT.match(word.text):
            continue
        if word.is_expanded or (not is_wrapped and _WILDCARD.search(word.text)):
            raise _UnknownCommandError
        yield position
        is_lookup = [each.text.lower() for each in command.words[position : position + 2]] == ["command", "-v"]
        is_wrapped = is_wrapped or word.text.rpartition("/")[2] in _WRAPPERS
        if is_lookup or not is_wrapped:
            return


def _scripts(program: str, arguments: list[str]) -> list[str]:
    """Returns the texts that a command hands to a shell."""
    if program == "eval":
        return [" ".join(arguments)]
    if program not in _SHELLS:
        return []
    operands = [argument for argument in arguments if not argument.startswith("-")]
    if not operands or "-s" in arguments:
        # The script comes on its standard input.
        raise _UnknownCommandError
    return operands if any(map(_INLINE_SCRIPT.fullmatch, arguments)) else []


def _with_cmdlet(command: str) -> str:
    program, *arguments = command.lower().split() or [""]
    program = program.strip("'\"").removesuffix(".exe")
    return " ".join([_CMDLET_OF.get(program, program), *arguments])
