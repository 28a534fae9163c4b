"""Decides whether a call touches what a rule such as `Read(~/.ssh/**)` names, in gitignore's syntax.

Links are followed in the rule and in the call, and case is ignored. What cannot be told counts as a match.
"""

import functools
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from dsh_loadout.formats.patterns import is_found
from dsh_loadout.system.limits import PATH_CHARACTERS

# `*.{js,ts}` stands for two patterns.
ALTERNATIVES = 16
TRANSLATED_GLOBS = 256

_BRACES = re.compile(r"\{([^{},]*(?:,[^{},]*)+)\}")
_SPECIAL = re.compile(r"[*?\[\\]")
_ANYTHING = "**"
# A rule is tried as it is written too, because `[!A-Z]` means less in lower case.
_CASES: tuple[Callable[[str], str], ...] = (str, str.lower)


class Folders(NamedTuple):
    """Holds the folders that a rule may start from.

    The model works in `cwd` now, and can change it. It cannot change the `fixed` ones, which are the project and where
    the session began. `own` are those of the hook's declaration.
    """

    cwd: str = os.sep
    fixed: tuple[str, ...] = ()
    own: tuple[str, ...] = ()


def absolute_path(path: str, cwd: str) -> str:
    """Returns the path that the harness opens. A `..` after a link leads to the parent of the link's target."""
    steps = PurePath(cwd, path).parts
    if ".." not in steps or len(path) > PATH_CHARACTERS or "\0" in path:
        return os.path.normpath(os.path.join(cwd, path))
    last = len(steps) - steps[::-1].index("..")
    return os.path.join(os.path.realpath(os.path.join(*steps[:last])), *steps[last:])


def fits_path(specifier: str, path: str, folders: Folders, *, is_search: bool) -> bool:
    """Says whether a path fits. A search also fits if something that fits could be inside the folder at `path`."""
    globs = list(itertools.islice(_alternatives(specifier), ALTERNATIVES + 1))
    if len(globs) > ALTERNATIVES or len(path) > PATH_CHARACTERS or "\0" in path + specifier or specifier[0] == "!":
        return True
    written = {absolute_path(spelling, folders.cwd) for spelling in (path, os.path.expanduser(path))}
    targets = written | set(map(os.path.realpath, written))
    is_search = is_search and not os.path.isfile(absolute_path(path, folders.cwd))
    tried: defaultdict[str, set[str]] = defaultdict(set)
    for glob, target in itertools.product(globs, targets):
        for (base, rest), fold in itertools.product(_anchored(glob, target, folders), _CASES):
            inside = _inside(fold(target), fold(base))
            if is_search and _inside(fold(base), fold(target)) is not None:
                return True
            if inside is None:
                continue
            pattern = _leading_to(fold(rest), inside) if is_search else fold(rest)
            if not pattern:
                return True
            tried[pattern].add(inside)
    return any(
        (translated := _translated(pattern)) is None or is_found(translated, filter(None, paths)) is not False
        for pattern, paths in tried.items()
    )


def _alternatives(glob: str) -> Iterator[str]:
    if (braces := _BRACES.search(glob)) is None:
        yield glob
        return
    for choice in braces[1].split(","):
        yield from _alternatives(glob[: braces.start()] + choice + glob[braces.end() :])


def _anchored(glob: str, target: str, folders: Folders) -> Iterator[tuple[str, str]]:
    """Yields each path that a glob may start from, with the rest of the glob. An empty rest is all under that path."""
    starts = [folders.cwd, *folders.fixed]
    if glob.startswith("//"):
        starts = [os.sep]
    elif glob == "~" or glob.startswith("~/"):
        starts, glob = [os.path.expanduser("~")], glob[1:]
    elif glob.startswith("/"):
        # People write an absolute path with one slash, too.
        starts += [*folders.own, *([] if _SPECIAL.search(glob.split("/")[1]) else [os.sep])]
    elif (glob := glob.removeprefix("./")).startswith("**/") or "/" not in glob.rstrip("/"):
        is_in_project = any(_inside(target, folder) is not None for folder in folders.fixed)
        anywhere = [] if is_in_project else [PurePath(target).anchor]
        yield from ((start, f"**/{glob}") for start in starts + anywhere if glob not in ("", ".", ".."))
    steps = [step for step in glob.split("/") if step]
    plain = list(itertools.takewhile(lambda step: not _SPECIAL.search(step), steps))
    rest = "/".join(steps[len(plain) :])
    for start in set(starts):
        base = os.path.normpath(os.path.join(start, *plain))
        for spelling in {base, os.path.realpath(base)}:
            yield spelling, rest + "/" if rest and glob.endswith("/") else rest
        # A name such as `[id]` is as likely to be meant literally.
        if "[" in rest:
            literal = list(itertools.takewhile(lambda step: "*" not in step, steps))
            yield os.path.join(start, *literal), "/".join(steps[len(literal) :])


def _leading_to(glob: str, folder: str) -> str:
    """Cuts a glob down to the steps that a folder must fit, for the whole glob to fit something in it."""
    steps = itertools.takewhile(_ANYTHING.__ne__, glob.rstrip("/").split("/"))
    return "/".join(itertools.islice(steps, folder.count("/") + 1))


def _inside(path: str, folder: str) -> str | None:
    """Returns a path as seen from a folder, or None if it is not inside it."""
    steps, start = _steps(path), _steps(folder)
    return "/".join(steps[len(start) :]) if steps[: len(start)] == start else None


def _steps(path: str) -> list[str]:
    """Splits a path. A drive is a step, since a rule spells `C:` as `//c`."""
    drive, rest = os.path.splitdrive(path)
    return [step for step in (drive.rstrip(":").lower(), *rest.split(os.sep)) if step]


@functools.lru_cache(TRANSLATED_GLOBS)
def _translated(glob: str) -> str | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # Most daemons have no rule about a path.

    try:
        pattern, _ = GitIgnoreSpecPattern.pattern_to_regex(f"/{glob}")
    except ValueError:
        return None
    return pattern and f"(?s){pattern}"
