"""Encodes and decodes JSON whose texts may have half a character, which JavaScript allows and UTF-8 does not.

A text that was cut inside an emoji has one, and so does a file name that is not UTF-8.
"""

import json
import re
from typing import Any, TypeVar

import msgspec

Value = TypeVar("Value")

# An escaped backslash and a whole pair are matched too, so that neither is taken for the start of a lone half.
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?P<half>ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)


def encode(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace")


def decode(text: str, decoder: msgspec.json.Decoder[Value]) -> Value:
    """Decodes a text, with the replacement character in place of each half of one."""
    try:
        return decoder.decode(text)
    except msgspec.DecodeError:
        return decoder.decode(_ESCAPE.sub(lambda match: "\ufffd" if match["half"] else match[0], text))
