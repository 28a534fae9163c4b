"""Gives every failure the one error shape."""

import logging
import re
from http import HTTPStatus
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException

from dsh_loadout.formats.redaction import redact, redact_problem
from dsh_loadout.system.limits import DOCUMENT_DEPTH, REQUEST_BYTES, in_mib
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.replies import Failure, FieldError

_CONFLICTS = (
    Fault.FILE_CHANGED,
    Fault.FILE_LOCKED,
    Fault.NAME_TAKEN,
    Fault.SOURCE_CHANGED,
    Fault.SOURCE_EXISTS,
    Fault.STATE_DAMAGED,
    Fault.STATE_TOO_NEW,
    Fault.UNDO_CONFLICT,
)
STATUSES = dict.fromkeys(_CONFLICTS, HTTPStatus.CONFLICT) | {
    Fault.UNAUTHORIZED: HTTPStatus.UNAUTHORIZED,
    Fault.FOREIGN_REQUEST: HTTPStatus.FORBIDDEN,
    Fault.NOT_FOUND: HTTPStatus.NOT_FOUND,
    Fault.NOT_JSON: HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    Fault.INTERNAL: HTTPStatus.INTERNAL_SERVER_ERROR,
}
_NAMED_FIELD = re.compile(r"field `([^`]+)`")

log = logging.getLogger(__name__)


def failure(problem: Problem, fields: list[FieldError] | None = None) -> Failure:
    return Failure(
        ok=False, error=problem.message, code=problem.code, hint=problem.hint, fields=fields or [], problem=problem
    )


def on_error(request: Request[Any, Any, Any], error: Exception) -> Response[Failure]:
    path = request.scope["path"]
    status: int | None = None
    fields: list[FieldError] = []
    if isinstance(error, Refusal):
        problem = redact_problem(error.problem)
        fields = [FieldError(error.field, problem.message)] if error.field else []
    elif isinstance(error, RecursionError):
        problem = Fault.TOO_DEEP.at(path, limit=DOCUMENT_DEPTH)
    elif isinstance(error, HTTPException) and error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
        status, fields = error.status_code, _fields(error)
        reason = "; ".join(f"{item.field}: {item.message}" for item in fields) or error.detail
        problem = {
            404: Fault.NOT_FOUND.at(path, name=path),
            413: Fault.TOO_LARGE.at(path, limit=in_mib(REQUEST_BYTES)),
        }.get(status) or Fault.BAD_REQUEST.at(path, reason=redact(reason))
    else:
        log.error("%s failed", path, exc_info=error)
        problem = Fault.INTERNAL.at(path, reason=type(error).__name__)
    return Response(failure(problem, fields), status_code=status or STATUSES.get(problem.code, HTTPStatus.BAD_REQUEST))


def _fields(error: HTTPException) -> list[FieldError]:
    fields = []
    for item in error.extra if isinstance(error.extra, list) else []:
        message = str(item.get("message", ""))
        named = _NAMED_FIELD.search(message)
        fields.append(FieldError(named[1] if named else str(item.get("key", "")), message))
    return fields
