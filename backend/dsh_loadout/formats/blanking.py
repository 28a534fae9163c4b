"""Takes out of a declaration whatever could be a secret, for the copies of it that our own files keep.

Far more goes than a page masks, since nobody has been asked about these values.
"""

import re
from typing import Any

from dsh_loadout.formats.credentials import (
    Leaf,
    Span,
    credentials_in,
    credentials_of,
    is_expansion,
    is_flag,
    is_path,
    is_reference,
    joined,
    leaves,
    with_leaves,
)
from dsh_loadout.formats.redaction import MASK, masked

_OF_VALUES = {"env", "environment", "headers", "http_headers", "initializationOptions", "configuration", "settings"}
_SCRIPT = re.compile(r"[\w./${}-]+\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|ps1|jar)")
_SETTING = re.compile(r"true|false|\d{0,2}")
_DEFAULTED = re.compile(r"\$\{\w+:-([^}]+)\}")
_VALUE = r"""(?P<value>"[^"]*+"|'[^']*+'|[^\s"';&|]++)"""
# In a line for a shell: what is assigned, what follows a long flag, and a header's value.
_NAMED_VALUES = [
    re.compile(pattern)
    for pattern in (
        rf"(?<=\w)=(?!=){_VALUE}",
        rf"(?<!\S)--[\w-]++ ++(?![-<>]){_VALUE}",
        r"""(?<!\S)-H ++["']?[\w-]++: *+(?P<value>[^"'\n]++)""",
        r"\b(?:Bearer|Basic) ++(?P<value>[^\s\"']++)",
        r"(?i:token|secret|passw(?:or)?d|key|auth|authorization|cookie|credential)s?: *+(?P<value>[^\s\"']++)",
    )
]


def blanked(declaration: Any, *, keeps_code: bool) -> Any:
    """Masks the value of each variable, header and argument. Flags, switches, paths and references stay.

    With `keeps_code`, a shell's line loses only its named values, so that it can still be run and compared.
    """
    return with_leaves(
        declaration,
        {leaf.steps: text for leaf in leaves(declaration) if (text := _kept(leaf, keeps_code)) != leaf.text},
    )


def _kept(leaf: Leaf, keeps_code: bool) -> str:
    if _OF_VALUES.intersection(leaf.steps[:-1]):
        return leaf.text if not leaf.text or is_reference(leaf.text) else MASK
    if "args" in leaf.steps:
        return leaf.text if _is_harmless(leaf.text) and not credentials_of(leaf) else MASK
    if leaf.name in ("command", "bash") and not keeps_code and not all(map(_is_harmless, leaf.text.split()[1:])):
        return MASK
    named = (match for pattern in _NAMED_VALUES for match in pattern.finditer(leaf.text))
    spans = [Span(*match.span("value")) for match in named if not _is_harmless(match["value"])]
    return masked(leaf.text, joined([*spans, *credentials_of(leaf), *credentials_in(leaf.text)]))


def _is_harmless(word: str) -> bool:
    word = word.replace('"', "").replace("'", "")
    word = default[1] if (default := _DEFAULTED.fullmatch(word)) else word
    is_switch = is_flag(word) and (word.startswith("--") or len(word) == len("-y"))
    return is_switch or is_path(word) or is_expansion(word) or bool(_SETTING.fullmatch(word) or _SCRIPT.fullmatch(word))
