"""Splits text into the terms that search goes by."""

import re
import unicodedata

_HAN = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TERM = re.compile(rf"[{_HAN}]+|[^\W_{_HAN}]+")
_HUMP = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")

# They say nothing of what a task is about.
_COMMON = """a about after all also an and any are as at be been before but by can could did do does each for from had
has have how i if in into is it its me my no not of on one or our out s should so some t than that the their them then
there these they this those to up us was we were what when where which while who why will with would you your"""
COMMON_WORDS = frozenset(_COMMON.split())


def search_terms(text: str) -> list[str]:
    """Returns a text's search terms.

    `getUserById` gives itself and its four words. Chinese has no spaces, so it gives overlapping pairs of characters.
    """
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
