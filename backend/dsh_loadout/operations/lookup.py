"""Finds the rows that a person means."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from dsh_loadout.wire.problems import Fault


def look_up(names: Iterable[str], ids: Container[str], spellings: Callable[[], Iterable[tuple[str, str]]]) -> list[str]:
    """Each name is an id, or a shorter spelling that only one id has. `spellings` pairs those with their ids."""
    index: defaultdict[str, list[str]] | None = None
    found: dict[str, None] = {}
    for name in names:
        if name in ids:
            found[name] = None
            continue
        if index is None:
            index = defaultdict(list)
            for spelling, key in spellings():
                index[spelling].append(key)
        if not index[name]:
            raise Fault.NOT_FOUND.refusal(name, name=name)
        if len(index[name]) > 1:
            raise Fault.AMBIGUOUS.refusal(name, name=name, choices=", ".join(index[name]))
        found[index[name][0]] = None
    return list(found)


def look_up_suites(names: Iterable[str], ids: Iterable[str]) -> list[str]:
    known = set(ids)
    return look_up(names, known, lambda: ((key.partition("/")[2], key) for key in sorted(known)))
