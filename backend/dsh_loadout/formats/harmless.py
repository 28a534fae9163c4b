"""Lists the kinds of text that are plainly no secret. Whatever is not listed here stays on this machine.

A password can be any word, so a word is harmless only if it is in one of these closed lists, or where it stands says
what it is. A `label` is the name of the variable, header, flag or field that holds a value.
"""

import re

# These characters stand for `${NAME}` references while a text is taken apart, so that each is one character long.
FIRST_SLOT = 0xF0000
SLOTS = "\U000f0000-\U000fffff"

# A PIN has at least four digits.
LONGEST_BARE_NUMBER = 3
# A run of letters and digits up to this long is too short to be a key, as in `x86` or `v1beta1`.
SHORT_RUN = 7
LONGEST_WORD = 20
LONGEST_YEAR_OR_VERSION = 4
SHORTEST_MEAN_WORD = 3.5
# A source's address can be neither withheld nor marked plain, so an odd but short name in it is let through.
SHORTEST_KEY = 16


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_QUANTITIES = _set(
    "port timeout ms millis milliseconds sec secs seconds minutes hours days interval delay ttl size bytes kb mb gb "
    "limit count retries workers threads jobs depth length width height tokens results connections concurrency memory"
)
_PLACES = _set("file files path paths dir directory folder root home url uri endpoint host config cwd")
_SETTINGS = _set(
    "true false yes no on off none null auto all always never enabled disabled default strict basic standard "
    "trace debug verbose info notice warn warning error fatal quiet silent production development staging "
    "stdio http https sse streamable json text yaml utf-8 utf8 readonly read-only workspace localhost "
    "chrome chromium firefox webkit msedge bash sh zsh node bun deno python host bridge"
)
_SUBCOMMANDS = _set(
    "run start serve server exec x dlx tool mcp lsp language langserver stdio http sse proxy gateway compose "
    "container daemon listen connect launch dev watch artisan boost aw"
)
_ROUTE_WORDS = _set(
    "api apis mcp sse http shttp stream streamable rpc jsonrpc graphql rest server servers messages events tools docs "
    "public latest stable unstable beta preview readonly s x anthropic claude simple"
)

# This only narrows the lists above: under such a label, not even `123` or `/tmp` is written.
_GUARDED = re.compile(r"pass|pwd|secret|token|key|cred|auth|cookie|salt|(?<![a-z])(?:pw|pin|pat|otp|code|p|u)(?![a-z])")
_NUMBER = re.compile(r"-?(\d+)(?:\.(\d{1,3}))?(?:ms|[smhdkg]|[kmg]i?b)?", re.IGNORECASE | re.ASCII)
_VERSION = re.compile(r"v?\d{1,4}(?:[.-]\d{1,3}){1,2}", re.ASCII)
_LOCAL_HOST = re.compile(r"(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|\[?::1?\]?)(?::\d{1,5})?", re.ASCII)
_HOST = re.compile(rf"(?:[\w.{SLOTS}-]*|\[[\da-fA-F:]+\])(?::(?:\d{{1,5}}|[{SLOTS}]))?")
_PATH_START = re.compile(rf"[/\\]|(?:~|\.\.?|[A-Za-z]:|[{SLOTS}])(?:[/\\]|\Z)")
# A space is allowed only inside a folder's name, or a whole command line would pass for a path.
_PATH = re.compile(rf"(?:[A-Za-z]:)?(?:[\w.~@*/\\{SLOTS}-]|(?<=\w) (?=\w[\w. -]{{0,80}}[/\\]))+")
_FILE = re.compile(
    r"[\w./\\-]+\.(?:[cm]?[jt]s|py|rb|php|sh|ps1|jar|dll|exe|jsonc?|ya?ml|toml|ini|conf|env|db|sqlite3?|md|txt|log)"
)
_PACKAGE = re.compile(
    rf"(?:npm:|jsr:)?@?[\w.{SLOTS}-]+(?::\d{{1,5}}(?=/))?(?:/[\w.{SLOTS}-]+)*(?:\[[\w,-]+\])?"
    rf"(?:(?:[@:]|[=~<>]=)[\w.^~*{SLOTS}-]+)?"
)
_PINNED = re.compile(r"@(?:sha256:[0-9a-f]{64}|[0-9a-f]{40})\Z")
_CONTENT_HASH = re.compile(r"(?<=/)(?:[0-9a-f]{40}|[0-9a-f]{64})(?=\.(?:zip|tar|tgz))|gist\.github\.com[:/][\w/-]+")
# A query, a fragment, a password or a UUID.
_NOT_IN_SOURCES = re.compile(r"[?#]|://[^/]*:(?!\d+/).*@|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Each row has a label's last word, and the values that it may have.
_BY_LABEL = {
    "tz": re.compile(r"UTC|(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific|Etc)/[A-Za-z_/]+"),
    "lang": re.compile(r"(?:C|[a-z]{2}(?:[_-][A-Z]{2})?)(?:\.UTF-8)?"),
    "region": re.compile(r"[a-z]{2}-[a-z]{4,9}-\d"),
    "type": re.compile(r"(?:(?:application/json|text/event-stream|text/plain)(?:, ?)?)+"),
    "platform": re.compile(r"linux/(?:amd|arm)64"),
}
_SYNONYMS = {"timezone": "tz", "locale": "lang", "language": "lang", "accept": "type"}


def words_of(label: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", label)]


def is_guarded(label: str) -> bool:
    """Says whether a label may name a credential itself, and not its file or its size."""
    words = words_of(label)
    is_about_one = bool(words) and (words[-1] in _PLACES or words[-1] in _QUANTITIES - {"tokens"} or "max" in words)
    return not is_about_one and bool(_GUARDED.search(" ".join(words)))


def is_harmless(text: str, label: str) -> bool:
    """Says whether a whole value is a setting, a small or a named number, a path or a host."""
    if is_guarded(label):
        return False
    words = words_of(label)
    last = words[-1] if words else ""
    if number := _NUMBER.fullmatch(text):
        return len(number[1]) <= LONGEST_BARE_NUMBER or last in _QUANTITIES or words[:1] == ["max"]
    shape = _BY_LABEL.get(_SYNONYMS.get(last, last))
    return bool(
        text.lower() in _SETTINGS
        or is_subcommand(text)
        or _VERSION.fullmatch(text)
        or _LOCAL_HOST.fullmatch(text)
        or (shape and shape.fullmatch(text))
        or (last in ("host", "hostname") and "." in text and is_host(text))
        or (text.startswith("@") and "/" in text and is_package(text))
        or is_path(text)
        or ("path" in last and all(map(is_path, re.split(r";|:(?!\\)", text))))
    )


def is_made_of_words(text: str) -> bool:
    """Says whether a name or a path has no part that could be a generated key."""

    def is_words(run: str) -> bool:
        words = words_of(run)
        numbers = [word for word in words if word.isdigit()]
        return not words or (
            len(numbers) <= 1
            and all(len(word) <= (LONGEST_YEAR_OR_VERSION if word.isdigit() else LONGEST_WORD) for word in words)
            and len(run) / len(words) >= SHORTEST_MEAN_WORD
        )

    return all(len(run) <= SHORT_RUN or is_words(run) for run in re.findall(r"[A-Za-z0-9]+", text))


def is_path(text: str) -> bool:
    is_shaped = (_PATH_START.match(text) and _PATH.fullmatch(text) and " -" not in text) or _FILE.fullmatch(text)
    return bool(is_shaped) and is_made_of_words(text)


def is_package(text: str) -> bool:
    """Says whether a text is shaped like a package, an image or a program. Ask only where one must stand."""
    name = _PINNED.sub("", text)
    return bool(_PACKAGE.fullmatch(name)) and is_made_of_words(name)


def is_host(text: str) -> bool:
    return bool(_HOST.fullmatch(text)) and is_made_of_words(text)


def is_source_address(text: str) -> bool:
    """Says whether the address of a repository or an archive has only names and hashes in it."""
    names = _CONTENT_HASH.sub("", text)
    has_key = any(len(run) >= SHORTEST_KEY and not is_made_of_words(run) for run in re.split(r"[\W_]", names))
    return not (has_key or _NOT_IN_SOURCES.search(names))


def is_subcommand(text: str) -> bool:
    return all(part in _SUBCOMMANDS for part in re.split(r"[-:_]", text))


def is_route(segment: str, host: str) -> bool:
    """Says whether a part of an address's path is one that many servers have, or only repeats its host."""
    known = _ROUTE_WORDS.union(re.split(r"[.-]", host), [""])
    return all(part in known or re.fullmatch(r"v?\d{1,2}", part) for part in re.split(r"[-_.]", segment))
