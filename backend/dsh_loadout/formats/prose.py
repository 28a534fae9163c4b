"""Tells a document's prose from its code, and keeps names, code and addresses out of a translator's hands."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
# Inline code, addresses, placeholders, tags, and words that are plainly identifiers or paths.
_VERBATIM = re.compile(
    r"(?<!`)`++[^`]++`+|\]\([^)\]\s]*+\)|https?://[!-~]+|\$\{?\w+\}?|</?\w[^<>\n]{0,200}>"
    r"|(?<![\w/.~-])[A-Za-z0-9.~-]*+[_/][A-Za-z0-9_./-]+|⟦\d+⟧"
)
_MARK = re.compile(r"⟦(\d+)⟧")
_HAN = re.compile("[\u3400-\u9fff]")


def passages(text: str) -> Iterator[tuple[str, bool]]:
    """Yields each paragraph and each block of code, with whether it is prose."""
    paragraph: list[str] = []
    lines = iter([*text.splitlines(), ""])
    for line in lines:
        opening = _FENCE.match(line)
        if line.strip() and not opening:
            paragraph.append(line)
            continue
        if paragraph:
            yield "\n".join(paragraph), not paragraph[0].startswith(("    ", "\t"))
            paragraph = []
        if opening:
            yield "\n".join([line, *_until_closed(lines, opening[1])]).removesuffix("\n"), False


def with_placeholders(prose: str) -> tuple[str, list[str]]:
    """Replaces each part that must not be translated with a numbered mark. Also returns those parts."""
    parts: list[str] = []

    def mark(match: re.Match[str]) -> str:
        parts.append(match[0])
        return f"⟦{len(parts) - 1}⟧"

    return _VERBATIM.sub(mark, prose), parts


def without_placeholders(translation: str, parts: list[str]) -> str | None:
    """Puts the parts back in place of their marks. Returns None if a mark was lost or made up."""
    if sorted(_MARK.findall(translation)) != sorted(map(str, range(len(parts)))):
        return None
    return _MARK.sub(lambda match: parts[int(match[1])], translation)


def is_foreign(prose: str, language: str) -> bool:
    latin_words = len(re.findall(r"[A-Za-z]{2,}", prose))
    if language == "zh":
        return latin_words > len(_HAN.findall(prose))
    return sum(letter.isalpha() and not letter.isascii() for letter in prose) > latin_words


def _until_closed(lines: Iterator[str], fence: str) -> Iterator[str]:
    for line in lines:
        yield line
        if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            return
