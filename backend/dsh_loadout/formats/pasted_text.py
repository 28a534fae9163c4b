"""Takes off what comes along when configuration is copied from a README, a chat or a web page."""

import re

_OPENING_FENCE = re.compile(r"(\s*+)(`{3,}+|~{3,}+)[\w \t]*+(?=\r?\n)")
_INDENT = re.compile("^[ \t\u00a0\u3000]+", re.MULTILINE)


def unwrapped(pasted: str) -> str:
    """Each line keeps its number."""
    text = pasted.removeprefix("\ufeff").rstrip()
    if (opening := _OPENING_FENCE.match(text)) and text.endswith(opening[2]):
        text = opening[1] + text[opening.end() :].removesuffix(opening[2])
    return _INDENT.sub(lambda indent: re.sub(r"[^\t]", " ", indent[0]), text)
