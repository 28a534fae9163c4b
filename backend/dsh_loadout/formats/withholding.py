"""Rewrites a declaration for other people. A value that is not plainly harmless, or marked so, becomes `${NAME}`.

Names are written as they are: those of fields, variables, headers, flags and tools.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote

from dsh_loadout.formats.argument_roles import Argument, read_arguments
from dsh_loadout.formats.harmless import (
    FIRST_SLOT,
    SLOTS,
    is_guarded,
    is_harmless,
    is_host,
    is_made_of_words,
    is_package,
    is_path,
    is_route,
    words_of,
)
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import as_text
from dsh_loadout.formats.variables import REFERENCE

# A shorter stored value is looked for only as a whole value. Inside others it would be found everywhere.
SHORTEST_STORED_PART = 4
NAME_CHARACTERS = 100
MOST_REFERENCES = 1000

# These hold names. An OAuth client's id and scope are public too, since they pass through the browser's address bar.
_NAME_FIELDS = frozenset(
    {"enabledTools", "disabledTools", "tools", "autoApprove", "alwaysAllow", "extensionToLanguage"}
    | {"bearer_token_env_var", "oauth.scope", "auth.scope", "oauth.clientId", "auth.clientId"}
)
_TRANSPORT = re.compile(r"\s*(?:stdio|local|sse|(?:streamable[-_]?)?http)\s*", re.IGNORECASE)
_SLOT = re.compile(f"([{SLOTS}])")
# Between references, this much is no value.
_GLUE = re.compile(r"[\s:/@=,;&._-]{0,3}")
_SCHEME = re.compile(r"(?:Bearer|Basic|Token) +", re.IGNORECASE)
_ADDRESS = re.compile(
    rf"(?P<start>[a-z][a-z0-9+]{{1,20}}://|[{SLOTS}](?=/))(?:(?P<login>[^/?#]*)@)?(?P<host>[^/?#@]*)"
    r"(?P<path>[^?#\s]*)(?:\?(?P<query>[^#\s]*))?(?:#(?P<fragment>\S*))?",
    re.IGNORECASE,
)
# On these hosts and in these schemes, a path names a repository, a database or a file.
_FORGES = frozenset({"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "raw.githubusercontent.com"})
_NAMING_SCHEME = re.compile(r"git|ssh|file|postgres|mysql|mariadb|mongodb|redis|sqlite")
_ASSIGNMENT = re.compile(r"([A-Z_][A-Z0-9_]*)(=)(?!=*\Z)(.*)", re.DOTALL)
_HEADER = re.compile(r"([A-Za-z][\w-]*)(: *)(.*)", re.DOTALL)
_PARAMETER = re.compile(r"([A-Za-z_][\w.-]*)(=)(?!=*\Z)(.*)", re.DOTALL)
_MOUNT_WORD = re.compile(r"ro|rw|z|type|bind|volume|src|source|dst|target|destination|readonly")

_Rule = Callable[["_Text", str, str], str]


class Withheld(NamedTuple):
    """Describes a value that is not plainly harmless, and the variable that stands for it unless it `is_plain`.

    `marks` are the digests that would make it plain, of which the first is the one to store. A value that holds a
    stored secret has none.
    """

    variable: str
    place: str
    value: str
    marks: tuple[str, ...]
    is_plain: bool


class Variables:
    """Names the variables of one document. A new name is never one that is `stored` or `taken` for something else."""

    def __init__(self, stored: Mapping[str, str], taken: Iterable[str] = ()) -> None:
        self.stored = set(filter(None, stored.values()))
        self.findable = [each for each in self.stored if len(each) >= SHORTEST_STORED_PART]
        self._values: dict[str, str | None] = dict.fromkeys([*stored, *taken])

    def name(self, holder: str, label: str, value: str) -> str:
        prefix, suffix = re.sub(r"[^A-Z0-9]+", "_", holder.upper()).strip("_"), "_".join(words_of(label)).upper()
        suffix = re.sub(r"[^A-Z0-9_]", "_", label if label.isupper() else suffix).strip("_") or "VALUE"
        stem = suffix if suffix.startswith(f"{prefix}_") else f"{prefix}_{suffix}"
        stem = re.sub(r"\A(?=\d)", "_", stem)[:NAME_CHARACTERS]
        name, number = stem, 1
        while self._values.setdefault(name, value) != value:
            number += 1
            name = f"{stem}_{number}"
        return name

    def holds_stored(self, text: str) -> bool:
        return text in self.stored or any(value in form for form in {text, unquote(text)} for value in self.findable)


def withhold(
    holder: str, fields: dict[str, Any], variables: Variables, plain: Collection[str] = (), *, is_server: bool = True
) -> tuple[dict[str, Any], list[Withheld]]:
    """Returns a server's declaration, or a suite's options, as they may be shared, and what was in question."""
    rewriter = _Rewriter(holder, variables, plain)
    written = {
        key: rewriter.field(fields, key) if is_server else rewriter.free(fields[key], key, key) for key in fields
    }
    return written, list(rewriter.found.values())


class _Rewriter:
    def __init__(self, holder: str, variables: Variables, plain: Collection[str]) -> None:
        self.holder, self.variables, self.plain = holder, variables, plain
        self.found: dict[tuple[str, str], Withheld] = {}

    def field(self, config: dict[str, Any], key: str) -> Any:
        value = config[key]
        if key in ("type", "transport") and _TRANSPORT.fullmatch(as_text(value)):
            return value
        if key == "command" and isinstance(value, str):
            return self._scalar(value, key, key, _Text.package)
        if key == "args" and isinstance(value, list):
            read = read_arguments(as_text(config.get("command", "")), list(map(as_text, value)))
            return [self._argument(value[at], each, at + 1) for at, each in enumerate(read)]
        if key in ("env", "headers") and isinstance(value, dict):
            return {name: self._scalar(item, f"{key}.{name}", name, _Text.value) for name, item in value.items()}
        return self.free(value, key, key)

    def free(self, value: Any, place: str, label: str) -> Any:
        """Rewrites a field of any shape. An object that is keyed by a secret is withheld whole."""
        if isinstance(value, list):
            return [self.free(item, place, label) for item in value]
        if isinstance(value, dict) and all(is_made_of_words(key) and key not in self.variables.stored for key in value):
            inherited = f"{label}." if is_guarded(label) and place not in ("oauth", "auth") else ""
            return {key: self.free(item, f"{place}.{key}", inherited + key) for key, item in value.items()}
        holds_names = not _NAME_FIELDS.isdisjoint((place, place.partition(".")[0])) and not isinstance(value, dict)
        return self._scalar(value, place, label, _Text.names if holds_names else _Text.value)

    def _argument(self, item: Any, argument: Argument, number: int) -> Any:
        if self.variables.holds_stored(argument.flag):
            argument = Argument("", as_text(item), "value", "")
        place = f"args {argument.label or f'#{number}'}"
        rule = partial(_Text.argument, role=argument.role)
        return self._scalar(item, place, argument.label or "arg", rule, argument.flag)

    def _scalar(self, value: Any, place: str, label: str, rule: _Rule, flag: str = "") -> Any:
        if value is None or isinstance(value, bool):
            return value
        whole = as_text(value)
        written = flag + _Text(self, whole, place).rewrite(whole.removeprefix(flag), label, rule)
        return value if written == whole else written


class _Text:
    """Rewrites one value. Its rules see each reference as one character, and return what is to be written."""

    def __init__(self, rewriter: _Rewriter, whole: str, place: str) -> None:
        self._rewriter, self._variables, self._whole, self._place = rewriter, rewriter.variables, whole, place
        self._references: list[str] = []

    def rewrite(self, text: str, label: str, rule: _Rule) -> str:
        if _SLOT.search(text) or text.count("${") > MOST_REFERENCES:
            return self._variable(text, label)
        text = REFERENCE.sub(lambda match: self._slot(self._reference(match, label)), text)
        text = self._hidden(text, label) if self._variables.holds_stored(text) else rule(self, text, label)
        return _SLOT.sub(lambda match: self._references[ord(match[0]) - FIRST_SLOT], text)

    def value(self, text: str, label: str) -> str:
        if is_guarded(label) and (scheme := _SCHEME.match(text)):
            return scheme[0] + self._hidden(text[scheme.end() :], label)
        address = None if is_guarded(label) else _ADDRESS.fullmatch(text)
        # What follows a reference is a path on disk, unless the label says that it is an address.
        if address and ("://" in address["start"] or {"url", "uri", "endpoint"}.intersection(words_of(label))):
            return self._address(address, label)
        return self._kept_if(is_harmless(text, label), text, label)

    def package(self, text: str, label: str) -> str:
        return self._kept_if(True, text, label) if is_package(text) else self.value(text, label)

    def names(self, text: str, label: str) -> str:
        is_names = re.fullmatch(r"[\w.:/*+# -]*", text) and (is_made_of_words(text) or label == "clientId")
        return self._kept_if(bool(is_names), text, label)

    def argument(self, text: str, label: str, role: str) -> str:
        if role == "package":
            return self.package(text, label)
        if role == "variable" and re.fullmatch(r"[A-Z_][A-Z0-9_]*=?", text):
            return self._kept_if(is_made_of_words(text), text, label)
        if role in ("variable", "assignment", "header"):
            return self._pair(_HEADER if role == "header" else _ASSIGNMENT, text, label)
        if role == "mount":
            parts = re.split(r"[,=]|:(?!\\)", text)
            return self._kept_if(all(is_path(part) or _MOUNT_WORD.fullmatch(part) for part in parts), text, label)
        if role == "ports":
            return self._kept_if(bool(re.fullmatch(r"(?:[\d.]{7,15}:)?\d{1,5}:\d{1,5}", text)), text, label)
        return self.value(text, label)

    def _pair(self, shape: re.Pattern[str], text: str, label: str) -> str:
        pair = shape.fullmatch(text)
        if pair and is_made_of_words(pair[1]):
            return pair[1] + pair[2] + self.value(pair[3], pair[1])
        return self._hidden(text, label)

    def _address(self, address: re.Match[str], label: str) -> str:
        start, login, host, path, query, fragment = address.groups()
        # A password with a slash in it would be read as a port and a path.
        if not is_host(host) or (
            (":" in host or login) and login != "git" and "@" in address[0][address.end("host") :]
        ):
            return self._hidden(address[0], label)
        is_named = host in _FORGES or _NAMING_SCHEME.match(start)
        written = start if login is None else f"{start}{self._login(login)}@"
        written += host + "/".join(
            self._kept_if(is_route(each, host) or bool(is_named and is_package(each)), each, "path", part=True)
            for each in path.split("/")
        )
        if query is not None:
            written += "?" + "&".join(map(self._parameter, query.split("&")))
        return written if fragment is None else f"{written}#{self._hidden(fragment, 'fragment', part=True)}"

    def _login(self, login: str) -> str:
        user, colon, password = login.partition(":")
        written = self._kept_if(login == "git", user, "user", part=True)
        return written + colon + self._hidden(password, "password", part=True)

    def _parameter(self, text: str) -> str:
        pair = _PARAMETER.fullmatch(text)
        if pair and is_made_of_words(pair[1]):
            return f"{pair[1]}={self._kept_if(is_harmless(pair[3], pair[1]), pair[3], pair[1], part=True)}"
        return self._hidden(text, "query", part=True)

    def _reference(self, match: re.Match[str], label: str) -> str:
        name, default = match.groups()
        if not default:
            return match[0]
        is_stored = self._variables.holds_stored(default)
        bare = _ADDRESS.fullmatch(default)
        is_bare = bare and bare.group("login", "query", "fragment") == (None, None, None) and is_host(bare["host"])
        is_address = bare and is_bare and all(is_route(each, bare["host"]) for each in bare["path"].split("/"))
        if (is_address or is_harmless(default, name)) and not (is_stored or is_guarded(label)):
            return match[0]
        marks = () if is_stored else (digest(self._whole), digest(default))
        return self._note(name, match[0], marks)

    def _kept_if(self, is_kept: bool, text: str, label: str, *, part: bool = False) -> str:
        return text if is_kept and text not in self._variables.stored else self._hidden(text, label, part=part)

    def _hidden(self, text: str, label: str, *, part: bool = False) -> str:
        """Withholds all but the references. They must stay, because a variable's value is not read for more."""
        pieces = _SLOT.split(text)
        is_glued = len(pieces) > 1
        return "".join(
            piece
            if not piece or _SLOT.match(piece) or (is_glued and _GLUE.fullmatch(piece))
            else self._slot(self._variable(piece, label, part=part))
            for piece in pieces
        )

    def _variable(self, value: str, label: str, *, part: bool = False) -> str:
        """Withholds a value under a new name. A stored one's own name would send a teammate's secret here."""
        marks = (digest(value), digest(self._whole)) if part else (digest(self._whole), digest(value))
        name = self._variables.name(self._rewriter.holder, label, value)
        # A password such as `postgres` may be a part of a path or a package by chance, and the user can say so.
        may_be_chance = value not in self._variables.stored and (is_path(value) or ("/" in value and is_package(value)))
        return self._note(name, value, () if self._variables.holds_stored(value) and not may_be_chance else marks)

    def _note(self, name: str, value: str, marks: tuple[str, ...]) -> str:
        is_plain = any(mark in self._rewriter.plain for mark in marks)
        self._rewriter.found.setdefault((name, self._whole), Withheld(name, self._place, value, marks, is_plain))
        return value if is_plain else f"${{{name}}}"

    def _slot(self, written: str) -> str:
        self._references.append(written)
        return chr(FIRST_SLOT + len(self._references) - 1)
