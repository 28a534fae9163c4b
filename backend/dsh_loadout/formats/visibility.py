"""Finds and reveals characters that a model reads and a person does not see."""

import re

# Zero-width and direction marks, and the tag characters. Joiners and variation selectors are left to emoji and to
# scripts that need them, unless they come in runs. A byte-order mark counts anywhere but at the start of a line.
_HIDDEN = re.compile(
    "[\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\U000e0000-\U000e007f\U000e0100-\U000e01ef]"
    "|(?<=[^\n])\ufeff|[\u200c\u200d\ufe00-\ufe0f]{3,}"
)


def hidden_characters(text: str) -> list[str]:
    return list(dict.fromkeys(f"U+{ord(found[0]):04X}" for found in _HIDDEN.findall(text)))


def made_visible(text: str) -> str:
    return _HIDDEN.sub(lambda match: "".join(f"<U+{ord(character):04X}>" for character in match[0]), text)
