"""Fills in a skill's or a command's text, in one pass: nothing that is filled in is read again."""

import re
from collections.abc import Mapping, Sequence

# Each `$` in a command is compared with every name.
MOST_NAMED_ARGUMENTS = 100

_CLIENTS = ("", "CLAUDE_", "CODEX_", "CURSOR_", "ZCODE_", "QODER_")
_VARIABLE = r"\$\{(?P<variable>[A-Z_]+)(?::-[^}\n]{0,200})?\}|(?P<base>\{baseDir\})"
# `$150`, `$1.50`, `$5 per run` and `$2/month` are prices. In "check $1 per the guide" it is a word.
_RATE = (
    r" (?:per (?!(?:the|this|these|our|your|its)\b)|(?:an?|each) (?:hour|day|week|month|year)\b|USD\b|[mb]illion\b)"
    r"|/(?:mo|month|yr|year|hr|hour|day|seat)\b(?![/.]\w)"
)
_POSITION = rf"\$(?P<position>\d)(?!\w|[.,]\d|{_RATE})"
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


def expand_variables(body: str, values: Mapping[str, str]) -> str:
    return re.sub(_VARIABLE, lambda match: _variable(match, values), body)


def first_position(body: str) -> int:
    """Returns the number of the first word. Claude Code now counts from $0; most published commands count from $1."""
    return 0 if 0 in _positions_in_prose(body, _fenced(body)) else 1


def expand_skill(body: str, values: Mapping[str, str], declared: Sequence[str] = (), typed: str = "") -> str:
    """Fills in a skill's variables and arguments. Nothing is appended, since the model still sees the call itself."""
    return _expand(body, values, declared, typed.strip(), "", is_skill=True)[0]


def expand_command(body: str, values: Mapping[str, str], declared: Sequence[str], typed: str, scripts: str = "") -> str:
    """Fills in a command's variables and arguments.

    `declared` names the positional arguments, and `scripts` has its inline commands. If any word is left that no
    placeholder takes, the input is appended, so it is never lost.
    """
    typed = typed.strip()
    text, has_words_left = _expand(body, values, declared, typed, scripts, is_skill=False)
    return f"{text}\n\nARGUMENTS: {typed}" if has_words_left else text


def _expand(
    body: str, values: Mapping[str, str], declared: Sequence[str], typed: str, scripts: str, *, is_skill: bool
) -> tuple[str, bool]:
    """Returns the text, and whether it lacks any typed word."""
    declared, words, fences = declared[:MOST_NAMED_ARGUMENTS], split_words(typed), _fenced(body)
    in_prose = _positions_in_prose(body, fences)
    first = 0 if 0 in in_prose else 1
    used = {int(match["position"]) for match in re.finditer(_POSITION, f"{body}\n{scripts}")}
    # A `$5` with no `$4` anywhere is a price.
    last = first + max(len(declared), 1)
    while last in used and last + 1 in used:
        last += 1
    # In a skill, or a command that takes its input whole, the `$1` of a code sample belongs to the sample.
    skips_code_samples = (is_skill or "$ARGUMENTS" in body) and all(number > last for number in in_prose)
    left = set(range(len(words)))

    def fill(match: re.Match[str]) -> str:
        if match["variable"] or match["base"]:
            return _variable(match, values)
        slashes, is_code = match["slashes"], fences[match.start()]
        if len(slashes) == 1:
            # In a code sample the backslash is the sample's own.
            return match[0] if is_code else match[0][1:]
        if match["all"]:
            left.clear()
            return match[0] if is_skill and is_code and not typed else slashes + typed
        if match["name"]:
            index = declared.index(match["name"])
        else:
            index = int(match["index"]) if match["index"] else int(match["position"]) - first
            is_missing = index >= len(words)
            is_text = index < 0 or index + first > last or (is_code and (skips_code_samples or is_missing))
            if (is_skill and is_missing) or (match["position"] and is_text):
                return match[0]
        left.discard(index)
        return slashes + (words[index] if index < len(words) else "")

    names = "|".join(re.escape(name) for name in sorted(declared, key=len, reverse=True)) or "(?!)"
    text = re.sub(rf"{_VARIABLE}|(?P<slashes>\\{{0,2}})(?:{_ARGUMENT}|\$(?P<name>{names})\b)", fill, body)
    return text, bool(left)


def _positions_in_prose(body: str, fences: bytearray) -> set[int]:
    return {int(match["position"]) for match in re.finditer(rf"(?<!\\){_POSITION}", body) if not fences[match.start()]}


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


def without_code_blocks(body: str) -> str:
    return "\n".join(body[slice(*run.span())] for run in re.finditer(b"\0+", _fenced(body)))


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
