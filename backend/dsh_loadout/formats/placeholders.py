"""Fills in a skill's or a command's text, in one pass: nothing that is filled in is read again."""

import re
from collections.abc import Mapping, Sequence

# Each `$` in a command is compared with every name.
MOST_NAMED_ARGUMENTS = 100

_CLIENTS = ("", "CLAUDE_", "CODEX_", "CURSOR_", "ZCODE_", "QODER_")
_VARIABLE = r"\$\{(?P<variable>[A-Z_]+)(?::-[^}\n]{0,200})?\}|(?P<base>\{baseDir\})"
# `$150` and `$1.50` are prices.
_POSITION = r"\$(?P<position>\d)(?!\w|[.,]\d)"
_ARGUMENT = rf"\$ARGUMENTS\[(?P<index>\d{{1,4}})\]|(?P<all>\$ARGUMENTS\b)|{_POSITION}"
_INLINE_COMMAND = re.compile(r"(?<!\S)!`([^`\n]+)`|^```![ \t]*\r?\n((?:(?!```).*+\n)++)```", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})(.*)", re.MULTILINE)
# A quote groups words only where it opens one, so the apostrophe in "don't" is just an apostrophe.
_WORD = re.compile(r""""([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")


def variables(root: str | None, data: str | None, project: str | None, skill: str | None) -> dict[str, str]:
    """Maps every client's variable names to these folders. A folder that is None leaves its placeholders as text."""
    folders = {"PLUGIN_ROOT": root, "PLUGIN_DATA": data, "PROJECT_DIR": project, "SKILL_DIR": skill}
    names = {client + name: folder for name, folder in folders.items() if folder for client in _CLIENTS}
    # Without a client's prefix, these two are more likely a script's own variables.
    return {name: folder for name, folder in names.items() if name not in ("PROJECT_DIR", "SKILL_DIR")}


def split_words(typed: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _WORD.finditer(typed)]


def expand_skill(body: str, values: Mapping[str, str]) -> str:
    return re.sub(_VARIABLE, lambda match: _variable(match, values), body)


def expand_command(body: str, values: Mapping[str, str], declared: Sequence[str], typed: str) -> str:
    """Fills in a command's variables and arguments.

    `declared` names the positional arguments. Input that no placeholder takes is appended, so it is never lost.
    """
    typed, declared = typed.strip(), declared[:MOST_NAMED_ARGUMENTS]
    words = split_words(typed)
    fences = _fenced(body)
    in_prose = {int(match["position"]) for match in re.finditer(_POSITION, body) if not fences[match.start()]}
    # Claude Code now counts from $0; most published commands count from $1.
    first = 0 if 0 in in_prose else 1
    # In a command that takes its input whole, the `$1` of a code sample belongs to the sample.
    skips_code_samples = "$ARGUMENTS" in body and not in_prose
    used = False

    def word(index: int) -> str:
        return words[index] if index < len(words) else ""

    def fill(match: re.Match[str]) -> str:
        nonlocal used
        if match["variable"] or match["base"]:
            return _variable(match, values)
        if match["position"]:
            index = int(match["position"]) - first
            if index < 0 or (fences[match.start()] and (skips_code_samples or index >= len(words))):
                return match[0]
        elif match["index"]:
            index = int(match["index"])
        elif match["name"]:
            index = declared.index(match["name"])
        used = True
        return typed if match["all"] else word(index)

    names = "|".join(re.escape(name) for name in sorted(declared, key=len, reverse=True)) or "(?!)"
    text = re.sub(rf"{_VARIABLE}|{_ARGUMENT}|\$(?P<name>{names})\b", fill, body)
    return text if used or not typed else f"{text}\n\nARGUMENTS: {typed}"


def _variable(match: re.Match[str], values: Mapping[str, str]) -> str:
    return values.get(match["variable"] or "CLAUDE_SKILL_DIR", match[0])


def _fenced(body: str) -> bytearray:
    """Returns a flag for each character, set if it is in a fenced code block."""
    marks = bytearray(len(body))
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer(body):
        if opening is None:
            opening = fence if "`" not in fence[2] else None
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            marks[opening.start() : fence.end()] = b"\1" * (fence.end() - opening.start())
            opening = None
    return marks


def inline_commands(body: str) -> list[str]:
    """Returns what each !`command` outside a code block, and each block opened with ```!, would run."""
    return [_command(match) for match in _inline(body)]


def with_marks(body: str, stem: str) -> tuple[str, dict[str, str]]:
    """Returns the body with a mark in place of each inline command, and the commands by their marks."""
    marks, pieces, end = {}, [], 0
    for index, match in enumerate(_inline(body)):
        mark = f"<{stem}-{index}>"
        marks[mark] = _command(match)
        pieces += [body[end : match.start()], mark]
        end = match.end()
    return "".join(pieces) + body[end:], marks


def _command(match: re.Match[str]) -> str:
    """Returns an inline command with Unix line ends. A shell would take a carriage return for part of a word."""
    return (match[1] or match[2]).replace("\r\n", "\n")


def _inline(body: str) -> list[re.Match[str]]:
    if "!`" not in body and "```!" not in body:
        return []
    fences = _fenced(body)

    def is_in_a_sample(match: re.Match[str]) -> bool:
        # A block that runs is fenced itself, so what counts is the character before it.
        place = match.start() - 1 if match[2] else match.start()
        return place >= 0 and bool(fences[place])

    return [match for match in _INLINE_COMMAND.finditer(body) if not is_in_a_sample(match)]
