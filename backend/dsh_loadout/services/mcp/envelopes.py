"""Finds out whose reply a message is without decoding it, so that one that cannot be read fails only its own call."""

import re
from typing import Any, NamedTuple

import msgspec

from dsh_loadout.system.limits import MESSAGE_BYTES, SKIPPED_MESSAGE_BYTES

# The short members of a message stand before and after its one long member, within this much of each end.
EDGE_BYTES = 4096
# These are the codes of the errors that stand in for such a reply. They are outside JSON-RPC's reserved range.
TOO_LARGE, UNREADABLE = -41301, -41302

_REASONS = {TOO_LARGE: "The reply is too large", UNREADABLE: "The reply is not valid JSON-RPC"}
_STRING = rb'"(?:[^"\\]|\\.)*+"'
_MEMBER = rb"\s*+%s\s*+:\s*+(?:%s|[\w.+-]++)\s*+" % (_STRING, _STRING)
_FIRST_MEMBERS = re.compile(rb"[^{]*+\{((?:%s,)*+)" % _MEMBER)
_LAST_MEMBERS = re.compile(rb",((?:%s,)*+%s)\}[^{}]*+\Z" % (_MEMBER, _MEMBER))
_EVENT_FIELD = re.compile(rb"[\r\n]+data:")


class Envelope(NamedTuple):
    """Describes a JSON-RPC message. `call` is the id of the request that it answers, if that could be found."""

    call: int | str | None
    is_request_or_notification: bool


def envelope_of(message: bytes | bytearray) -> Envelope:
    """Reads the members at the two ends of a message, which may be the data of a server-sent event."""
    first = _FIRST_MEMBERS.match(_EVENT_FIELD.sub(b"", message[:EDGE_BYTES]))
    last = _LAST_MEMBERS.search(_EVENT_FIELD.sub(b"", message[-EDGE_BYTES:]))
    members = _members(first[1][:-1] if first else b"") | _members(last[1] if last else b"")
    call = members.get("id")
    is_reply = "jsonrpc" in members and "method" not in members and isinstance(call, int | str)
    return Envelope(call if is_reply else None, "method" in members)


def stand_in(call: int | str | None, code: int) -> bytes:
    """Returns the error that takes the place of a reply. With no `call`, it answers the HTTP request that it is for."""
    return msgspec.json.encode({"jsonrpc": "2.0", "id": call, "error": {"code": code, "message": _REASONS[code]}})


class PendingMessage:
    """Gathers one message from its pieces. Once it is past the limit, only its two ends are kept."""

    def __init__(self) -> None:
        self.content = bytearray()
        self._size = 0

    @property
    def is_oversized(self) -> bool:
        return self._size > MESSAGE_BYTES

    @property
    def is_endless(self) -> bool:
        return self._size > SKIPPED_MESSAGE_BYTES

    def add(self, piece: bytes) -> None:
        self._size += len(piece)
        self.content += piece
        if self.is_oversized:
            del self.content[EDGE_BYTES:-EDGE_BYTES]


def _members(text: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(b"{%s}" % text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError):
        return {}
