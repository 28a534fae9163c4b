"""Reads TOML within the limits."""

import re
import tomllib
from typing import Any

from dsh_loadout.formats.values import is_too_deep
from dsh_loadout.system.limits import DOCUMENT_DEPTH
from dsh_loadout.wire.problems import Fault

_KEY_PART = r"""[\w-]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'"""
# The parser's time and memory grow with the square of a dotted key's length.
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+(?:{_KEY_PART})[ \t]*+){{{DOCUMENT_DEPTH}}}")
_LINE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    too_deep = Fault.TOO_DEEP.refusal(origin, limit=DOCUMENT_DEPTH)
    if _DEEP_KEY.search(text):
        raise too_deep
    try:
        document = tomllib.loads(text)
    except RecursionError as error:
        raise too_deep from error
    except ValueError as error:
        place = _LINE.search(str(error))
        line = (place[1] or text.rstrip().count("\n") + 1) if place else "?"
        raise Fault.BAD_SYNTAX.refusal(origin, line=line, reason=_LINE.sub("", str(error))) from error
    if is_too_deep(document):
        raise too_deep
    return document
