"""Relates a suite's skills, commands and personas to the names that Claude Code gives them, as in `plugin:name`."""

import os
import re
from collections.abc import Mapping

from dsh_loadout.catalog.model import Suite
from dsh_loadout.formats.names import kebab
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.server_names import plugin_names

_QUALIFIED = re.compile(r"[\w.-]+(?::[\w.-]+)+")
# The bridge reads a call in JavaScript, to which a byte-order mark is a space.
_FIRST_WORD = re.compile(r"[^\s\ufeff]+")


def called_name(text: str) -> str:
    """Returns the name in a call of the skill tool, which may have a slash before it and arguments after it."""
    return word[0].removeprefix("/") if (word := _FIRST_WORD.search(text)) else ""


def is_qualified(name: str) -> bool:
    return bool(_QUALIFIED.fullmatch(name))


def answers_to(entry: Entry, name: str, suites: Mapping[str, Suite]) -> bool:
    """Tells whether a name is the entry's own in a session, or its `plugin:name` or `plugin:subfolder:name`."""
    if not is_qualified(name):
        return entry.name == name
    plugin, _, rest = name.partition(":")
    if kebab(plugin) not in map(kebab, plugin_names(entry, suites)):
        return False
    written = kebab(entry.resource.name)
    # A name from the frontmatter does not have its subfolders in it, as a name from the path does.
    *subfolders, last = rest.split(":")
    is_in_subfolders = os.path.dirname(entry.resource.path or "").endswith(os.sep + os.sep.join(subfolders))
    return written == kebab(rest) or (written == kebab(last) and is_in_subfolders)


def qualified_name(entry: Entry, suites: Mapping[str, Suite]) -> str:
    """Returns `plugin:name`, or the entry's own name if its suite has none that can be typed."""
    plugin = next(filter(None, map(kebab, plugin_names(entry, suites))), None)
    return f"{plugin}:{entry.resource.name}" if plugin else entry.name
