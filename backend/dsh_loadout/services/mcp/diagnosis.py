"""Turns the evidence of a failure into one sentence and one next step."""

import re
import signal
from collections.abc import Iterator
from urllib.parse import urlsplit

from msgspec import Struct

from dsh_loadout.formats.redaction import redact, redact_problem
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.system.limits import MESSAGE_BYTES, in_mib
from dsh_loadout.system.sandbox import refused_write
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Diagnosis

# A chain of causes can be a loop.
DEEPEST_CAUSE = 16

_BY_STATUS = {401: Fault.HTTP_401, 403: Fault.HTTP_403, 404: Fault.HTTP_404, 429: Fault.HTTP_429}
_NOT_THIS_TRANSPORT = (200, 400, 405, 406, 415)
# Each pattern matches Python's wording and Node's, since the harness's own client reports failures only in its log.
_BY_TEXT = [
    (re.compile(r"AuthorizationRequiredError"), Fault.SIGN_IN_NEEDED),
    (re.compile(r"gaierror|ENOTFOUND|EAI_AGAIN"), Fault.NO_SUCH_HOST),
    (re.compile(r"\bSSL\w*Error|\bCERT_|certificate"), Fault.TLS_FAILED),
    (re.compile(r"ConnectionRefusedError|ECONNREFUSED"), Fault.REFUSED),
    (re.compile(r"spawn \S+ ENOENT"), Fault.PROGRAM_MISSING),
]
_LOGGED_STATUS = re.compile(r"(?:HTTP|status|code)\D{0,3}([45]\d\d)\b", re.IGNORECASE)


class Evidence(Struct, kw_only=True):
    """Collects what one connection attempt shows. `status` is that of the last HTTP answer that was not MCP.

    `has_session` says that our HTTP requests carry a session id. `death` is the problem if a task of ours has died.
    """

    stderr: str = ""
    noise: str = ""
    flooded: bool = False
    oversized: bool = False
    exit_code: int | None = None
    status: int | None = None
    timed_out_after: float | None = None
    was_connected: bool = False
    is_confined: bool = False
    has_session: bool = False
    is_session_in_doubt: bool = False
    death: Problem | None = None
    secrets: list[str] = []

    def keep_stderr(self, text: str) -> None:
        self.stderr = text


def diagnose(name: str, declaration: Declaration, error: BaseException | None, evidence: Evidence) -> Diagnosis:
    causes = list(causes_of(error))
    messages = list(dict.fromkeys(f"{type(cause).__name__}: {cause}".rstrip(": ") for cause in causes))
    refusal = next((cause for cause in causes if isinstance(cause, Refusal)), None)
    problem = evidence.death or (
        refusal.problem
        if refusal
        else _recognise(name, declaration, redact("\n".join(messages), evidence.secrets), evidence)
    )
    lines = [evidence.stderr.rstrip(), evidence.noise and f"stdout: {evidence.noise}", *([] if refusal else messages)]
    lines += [
        f"HTTP {evidence.status}" if evidence.status else "",
        "" if evidence.exit_code is None else f"exit code {_code(evidence)}",
    ]
    details = redact("\n".join(filter(None, lines)), evidence.secrets)
    return Diagnosis(redact_problem(problem, evidence.secrets), details, evidence.exit_code)


def diagnose_log(name: str, declaration: Declaration, log: list[str], secrets: list[str]) -> Diagnosis:
    text = redact("\n".join(log), secrets)
    status = _LOGGED_STATUS.search(text)
    failures = [line for line in text.splitlines() if "failed:" in line]
    problem = _recognise(name, declaration, "\n".join(failures) or text, Evidence(status=status and int(status[1])))
    return Diagnosis(redact_problem(problem, secrets), text, None)


def oversized(name: str) -> Problem:
    return Fault.TOO_LARGE.at(name, limit=Phrase.MESSAGE_LIMIT.of(size=in_mib(MESSAGE_BYTES)))


def _recognise(name: str, declaration: Declaration, text: str, evidence: Evidence) -> Problem:
    if evidence.oversized:
        return oversized(name)
    if evidence.flooded or (evidence.noise and evidence.timed_out_after):
        return Fault.ONLY_NOISE.at(name, line=redact(evidence.noise, evidence.secrets))
    if evidence.exit_code is not None and evidence.is_confined and (line := refused_write(evidence.stderr)):
        return Fault.STOPPED_BY_SANDBOX.at(name, line=redact(line, evidence.secrets))
    if evidence.exit_code is not None:
        return (Fault.EXITED if evidence.was_connected else Fault.CRASHED).at(name, code=_code(evidence))
    for pattern, fault in _BY_TEXT:
        if pattern.search(text):
            return fault.at(name, host=_host(declaration.url), program=declaration.command, path="PATH")
    if evidence.status in _NOT_THIS_TRANSPORT and not evidence.was_connected:
        return Fault.WRONG_TRANSPORT.at(name, transport=declaration.transport)
    if evidence.status:
        return _BY_STATUS.get(evidence.status, Fault.HTTP_FAILED).at(name, status=evidence.status)
    if evidence.timed_out_after:
        return Fault.TIMED_OUT.at(name, seconds=f"{evidence.timed_out_after:g}")
    if evidence.was_connected:
        return Fault.CONNECTION_LOST.at(name)
    return Fault.SERVER_FAILED.at(name, reason=text.partition("\n")[0])


def causes_of(error: BaseException | None, depth: int = 0) -> Iterator[BaseException]:
    """Yields an error and its causes.

    The SDK's failures come wrapped in nested groups, and the real reason is often a cause of a cause.
    """
    if error is None or depth > DEEPEST_CAUSE:
        return
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from causes_of(inner, depth + 1)
    elif isinstance(error, Exception):
        yield error
        yield from causes_of(error.__cause__ or error.__context__, depth + 1)


def _code(evidence: Evidence) -> str:
    code = evidence.exit_code or 0
    return f"{code} ({signal.strsignal(-code)})" if code < 0 else str(code)


def _host(url: str) -> str:
    try:
        return urlsplit(url).netloc.rpartition("@")[2]
    except ValueError:
        return ""
