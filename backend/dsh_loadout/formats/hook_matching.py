"""Decides whether a hook applies to a call, by its `matcher` and its `if`.

What cannot be told counts as a match: the hook may be a safeguard, and then it must see the call.
"""

import functools
import json
import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from dsh_loadout.formats.command_rules import fits_bash, fits_powershell, with_plain_ending, words_pattern
from dsh_loadout.formats.path_rules import Folders, fits_path
from dsh_loadout.formats.patterns import is_found, is_malformed, wildcard_pattern
from dsh_loadout.formats.tool_names import CLAUDE_NAMES, SERVER_PREFIX

# The cache makes a costly matcher run once for each tool, not once for each call.
REMEMBERED_MATCHES = 4096
# Translating a glob takes time that grows with the square of its length.
GLOB_CHARACTERS = 1024

_EXACT = re.compile(r"[A-Za-z0-9_\- ,|]+")
_NAME = re.compile(r"[^ ,|]+")
_RULE = re.compile(r"([\w*-]+) *(?:\((.*)\))?", re.DOTALL)
_SECOND_RULE = re.compile(r"\)[\s,|&]*+(?:or |and )?(?:[A-Z]|mcp__)[\w-]*+\(")
# With a capital first, as in `Task(Create|Update)`, the brackets hold the rest of a name.
_RULE_IN_MATCHER = re.compile(r"(?:^|(?<=[|, ]))(\w++)\((?![A-Z]\w*+[|)]|\?)[^()]++\)(?=$|[|, ])")
_TOOLS = {name for names in CLAUDE_NAMES.values() for name in names}
_PARAMETER = re.compile(r"(\w+)\s*:\s*(.*)", re.DOTALL)
_PLAIN_HOST = re.compile(r"[a-z0-9_*.-]+")
# A URL's last label is read as a number, in any base, if it looks like one.
_NUMERIC_HOST = re.compile(r"(?:^|\.)(?:\d+|0x[0-9a-f]*)$")
_PLAIN_ADDRESS = re.compile(r"(?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2})")
# A rule about the key also covers these tools.
_COVERED = {"Edit": ("Write",), "Read": ("Grep", "Glob")}
# Names the field that a rule's pattern is about, for each tool that has one.
_MAIN_FIELDS = {
    "Bash": "command",
    "PowerShell": "command",
    "Read": "file_path",
    "Write": "file_path",
    "Edit": "file_path",
    "Grep": "path",
    "Glob": "path",
    "WebFetch": "url",
    "Skill": "skill",
    "Task": "subagent_type",
}


class Subject(NamedTuple):
    """Describes what an event is about.

    `names` are all its names, the first being Claude Code's. With `is_cut_short`, some are only the start of a name.
    A call has `fields`, by both kinds of names and with its paths as the model wrote them. `aliases` are the other
    names of the skill or persona that it asks for.
    """

    names: tuple[str, ...]
    fields: Any = None
    folders: Folders = Folders()
    aliases: tuple[str, ...] = ()
    is_cut_short: bool = False


def exact_names(matcher: str) -> list[str] | None:
    """Returns the names that a matcher lists, or None for a regular expression or the empty, match-all matcher."""
    return _NAME.findall(matcher) or None if _EXACT.fullmatch(matcher) else None


def rules_in(matcher: str) -> list[str]:
    """Returns the permission rules in a matcher, such as `Bash(git push:*)`, that do not even match their own tool."""
    found = (rule for rule in _RULE_IN_MATCHER.finditer(matcher) if rule[1] in _TOOLS)
    return [
        rule[0]
        for rule in found
        if is_malformed(rule[0]) or not any(matches(rule[0], (tool,)) for tool in _TOOLS if tool.startswith(rule[1]))
    ]


@functools.lru_cache(REMEMBERED_MATCHES)
def matches(matcher: str, names: tuple[str, ...], is_cut_short: bool = False) -> bool:
    if exact := exact_names(matcher):
        return any(_is_called(written, name, is_cut_short) for written in exact for name in names)
    return not matcher.strip(" ,|") or is_found(matcher, names, may_go_on=is_cut_short) is not False


def meets(condition: str, call: Subject) -> bool:
    """Says whether a call meets a hook's `if` condition."""
    rule = _RULE.fullmatch(condition) if len(condition) <= GLOB_CHARACTERS else None
    if rule is None or _SECOND_RULE.search(condition):
        return True
    tool, specifier = rule[1], (rule[2] or "").strip()
    matcher = wildcard_pattern(tool) if "*" in tool else "|".join([tool, *_COVERED.get(tool, ())])
    if not matches(matcher, call.names, call.is_cut_short):
        return False
    return specifier in ("", "*") or not isinstance(call.fields, dict) or _fits(specifier, call)


def _is_called(written: str, name: str, is_cut_short: bool) -> bool:
    """Compares two names. A server's name stands for all its tools."""
    if written.startswith(SERVER_PREFIX) and name.startswith(SERVER_PREFIX):
        return f"{name}__".startswith(f"{written.removesuffix('__')}__") or (is_cut_short and written.startswith(name))
    return written == name


def _fits(specifier: str, call: Subject) -> bool:
    tool, fields = call.names[0], call.fields
    main = _MAIN_FIELDS.get(tool)
    if (parameter := _PARAMETER.fullmatch(specifier)) and parameter[1] == main:
        specifier = parameter[2] or "*"
    elif parameter and (value := fields.get(parameter[1])) is not None:
        text = value if isinstance(value, str) else json.dumps(value)
        if is_found(wildcard_pattern(parameter[2]), [text]) is not False:
            return True
        if main is None:
            return False
    subject = fields.get(main) or {"path": ".", "subagent_type": "general-purpose"}.get(main or "")
    if not isinstance(subject, str):
        return True
    match main:
        case "command":
            return (fits_bash if tool == "Bash" else fits_powershell)(specifier, subject)
        case "file_path" | "path":
            return fits_path(specifier, subject, call.folders, is_search=main == "path")
        case "url":
            return _fits_url(specifier, subject)
        case _:
            return _fits_name(specifier, (subject, *call.aliases))


def _fits_name(specifier: str, names: tuple[str, ...]) -> bool:
    globs = [glob.strip().removeprefix("/") for glob in specifier.lower().split(",")]
    # `kit:*` is all of a suite, or else the skill `kit` with any arguments.
    pattern = "|".join(words_pattern(each) for glob in globs for each in {glob, with_plain_ending(glob)})
    return is_found(pattern, map(str.lower, names)) is not False


def _fits_url(specifier: str, url: str) -> bool:
    kind, _, rest = specifier.partition(":")
    if kind.strip().lower() == "domain":
        return _fits_host(rest, url)
    # Without `domain:`, the pattern is a whole URL or else a bare host.
    is_host = "/" not in specifier
    return is_found(wildcard_pattern(specifier), [url]) is not False or (is_host and _fits_host(specifier, url))


def _fits_host(written: str, url: str) -> bool:
    wanted, host = _host_of(written.strip() if "//" in written else f"//{written.strip()}"), _host_of(url)
    if wanted is None or host is None or wanted == "*":
        return True
    labels = "[^.]*".join(map(re.escape, wanted.removeprefix("*.").split("*")))
    return is_found(rf"\.{labels}\Z" if wanted.startswith("*.") else rf"\A{labels}\Z", [host]) is not False


def _host_of(url: str) -> str | None:
    """Returns a URL's host, or None where the harness's parser, which is a browser's, may find another."""
    try:
        parts = urlsplit(url.strip())
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
    except ValueError:
        return None
    is_plain = _PLAIN_HOST.fullmatch(host) and (not _NUMERIC_HOST.search(host) or _PLAIN_ADDRESS.fullmatch(host))
    return host if is_plain and "\\" not in parts.netloc else None
