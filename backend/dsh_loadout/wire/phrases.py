"""Lists our phrases for use inside a problem or beside a row, each with a stable code that the page translates.

Text from a library, a server or the system has no code, and is not translated.
"""

from enum import StrEnum
from typing import Self

from dsh_loadout.wire.base import Wire, printable


class Phrase(StrEnum):
    """Names a phrase. A problem takes it as a fact: directly, or through `of` when it has facts of its own."""

    def __new__(cls, code: str, english: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_ = code
        return member

    def __init__(self, code: str, english: str = "") -> None:
        self.english = english

    def of(self, **facts: object) -> "Phrased":
        return Phrased(self, {name: printable(fact) for name, fact in facts.items()})

    # What a field should have been
    STRING = "string", "string"
    NUMBER = "number", "number"
    BOOLEAN = "boolean", "boolean"
    OBJECT = "object", "object"
    ARRAY = "array", "array"
    STDIO = "stdio", "stdio"
    POSITIVE_INTEGER = "positive-integer", "positive integer"
    POSITIVE_NUMBER = "positive-number", "positive number"
    ARRAY_OF_STRINGS = "array-of-strings", "array of strings"
    OBJECT_OF_STRINGS = "object-of-strings", "object of strings"
    REGULAR_EXPRESSION = "regular-expression", "regular expression"
    HTTPS_ADDRESS = "https-address", "HTTPS address with a path"

    # Limits
    MATCHER_LIMIT = "matcher-limit", "{count} characters in a matcher"
    ALIAS_LIMIT = "alias-limit", "{count} characters repeated by aliases"
    REPAIR_LIMIT = "repair-limit", "{count} characters parsed in a repair"
    YAML_SIZE_LIMIT = "yaml-size-limit", "{size} of YAML"
    YAML_VALUE_LIMIT = "yaml-value-limit", "{count} YAML values"
    VERSION_LIMIT = "version-limit", "{count} versions"
    FILE_LIMIT = "file-limit", "{count} files"
    ENTRY_LIMIT = "entry-limit", "{count} entries"
    ENTRY_LIST_LIMIT = "entry-list-limit", "{size} for its list of entries"
    UNREAD_VERSIONS = "unread-versions", "its list of versions could not be read"
    TOO_MANY_FOLDERS = "too-many-folders", "it has more than {count} folders to watch"
    MESSAGE_LIMIT = "message-limit", "{size} a message"
    UNPACKED_LIMIT = "unpacked-limit", "{size} unpacked"

    # The rules of agent-plugins.org
    SCHEMA_RULE = "schema-rule", "it has exactly “mcpServers” and the “$schema” {schema}"
    TYPE_RULE = "type-rule", "“type” is stdio, streamable-http or sse"
    FIELD_RULE = "field-rule", "there is no field “{field}”"
    COMMAND_RULE = "command-rule", "“command” is a bare name or a ./path in the suite"
    ENV_RULE = "env-rule", "“env” does not set PLUGIN_ROOT or PLUGIN_DATA"
    CWD_RULE = "cwd-rule", "“cwd” is in the suite's own folders"
    URL_RULE = "url-rule", "“url” is an address"
    HTTPS_RULE = "https-rule", "“url” is HTTPS, with no user and no fragment"
    HEADER_RULE = "header-rule", "a header is named once"

    # What the harness's own client lacks
    SSE_TRANSPORT = "sse-transport", "SSE transport"
    PROCESS_PER_WORKSPACE = "process-per-workspace", "process per workspace"

    # What each plugin that we replace would duplicate
    MARKET_FEATURES = (
        "market-features",
        "its suites' skills, commands, personas, hooks and servers, and the servers in ~/.agents/mcp.json",
    )
    PANEL_FEATURES = "panel-features", "the /mcp command and the probe tool"
    SCOPE_FEATURES = "scope-features", "each workspace's scope and its button in the composer"
    RULE_FEATURES = "rule-features", "each workspace's defaults rule"

    # Why a file cannot be used
    EMPTY_FILE = "empty-file", "it is empty"
    UNSAFE_EDIT = "unsafe-edit", "it cannot be edited safely"
    IRREGULAR_FILE = "irregular-file", "Not a regular file"
    RELATIVE_PATH = "relative-path", "Give its full path"
    ODD_CHARACTER = "odd-character", "{said} (found {character})"
    IMPOSSIBLE_NAME = "impossible-name", "an entry has a name that no file can have"
    UNPINNED_SUITE = "unpinned-suite", "the suite {suite} lacks its source or its commit"
    STRAY_OVERRIDE = "stray-override", "{key} is no server of its suites"
    NO_LIST = "no-list", "It has no list. An empty one is written []."
    UNKNOWN_TAG = "unknown-tag", "Line {line} has an unknown tag."
    REPEATED_KEY = "repeated-key", "The mapping at line {line} has a key twice."
    NOT_A_MAPPING = "not-a-mapping", "The item at line {line} is not a mapping."

    # Why something cannot be reached
    TOO_MANY_REDIRECTS = "too-many-redirects", "more than {count} redirects"
    NO_ANSWER = "no-answer", "no answer for {seconds} seconds"
    NO_SUCH_VERSION = "no-such-version", "the registry has no version “{version}”"
    NO_OAUTH = "no-oauth", "this server does not use OAuth."
    INSECURE_SIGN_IN = "insecure-sign-in", "its sign-in page is not HTTPS."
    ADDRESSES_TRIED = "addresses-tried", "{said} Tried {addresses}."
    NOT_LSP = "not-lsp", "it does not speak the language server protocol."
    NO_HARNESS_CONNECTED = "no-harness-connected", "no harness is connected"
    NOT_A_TRANSLATION = "not-a-translation", "its answer was not a translation"
    START_FAILED = "start-failed", "it failed to start"
    NOT_STARTED = "not-started", "it did not start"
    NOT_STOPPED = "not-stopped", "it did not stop"
    NO_KEYCHAIN = "no-keychain", "none can be reached from here"
    KEYCHAIN_SILENT = "keychain-silent", "it has not answered"
    LOCK_HELD = "lock-held", "another program holds its lock"

    # Why a request is not valid
    NULL_CHARACTER = "null-character", "it has a null character"
    DIGEST_NEEDS_ARCHIVE = "digest-needs-archive", "only an archive has a SHA-256"
    CHOOSE_ONE = "choose-one", "choose one of {choices}"
    NO_CHOICES = "no-choices", "none"
    USAGE = "usage", "use {usage}"
    KIND_SWITCH_IS_GLOBAL = "kind-switch-is-global", "a suite's switch for one kind is global"
    KIND_SWITCH_NEEDS_SUITE = "kind-switch-needs-suite", "only suites have a switch for each kind"
    WORKSPACE_OR_PRESET = "workspace-or-preset", "give either a workspace or a preset"
    SWITCH_THE_SERVER = "switch-the-server", "switch the server, in place of all its tools"
    OUTSIDE_WORKSPACE = "outside-workspace", "the file is outside the workspace"
    POSITION_NEEDED = "position-needed", "give a line from 1 to {last}, and a symbol or a character"
    NO_SUCH_SYMBOL = "no-such-symbol", "line {line} has no “{symbol}”"

    # How to accept a guard's change
    REVIEW_WORKSPACE = "review-workspace", "review {folder} under Workspaces, or with `dsh-loadout workspace trust`"
    REVIEW_SUITE = "review-suite", "update the suite with `dsh-loadout update {suite}`, or uninstall it"

    # Why a session does not get something
    MANUAL = "manual", "Only you can call it, by its name."
    SWITCHED_OFF = "switched-off", "It is switched off."
    SUITE_OFF = "suite-off", "Its suite, or its kind in that suite, is switched off."
    FILE_OFF = "file-off", "Its own file switches it off."
    NAME_BELONGS_TO = "name-belongs-to", "Its name belongs to {winner}."
    NAME_BELONGS_TO_ANOTHER = "name-belongs-to-another", "Its name belongs to another."
    UNTRUSTED = "untrusted", "You have not trusted this workspace."
    UNAPPROVED = "unapproved", "What it runs has changed since you approved it."
    SCOPE_LEAVES_OUT = "scope-leaves-out", "The scope leaves it out."
    SCOPE_LEAVES_SUITE_OUT = "scope-leaves-suite-out", "The scope leaves its suite out."
    PRESET_LEAVES_OUT = "preset-leaves-out", "The preset leaves it out."
    PRESET_LEAVES_SUITE_OUT = "preset-leaves-suite-out", "The preset leaves its suite out."
    TOOL_DENIED = "tool-denied", "You denied it."
    TOOL_EXCLUDED = "tool-excluded", "Its declaration excludes it."


class Phrased(Wire, frozen=True):
    """Names one of our own phrases, with the facts that fill it."""

    code: Phrase
    facts: dict[str, str]

    def __str__(self) -> str:
        return self.code.english.format_map(self.facts)
