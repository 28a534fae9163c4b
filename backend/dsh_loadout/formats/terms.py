"""Splits text into the terms that search goes by."""

import re
import unicodedata

_HAN = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TERM = re.compile(rf"[{_HAN}]+|[^\W_{_HAN}]+")
_HUMP = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")


def terms(text: str) -> list[str]:
    """`getUserById` is itself and its four words. Chinese has no spaces, so it goes by overlapping pairs."""
    found: list[str] = []
    for word in _TERM.findall(unicodedata.normalize("NFKC", text)):
        if is_ideographic(word):
            found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        else:
            found.append(word.lower())
            if not word[1:].islower() and word.isascii() and len(humps := _HUMP.findall(word)) > 1:
                found += map(str.lower, humps)
    return found


def is_ideographic(term: str) -> bool:
    return "\u3040" <= term[0] <= "\ud7af"
