"""Converts a tool call's arguments from text, and its result to text."""

import msgspec

from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.servers import Json


def parse_arguments(typed: str) -> Json:
    try:
        return msgspec.json.decode(typed or "{}", type=Json)
    except msgspec.DecodeError:
        raise Fault.BAD_FIELD.refusal("JSON", field="arguments", expected=Phrase.OBJECT) from None


def text_of(block: Json) -> str:
    """Returns a content block's text, or a note of its type if it has none."""
    inner = block.get("resource", block)
    if "text" in inner:
        return str(inner["text"])
    return f"[{inner.get('mimeType') or block.get('type')}: {inner.get('uri', 'not shown')}]"
