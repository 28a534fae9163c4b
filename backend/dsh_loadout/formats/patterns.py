"""Runs someone else's regular expression within a bound on time and memory."""

import contextlib
import functools
import math
import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

# This is processor time. An ordinary pattern takes microseconds.
SEARCH_SECONDS = 0.05
# The engine writes out each repeat that must happen, at about 300 bytes a character.
UNFOLDED_CHARACTERS = 30_000
COMPILED_PATTERNS = 32
# A hook's declaration is read again for each event.
CHECKED_PATTERNS = 4096

_COUNT = re.compile(r"\{(\d+)")
_GROUP_REPEAT = re.compile(r"\)(?:\+|\{(\d+))")
# JavaScript has none of these. `x` could hide a repeat from the two above, and the others make a class slow to compile.
_COSTLY_FLAG = re.compile(r"\(\?[a-zA-Z01]*[xfV]")
# The standard engine compiles a range one character at a time.
_WIDE_CHARACTER = re.compile(r"[^\x00-\x7f]|\\[uUN]")
_MALFORMED = (RecursionError, OverflowError, ValueError, KeyError)


@functools.lru_cache(CHECKED_PATTERNS)
def is_malformed(pattern: str) -> bool:
    """Says whether a pattern cannot be compiled.

    The standard engine is asked first, as it is already loaded. It lacks some JavaScript syntax, such as `(?<name>)`.
    """
    if not _WIDE_CHARACTER.search(pattern):
        with contextlib.suppress(re.error, *_MALFORMED):
            re.compile(pattern)
            return False
    return _compiled(pattern) is None


def wildcard_pattern(glob: str) -> str:
    """Translates a text in which `*` stands for anything, and every other character for itself."""
    first, *others = map(re.escape, glob.split("*"))
    # Taking the earliest place for each middle part is always right, so nothing is tried twice.
    middle = "".join(f"(?>.*?{part})" for part in others[:-1])
    return rf"(?s:\A{first}{middle}{f'.*{others[-1]}' if others else ''}\Z)"


def is_found(pattern: str, texts: Iterable[str], *, may_go_on: bool = False) -> bool | None:
    """Says whether the pattern matches within any text. Returns None when that cannot be told within the bounds.

    If the texts `may_go_on`, it is enough that the pattern could match once more is added.
    """
    compiled = _compiled(pattern)
    deadline = time.thread_time() + SEARCH_SECONDS
    with contextlib.suppress(TimeoutError, MemoryError):
        for text in texts:
            if compiled is None or (remaining := deadline - time.thread_time()) <= 0:
                return None
            # The engine counts the whole process's time, so no other thread may run meanwhile.
            if compiled.search(text, partial=may_go_on, timeout=remaining, concurrent=False):
                return True
        return False
    return None


@functools.lru_cache(COMPILED_PATTERNS)
def _compiled(pattern: str) -> "regex.Pattern[str] | None":
    import regex  # Most daemons have no pattern to run.

    with contextlib.suppress(regex.error, *_MALFORMED):
        if not _COSTLY_FLAG.search(pattern) and _unfolded_at_most(pattern) <= UNFOLDED_CHARACTERS:
            return regex.compile(pattern, cache_pattern=False)
    return None


def _unfolded_at_most(pattern: str) -> int:
    """Returns an upper bound on a pattern's unfolded length, as if each repeated group held all the rest."""
    copies = math.prod(1 + int(count or 1) for count in _GROUP_REPEAT.findall(pattern))
    return copies * (len(pattern) + sum(map(int, _COUNT.findall(pattern))))
