"""Lists everything that can go wrong, each with a stable code, a sentence and a next step."""

from enum import StrEnum
from typing import Literal, Self

from msgspec import field

from dsh_loadout.wire.base import Wire, printable
from dsh_loadout.wire.phrases import Phrase, Phrased

Severity = Literal["error", "warning"]

# A fact often quotes a third party's text, which could be of any length.
FACT_CHARACTERS = 600


class Fault(StrEnum):
    """Names a kind of problem. The page has the Chinese wording of each, and fills it from the problem's facts."""

    def __new__(cls, code: str, *wording: str) -> Self:
        member = str.__new__(cls, code)
        member._value_ = code
        return member

    def __init__(self, code: str, sentence: str = "", next_step: str = "", severity: Severity = "error") -> None:
        self.__wording: tuple[str, str, Severity] = sentence, next_step, severity

    def at(self, location: object, /, **facts: object) -> "Problem":
        """Builds a problem at a location. A fact may be one of our phrases, and `reason` may be another problem."""
        sentence, next_step, severity = self.__wording
        texts, phrases, cause = {}, {}, None
        for name, given in facts.items():
            fact = given.of() if isinstance(given, Phrase) else given
            text = _quoted(fact, sentence) if isinstance(fact, Problem) else printable(fact)
            texts[name] = text[:FACT_CHARACTERS]
            # A code never says more than its English, so a fact that was cut short goes without one.
            if len(text) > FACT_CHARACTERS:
                continue
            if isinstance(fact, Phrased):
                phrases[name] = fact
            elif isinstance(fact, Problem):
                cause = fact
        message, hint = sentence.format_map(texts), next_step.format_map(texts)
        return Problem(
            code=self,
            severity=severity,
            location=printable(location),
            message=message,
            hint=hint,
            facts=texts,
            phrases=phrases,
            cause=cause,
        )

    def refusal(self, location: object, /, **facts: object) -> "Refusal":
        return Refusal(self.at(location, **facts))

    # Files
    UNREADABLE = "unreadable", "It cannot be read: {reason}.", "Check that it exists and that you may read it."
    UNWRITABLE = "unwritable", "It cannot be written: {reason}.", "Check its permissions and the free space."
    NOT_TEXT = "not-text", "It is not UTF-8 text.", "Save it as UTF-8."
    TOO_LARGE = "too-large", "It is past the limit of {limit}.", "Make it smaller."
    TOO_DEEP = "too-deep", "It is nested more than {limit} levels deep.", "Flatten it."
    BAD_SYNTAX = "bad-syntax", "It cannot be parsed at line {line}: {reason}.", "Correct that line."
    BAD_FIELD = "bad-field", "“{field}” must be of type {expected}.", "Correct that field."
    MISSING_FIELD = "missing-field", "“{field}” is missing or empty.", "Add that field."
    UNCLOSED = "unclosed", "Its frontmatter is not between two lines of ---.", "Put one above it and one below."
    MISNAMED = "misnamed", "It is not read, because it is not called {name}.", "Rename it.", "warning"
    FILE_CHANGED = "file-changed", "It was changed by something else in the meantime.", "Look at it, then try again."
    FILE_LOCKED = "file-locked", "Another program is writing it.", "Try again in a moment."

    # Suites and resources
    PATH_ESCAPES = "path-escapes", "The path “{path}” leads outside its folder.", "Ask its author to keep it inside."
    PATH_MISSING = "path-missing", "The path “{path}” does not exist.", "Ask its author to correct or remove it."
    UNKNOWN_ENTRY = "unknown-entry", "This entry's source is of an unknown kind: {kind}.", "Tell its author."
    COMMAND_ENTRY = "command-entry", "It would run “{command}” to get its files.", "We never do. Add a folder instead."
    LOCAL_ENTRY = (
        "local-entry",
        "A catalog from elsewhere names a place on this machine.",
        "Add it as a source yourself.",
    )
    IGNORED = "ignored", "“{field}” is not read.", "The rest of the suite works without it.", "warning"
    OFF_SPECIFICATION = "off-specification", "The suite's format requires that {rule}.", "Tell its author."
    OPTION_NEEDED = "option-needed", "It needs “{title}”.", "Answer it, in a shell with --option {key}=VALUE."
    NO_UPDATE = "no-update", "It has no update.", "Refresh its source to look for one."
    NO_EARLIER_COPY = "no-earlier-copy", "It has not been updated, so there is no earlier copy.", "Nothing to do."
    NEEDS_PROGRAM = "needs-program", "It runs “{program}”, which is not on PATH.", "Install that first.", "warning"
    LITERAL_SECRET = "literal-secret", "A secret is written out in it.", "Find out whose it is.", "warning"
    HIDDEN_TEXT = (
        "hidden-text",
        "It has characters that you cannot see: {characters}.",
        "The model reads them.",
        "warning",
    )
    PIPED_DOWNLOAD = "piped-download", "It runs what it downloads: {line}", "Nobody can review that code.", "warning"
    NO_SUITES = "no-suites", "It holds no suites and no skills.", "Choose a marketplace, a suite or a folder of skills."
    BAD_NAME = "bad-name", "“{name}” cannot be made into a name.", "Use Latin letters, digits and hyphens."
    REPEATED_KEY = (
        "repeated-key",
        "“{field}” is given more than once, with different values.",
        "Keep one of them. Until then only the last is read.",
        "warning",
    )
    MISPLACED = "misplaced", "“{field}” is not read, because it is outside “{parent}”.", "Move it there."
    NEVER_MET = (
        "never-met",
        "It never runs: “if” is about a tool call, and {event} has none.",
        "Remove “if”.",
        "warning",
    )
    DUPLICATE = "duplicate", "An earlier entry is also called “{name}”.", "Rename one of them."
    RENAMED = (
        "renamed",
        "“{name}” belongs to {winner}, so this one is called “{alias}”.",
        "Both work. Use “{alias}” for this one.",
        "warning",
    )
    SHADOWED = "shadowed", "The harness uses the “{name}” of {winner} instead.", "Rename one of them.", "warning"
    UNKNOWN_TRANSPORT = "unknown-transport", "The transport “{transport}” is unknown.", "Use stdio, http or sse."
    NOT_WATCHED = "not-watched", "Changes here cannot be followed: {reason}.", "Use Refresh after edits.", "warning"

    # Sources
    BAD_LOCATION = (
        "bad-location",
        "There is no such folder or archive, and it is not a git address.",
        "Give a folder's or archive's full path, a git URL, or owner/repo.",
    )
    INSECURE_URL = "insecure-url", "Archives are downloaded over HTTPS only.", "Use an https:// address."
    BAD_ARCHIVE = "bad-archive", "It is not a whole tar or zip archive: {reason}.", "Download it again."
    DOWNLOAD_FAILED = "download-failed", "The download failed: {reason}.", "Check the address and your connection."
    GIT_FAILED = "git-failed", "Git could not fetch it: {reason}", "Check the address, the branch and your access."
    PROGRAM_MISSING = "program-missing", "“{program}” was not found in {path}.", "Install it, or add it to PATH."
    CANNOT_RUN = "cannot-run", "It cannot be started because of {place}: {reason}.", "Check its command and its folder."
    WRONG_DIGEST = "wrong-digest", "It should be {expected}, and is {actual}.", "Check the address and the digest."
    NO_REGISTRY = "no-registry", "No npm registry is configured.", "Install npm, or set npm_config_registry."
    SOURCE_EXISTS = "source-exists", "The source “{id}” already exists.", "Refresh it, or add this under another id."
    SOURCE_CHANGED = "source-changed", "It changed after you reviewed it.", "Review it again."

    # Operations
    NOT_FOUND = "not-found", "Nothing is called “{name}”.", "Check the spelling against the list."
    AMBIGUOUS = "ambiguous", "“{name}” could mean several things.", "Name one of them: {choices}."
    NOT_INSTALLED = "not-installed", "The suite “{name}” is not installed.", "Install it first."

    NOTHING_TO_UNDO = "nothing-to-undo", "There is nothing to undo.", "See the history for what can be undone."
    UNDO_CONFLICT = "undo-conflict", "“{name}” has changed since that operation.", "Undo the later change first."
    CANCELLED = "cancelled", "It was cancelled.", "Nothing was changed."
    INTERRUPTED = "interrupted", "The daemon ended before this finished.", "Nothing was changed. Try again."
    STATE_DAMAGED = (
        "state-damaged",
        "The state file is damaged, so changes are refused: {reason}",
        "Correct it, or go back to the last good state with `dsh-loadout restore`.",
    )
    STATE_TOO_NEW = "state-too-new", "The state file has format {format}, from a newer release.", "Upgrade dsh-loadout."
    NO_GOOD_STATE = "no-good-state", "No earlier good state is on record.", "Correct the file, or move it away."
    HISTORY_LOST = "history-lost", "The history was damaged and has been set aside.", "Nothing else is lost.", "warning"
    NOT_A_PATCH = "not-a-patch", "It is not a list that a row can safely be changed in.", "Make it one YAML list."

    # Documents, hooks and language servers
    NOT_YOURS = "not-yours", "It is not one of your own.", "Make your own copy."
    OTHER_NAME = "other-name", "Its frontmatter calls it “{name}”.", "Make the two names agree."
    NOT_YAML = (
        "not-yaml",
        "Line {line} is not YAML: {reason}.",
        "The harness alone would drop it. Quote the value.",
        "warning",
    )
    NO_SUCH_EVENT = "no-such-event", "The harness has nothing like the event “{event}”.", "This hook never runs."
    MISSPELT_EVENT = "misspelt-event", "There is no event “{event}”, but there is “{meant}”.", "Correct the name."
    BAD_MATCHER = "bad-matcher", "“matcher” is neither a list of names nor a valid {expected}.", "Correct that field."
    RULE_AS_MATCHER = (
        "rule-as-matcher",
        "“{rule}” never matches: “matcher” takes only the names of tools, and a rule belongs in “if”.",
        "Put “{tool}” in “matcher”, and “{rule}” in the hook's “if”.",
    )
    HOOK_TYPE = "hook-type", "Only commands are run, and this hook's type is “{type}”.", "This hook never runs."
    HOOK_FAILED = "hook-failed", "It exited with code {code}: {line}", "Correct the hook, or switch it off."
    HOOK_FAILED_SILENTLY = (
        "hook-failed-silently",
        "It exited with code {code}, and wrote no error.",
        "Correct the hook, or switch it off.",
    )
    HOOK_BAD_JSON = "hook-bad-json", "Its output is not whole JSON: {reason}.", "Correct the hook, or switch it off."
    HOOK_BURIED_JSON = (
        "hook-buried-json",
        "Its decision was ignored, because it printed other text before the JSON.",
        "Send the other text to stderr.",
    )
    NO_LANGUAGE_SERVER = "no-language-server", "No language server takes this file.", "They take: {choices}."
    LSP_LACKS = "lsp-lacks", "This language server does not offer {operation}.", "Try another operation."

    # On demand
    NOT_DEFERRABLE = (
        "not-deferrable",
        "“{name}” cannot be loaded on demand.",
        "Only skills and personas that the model may use, and servers that we connect, can.",
    )
    NOT_IN_SESSION = (
        "not-in-session",
        "“{name}” cannot be called this way in this session.",
        "Check its switch, the session's scope, and who may call it.",
    )
    NOT_ON_DEMAND = "not-on-demand", "Nothing on demand is called “{name}”.", "Use a name that loadout_find gave."
    WRONG_ARGUMENTS = "wrong-arguments", "The arguments do not fit: {reason}.", "Send them again."
    NEEDS_EXTRA = (
        "needs-extra",
        "It needs packages that are not installed.",
        "Install this one with its `{extra}` extra.",
    )
    USAGE_LOST = "usage-lost", "The usage counts were damaged and have been set aside.", "They start again.", "warning"

    # Workspaces
    NO_SUCH_FOLDER = "no-such-folder", "“{path}” is not a folder.", "Give the full path of one that exists."
    BAD_MODE = "bad-mode", "“{mode}” is not a mode.", "Set “mode” to default, whitelist or blacklist."
    MISSPELT = "misspelt", "“{field}” is not read, and looks like “{meant}”.", "Correct its spelling."
    NOT_A_NAME = "not-a-name", "“{field}” has an item that is not a plain name.", "List each name in full, without *."
    CONFLICTING = "conflicting", "“{field}” is given more than once, with different values.", "Keep one of them."
    NO_LIST = "no-list", "Its blacklist names nothing, and “{field}” is not read.", "List names in “skills” or “mcps”."
    SCOPE_STALE = "scope-stale", "Its last good content stays in force. {reason}", "Correct the file, or delete it."
    SCOPE_SHUT = "scope-shut", "Sessions here get nothing that it governs. {reason}", "Correct the file, or delete it."
    UNTRUSTED = "untrusted", "It comes from a workspace that you have not trusted.", "Review and trust the workspace."
    NEEDS_TRUST = (
        "needs-trust",
        "It runs code from the project, and you have not trusted {workspace}.",
        "Trust that workspace, or give the full path of the program that you mean.",
    )
    NEEDS_WORKSPACE = (
        "needs-workspace",
        "It runs code from the project, so it starts only in a trusted workspace, in the sandbox.",
        "Start a session there, or run `dsh-loadout mcp probe` there.",
        "warning",
    )
    STOPPED_BY_SANDBOX = (
        "stopped-by-sandbox",
        "It runs a workspace's files, so it is in the sandbox, which kept it from writing: {line}",
        "Let it out in its detail or with `dsh-loadout sandbox let-out`, or have it write only where the session can.",
    )
    NO_SANDBOX = (
        "no-sandbox",
        "It runs a project's files, and no sandbox could be set up for it: {reason}",
        "Repair the harness's sandbox, or let it out of the sandbox.",
    )
    SANDBOX_NEEDS_HARNESS = (
        "sandbox-needs-harness",
        "It runs a project's files, so it needs the sandbox of a running harness.",
        "Start the harness, or let it out of the sandbox.",
    )
    PROJECT_OWNED = "project-owned", "This server is declared by a project.", "Edit the project's own file."
    NO_SUCH_PRESET = "no-such-preset", "The harness has no preset “{name}”.", "It has {choices}."
    PRESET_FAILED = "preset-failed", "“{name}” could not be applied: {reason}.", "Choose another preset."
    FULL_ACCESS = (
        "full-access",
        "New sessions there will run with no sandbox, and never ask.",
        "Confirm it and send it again.",
    )
    SESSIONS_LOST = (
        "sessions-lost",
        "It was damaged and has been put aside.",
        "A session that you resume locks its scope afresh. Choose its preset again.",
        "warning",
    )

    # What a session is missing
    GUARD_MISSING = "guard-missing", "This guard does not run as written. {reason}", "Open it under Extensions."
    GUARD_UNAPPROVED = (
        "guard-unapproved",
        "This guard is new or has changed, and does not run until you approve it.",
        "Open it under Extensions.",
    )
    SERVER_MISSING = "server-missing", "This session lacks this server. {reason}", "Open it under Extensions."
    DECLARATIONS_UNREAD = (
        "declarations-unread",
        "Its guards or servers may be missing or out of date. {reason}",
        "Correct the file.",
    )
    PROJECT_UNTRUSTED = (
        "project-untrusted",
        "You have not trusted this project, so this session lacks {count} of the things that it declares.",
        "Review it under Extensions, or with `dsh-loadout workspace trust`.",
        "warning",
    )
    STATE_UNKNOWN = (
        "state-unknown",
        "The state file cannot be read, so this session has no servers or suites, and asks you in place of guards.",
        "Run `dsh-loadout doctor`.",
    )

    # Importing, sharing, checking and translating
    NO_EQUIVALENT = (
        "no-equivalent",
        "“{field}” has no equivalent here, and is left out.",
        "Check that it works without it.",
        "warning",
    )
    ONE_PROJECT = (
        "one-project",
        "It was for {project} alone, so it comes in switched off.",
        "Switch it on if all may have it.",
        "warning",
    )
    BAD_SHAPE = "bad-shape", "An entry is not as that tool writes it: {reason}.", "Correct it, or add it by hand."
    EDITED_COPY = "edited-copy", "Its installed copy was edited, so nobody else could get it.", "Install it again."
    SECRET_ADDRESS = (
        "secret-address",
        "Its address holds a secret, so it cannot be shared.",
        "Give it one that does not.",
    )
    NO_SERVERS = "no-servers", "It declares no MCP servers.", "Give a client's configuration, or one server's."
    NO_PASTED_SERVER = "no-pasted-server", "It has no server with a command or a URL.", "Paste a whole declaration."
    STILL_ACTIVE = (
        "still-active",
        "The plugin {plugin} is still active, so {twice} would be there twice.",
        "Remove it from the harness.",
        "warning",
    )
    WIDE_RULE = (
        "wide-rule",
        "New sessions there will run with no sandbox, and never ask.",
        "Leave it out unless you mean that.",
        "warning",
    )
    NO_LOCK = "no-lock", "There is no such file.", "Write one with `dsh-loadout lock`."
    BAD_LOCK = "bad-lock", "It is not a lock file that this release can read: {reason}.", "Upgrade, or write it again."
    LOCK_MISMATCH = (
        "lock-mismatch",
        "Its content is not what the lock says, so nothing was installed.",
        "Find out why, then have it locked again.",
    )
    NOT_SHARED = (
        "not-shared",
        "A teammate will not get {names} from this file.",
        "Move it to a source that all can reach, or into the project.",
        "warning",
    )
    SERVERS_LEFT_OUT = (
        "servers-left-out",
        "These servers of yours are left out: {names}.",
        "To share one, run `dsh-loadout lock --with NAME`.",
        "warning",
    )
    UNLINKED = (
        "unlinked",
        "The bridge is not linked, and no harness is connected.",
        "Run `dsh-loadout link`, or start with `dsh-loadout up`.",
        "warning",
    )
    STOPS_BOOT = (
        "stops-boot",
        "The harness cannot start with this file: {reason}",
        "Correct it, or run `dsh-loadout doctor --repair`.",
    )
    IDLE_OPERATION = (
        "idle-operation",
        "It has a “{name}” operation, which the harness ignores.",
        "Write it as an override by id.",
        "warning",
    )
    STALE_RULE = (
        "stale-rule",
        "This workspace is gone, so its rule applies nowhere.",
        "Move the rule, or clear it.",
        "warning",
    )
    TRANSLATION_OFF = "translation-off", "Translation is switched off.", "Switch it on in Settings."
    NO_MODEL = (
        "no-model",
        "The harness's model could not be asked: {reason}.",
        "Start a harness that has a working model.",
    )

    # Declaring servers
    BAD_URL = "bad-url", "“{field}” is not an http:// or https:// address.", "Write the whole address."
    BAD_ENTRY = "bad-entry", "“{name}” in “{field}” cannot be sent as it is.", "Remove its line breaks and stray signs."
    UNKNOWN_FIELD = "unknown-field", "“{field}” means nothing in a suite's server.", "Remove it."
    NAME_TAKEN = "name-taken", "A server called “{name}” already exists.", "Choose another name."
    SECRET_ELSEWHERE = (
        "secret-elsewhere",
        "The secret {names} was given for {address}, so it is not sent here.",
        "Enter it again with `dsh-loadout secret set {names}`, if it is meant for this too.",
    )
    KEYCHAIN_FAILED = (
        "keychain-failed",
        "The key to your secrets cannot be had from the system's keychain: {reason}.",
        "Unlock the keychain, or log in to your desktop, and try again. Nothing has been lost.",
    )
    KEY_LOST = (
        "key-lost",
        "The key to your secrets is missing, so they cannot be read. They have been left as they are.",
        "Restore the key. If it is gone for good, delete key.json and *.encrypted in {folder}, and enter them again.",
    )
    UNDECRYPTABLE = (
        "undecryptable",
        "It cannot be decrypted: it is damaged, or was encrypted with another key.",
        "Restore it from a backup, or remove it and enter what it held again.",
    )
    KEY_IN_FILE = (
        "key-in-file",
        "No keychain was found, so the key to your secrets is in this file. Whatever reads your files can use it.",
        "That includes the model. Give servers only tokens that you can revoke.",
        "warning",
    )
    MASK_EDITED = "mask-edited", "“{field}” has [redacted] where no secret is stored.", "Type its whole value again."
    MOUNT_TAKEN = "mount-taken", "The name “{name}” is already mounted by {winner}.", "Rename or remove one of them."
    UNAPPROVED = "unapproved", "What it runs has changed since you approved it.", "Read its declaration and approve it."
    GUARD_HELD = (
        "guard-held",
        "The guard {name} is no longer declared as you approved it. The approved one stays in force.",
        "To accept the change, {step}.",
        "warning",
    )
    GUARD_ASKS = (
        "guard-asks",
        "The guard {name} has changed since you approved it and cannot run, so you are asked in its place.",
        "Undo the change, or {step}.",
    )
    GUARD_ENDS = (
        "guard-ends",
        "This ends the guard {name}, which runs: {command}",
        "Go on only if you changed or removed it.",
        "warning",
    )
    GUARD_INCOMPLETE = (
        "guard-incomplete",
        "This guard's file cannot be read, and no copy of its secret was kept, so you are asked in its place.",
        "Correct the file.",
        "warning",
    )
    HOOKS_UNKNOWN = (
        "hooks-unknown",
        "No hooks are known from this file, which cannot be read, so guards may be missing.",
        "Correct the file.",
    )
    TRUST_INHERITED = (
        "trust-inherited",
        "This git worktree has the trust of {folder}.",
        "Stop trusting that project.",
    )
    HARNESS_OWNED = (
        "harness-owned",
        "The harness owns this server.",
        "Change its row in the harness, or manage it here.",
    )
    SUITE_OWNED = "suite-owned", "A suite declares this server.", "Switch it off, or uninstall the suite."
    BACKEND_LACKS = "backend-lacks", "The harness's own client has no {feature}.", "Let dsh-loadout connect it instead."
    HAS_EXPRESSION = "has-expression", "Its row computes “{field}” with JavaScript.", "Add the server by hand instead."
    RELATIVE_ROW = (
        "relative-row",
        "Its path “{path}” starts from the harness's folder, and no harness is running to say which that is.",
        "Start the harness first, or give the row a full path.",
    )
    ROW_UNSEEN = "row-unseen", "Its row is in a bundle or a --patch file.", "Change it there. It can be disabled here."
    WRITES_FORBIDDEN = "writes-forbidden", "A setting forbids changing the harness's rows.", "Copy the fragment in."
    NOT_LOADED = (
        "not-loaded",
        "It was saved, but the harness had not loaded it after {seconds} s.",
        "Restart the harness, or undo it. A --patch option may be overriding the row.",
    )

    # Reaching servers
    MISSING_SECRET = (
        "missing-secret",
        "It needs {names}, which is not set.",
        "Set it: `dsh-loadout secret set {first}`.",
    )
    CRASHED = "crashed", "It exited with code {code} while starting.", "Read its output, correct the cause and retry."
    EXITED = (
        "exited",
        "It was running, then exited with code {code}.",
        "Read its output. The next call starts it again.",
    )
    REFUSED = "refused", "Nothing is listening at {host}.", "Start the server, or correct the address."
    NO_SUCH_HOST = "no-such-host", "The name {host} could not be looked up.", "Check its spelling and your connection."
    TLS_FAILED = "tls-failed", "No trusted secure connection to {host} could be made.", "Check its certificate."
    TIMED_OUT = "timed-out", "It did not answer within {seconds} s.", "Retry, or give it a longer timeout."
    SIGN_IN_NEEDED = "sign-in-needed", "It wants you to sign in.", "Sign in from its detail, or with `mcp login`."
    SIGN_IN_FAILED = "sign-in-failed", "Signing in failed: {reason}", "Try again, or configure a client id or a token."
    HTTP_401 = "http-401", "It rejected its credentials (HTTP 401).", "Replace the token that it is sent."
    HTTP_403 = "http-403", "It forbids this access (HTTP 403).", "Check what its account or token may do."
    HTTP_404 = "http-404", "There is no server at that path (HTTP 404).", "Check the address. Many end in /mcp or /sse."
    HTTP_429 = "http-429", "It is limiting requests (HTTP 429).", "Wait a little, then retry."
    HTTP_FAILED = "http-failed", "It answered with HTTP {status}.", "Retry later, or tell whoever runs it."
    WRONG_TRANSPORT = (
        "wrong-transport",
        "It answers, but not as MCP over {transport}.",
        "Check its transport and address.",
    )
    OTHER_TRANSPORT = (
        "other-transport",
        "It speaks {transport}, not what it declares.",
        "Set its type to that.",
        "warning",
    )
    NOISE = "noise", "It writes other text on stdout: {line}", "Have it log to stderr.", "warning"
    ONLY_NOISE = "only-noise", "It writes text that is not MCP on stdout: {line}", "Start it in its stdio mode."
    CONNECTION_LOST = "connection-lost", "The connection was lost.", "The next call connects again."
    SERVER_FAILED = "server-failed", "It failed: {reason}", "Read the details, correct the cause and retry."
    BAD_TOOL = "bad-tool", "{count} of its tools cannot be used and were left out.", "Tell its author.", "warning"
    ENDLESS_LIST = "endless-list", "Its list never ends, so reading stopped.", "Tell its author.", "warning"
    TOO_MANY_TOOLS = "too-many-tools", "It offers more than {limit} tools.", "Start it with fewer."

    # Using servers
    CALL_FAILED = "call-failed", "The server refused: {reason}", "Check the arguments."
    RESULT_TOO_LARGE = (
        "result-too-large",
        "The call ran, but its result is past the limit of {limit}.",
        "Ask for less at a time.",
    )
    BAD_REPLY = "bad-reply", "The call may have run, but its reply cannot be read.", "Tell the server's author."
    NO_SUCH_SERVER = "no-such-server", "No server is called “{name}”.", "The servers are: {choices}."
    TOOL_DENIED = "tool-denied", "The tool “{name}” is switched off.", "Allow it in the server's detail."
    SERVER_OFF = "server-off", "The server “{name}” is switched off.", "Switch it on first."
    UNCONFIRMED = "unconfirmed", "“{name}” may change things.", "Confirm it, then send it again."
    WRONG_SERVER = "wrong-server", "This is about “{name}”, and “server” names another.", "Leave “server” out."

    # The daemon and its clients
    FOREIGN_REQUEST = "foreign-request", "Requests from another {header} are refused.", "Use the printed address."
    UNAUTHORIZED = "unauthorized", "No valid token was sent.", "Get one with `dsh-loadout token`."
    NOT_JSON = "not-json", "The body must be JSON.", "Send Content-Type: application/json."
    BAD_REQUEST = "bad-request", "The request is not valid: {reason}.", "Correct it and send it again."
    INTERNAL = "internal", "Something unexpected went wrong: {reason}.", "The details are in the daemon's log."
    PORT_TAKEN = "port-taken", "Port {port} cannot be used: {reason}.", "Choose another, or leave it out."
    DAEMON_DOWN = "daemon-down", "The daemon is not answering: {reason}.", "Run `dsh-loadout serve` to see why."
    NO_HARNESS = (
        "no-harness",
        "No harness of version {version} was found.",
        "Put `dsh` on PATH, or install this package with its `harness` extra.",
    )
    UNSUPPORTED_HARNESS = (
        "unsupported-harness",
        "The bridge does not load in dsh {version}, so its sessions get no extensions, scopes or hooks.",
        "Use dsh {supported}. `dsh-loadout up` starts it if the `harness` extra is installed.",
    )
    NEEDS_APPROVAL = "needs-approval", "This needs your approval, and there is no terminal to ask on.", "Pass --yes."


# A file with one of these may only be in the middle of an edit.
UNPARSED = (Fault.BAD_SYNTAX, Fault.NOT_TEXT, Fault.TOO_DEEP, Fault.TOO_LARGE)


class Problem(Wire, frozen=True, omit_defaults=True, kw_only=True):
    """Says what went wrong, in English. `location` is a path, an id or a field's name.

    `phrases` has the code of each fact that is our own words, and `cause` is the problem that the fact `reason` quotes.
    Both are absent when there is none, and from a problem that an earlier release stored.
    """

    code: Fault
    severity: Severity
    location: str
    message: str
    hint: str
    facts: dict[str, str]
    phrases: dict[str, Phrased] = field(default_factory=dict)
    cause: "Problem | None" = None


class Refusal(Exception):
    """Signals an expected failure. `field` names the input to blame, where there is one."""

    def __init__(self, problem: Problem, field: str | None = None) -> None:
        super().__init__(problem.message)
        self.problem = problem
        self.field = field


def has_error(problems: list[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


def _quoted(cause: Problem, sentence: str) -> str:
    return cause.message.rstrip(".") if "{reason}." in sentence else cause.message
