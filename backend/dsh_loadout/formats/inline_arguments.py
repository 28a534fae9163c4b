"""Gives an inline command the words that were typed, as variables, so that the shell never reads them as syntax."""

import re
import shlex
from collections.abc import Mapping, Sequence

from dsh_loadout.formats.shell_quoting import with_quoted_folders

_REFERENCE = r"\$ARGUMENTS\[(?P<index>\d{1,4})\]|\$(?P<brace>\{)?(?P<name>\d|[A-Za-z_]\w*)(?(brace)\})"
_HERE_DOCUMENT = r"""(?<!<)<<-?[ \t]*['"\\]?(?P<end>\w+).*?^\t*(?P=end)$"""
_IN_CODE = re.compile(
    rf"""\\.|\$'(?:[^'\\]|\\.)*+'|'[^']*+'|(?<![^\s;&|])#[^\n]*|{_HERE_DOCUMENT}|{_REFERENCE}|["`()]""", re.S | re.M
)
_IN_DOUBLE_QUOTES = re.compile(rf"""\\.|\$\(|{_REFERENCE}|["`]""", re.S)
_QUOTED_ALONE = re.compile(r"'(\$ARGUMENTS(?:\[\d{1,4}\])?)'")
# In a script with any of these, `$1` is not always the first word that was typed.
_OWN_POSITIONS = re.compile(r"\(\)\s*\{|\bfunction\s+\w+\s*\{|\bshift\b|\bset\s+--")
_AFTER_EVAL = re.compile(r"(?:^|[;&|(])\s*eval\s[^;&|()`]*$")
_CLOSERS = {"(": ")", "$(": ")", '"': '"', "`": "`"}


def with_arguments(
    script: str, words: Sequence[str], named: Mapping[str, str], first: int
) -> tuple[str, dict[str, str]]:
    """Returns a script in which each typed word stays one word, and the variables that it needs besides `ARGUMENTS`.

    `first` is the number of the first word's placeholder.
    """
    variables, has_own_positions = dict(named), bool(_OWN_POSITIONS.search(script))

    def rewritten(match: re.Match[str], is_quoted: bool) -> str:
        name = match["name"] or ""
        # `eval` reads its words a second time, so it is given the reference and not the value.
        guard = "'" * (not is_quoted and bool(_AFTER_EVAL.search(script[: match.start()].rpartition("\n")[2])))
        if name == "ARGUMENTS":
            return match[0] if is_quoted else f'{guard}"${{ARGUMENT_WORDS[@]}}"{guard}'
        if match["index"] or (name.isdigit() and int(name) >= first and not has_own_positions):
            index = int(match["index"]) if match["index"] else int(name) - first
            name = f"ARGUMENT_{index}"
            variables[name] = words[index] if index < len(words) else ""
        elif name not in named:
            return match[0]
        if guard and variables[name]:
            return f"""'"${name}"'"""
        # Outside quotes, a word that was not typed is no argument at all.
        return f"${{{name}}}" if is_quoted or variables[name] else "${ARGUMENT_NONE-}"

    pieces, at = [], 0
    closers: list[str] = []
    while match := (_IN_DOUBLE_QUOTES if closers[-1:] == ['"'] else _IN_CODE).search(script, at):
        token = match[0]
        if closers[-1:] == [token]:
            closers.pop()
        elif token in _CLOSERS:
            closers.append(_CLOSERS[token])
        elif match["index"] or match["name"]:
            token = rewritten(match, closers[-1:] == ['"'])
        elif (alone := _QUOTED_ALONE.fullmatch(token)) and (inner := _IN_DOUBLE_QUOTES.match(alone[1])):
            token = f'"{rewritten(inner, True)}"'
        pieces += [script[at : match.start()], token]
        at = match.end()
    # A quote stands in for every value, so that none is taken to be harmless in another program's code.
    quoted = with_quoted_folders("".join(pieces) + script[at:], dict.fromkeys([*variables, "ARGUMENTS"], "'"))
    return f'set -- {shlex.join(words)}; ARGUMENT_WORDS=("$@")\n{quoted}', variables
