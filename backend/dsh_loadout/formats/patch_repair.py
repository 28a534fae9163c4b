"""Finds what in a patch file would stop the harness booting, and comments out just that."""

import re

import yaml

from dsh_loadout.formats.patchfile import compose_patch
from dsh_loadout.system.limits import YAML_BYTES
from dsh_loadout.wire.phrases import Phrase, Phrased
from dsh_loadout.wire.problems import Fault, Problem, Refusal

# Each part is parsed by itself, and one with an alias again with all the anchors before it.
MOST_JUDGED_CHARACTERS = 2 * YAML_BYTES
# Starting the parser costs as much as reading this many.
PART_CHARACTERS = 32

_NOTE = "# Set aside by dsh-loadout doctor, because the harness could not read it:"
_KNOWN_TAG = re.compile(r"tag:yaml\.org,2002:(?:js|str|int|float|bool|null|seq|map|merge)")
# Each part begins with a line that is not indented, a comment or blank.
_PART_START = re.compile(r"^(?=[^\s#])", re.MULTILINE)
_OPERATION_START = re.compile(r"-\s")
_CONTENT = re.compile(r"^[^\S\n]*+[^\s#]", re.MULTILINE)
_ANCHOR_OR_ALIAS = re.compile(r"(?<![^\s\[{,])[&*][\w-]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def boot_fault(text: str, path: str) -> Problem | Phrased | None:
    """Returns why the harness could not boot with this text, or None.

    A file past our own limits is refused instead, because the harness may well read it.
    """
    try:
        root = compose_patch(text, path)
    except Refusal as refusal:
        if refusal.problem.code in (Fault.TOO_LARGE, Fault.TOO_DEEP):
            raise
        return refusal.problem
    if root is None:
        return Phrase.NO_LIST.of()
    nodes, seen = [root], set()
    while nodes:
        node = nodes.pop()
        line = node.start_mark.line + 1
        if not _KNOWN_TAG.fullmatch(node.tag):
            return Phrase.UNKNOWN_TAG.of(line=line)
        if id(node) in seen or isinstance(node, yaml.ScalarNode):
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
            if len(set(keys)) < len(keys):
                return Phrase.REPEATED_KEY.of(line=line)
            nodes += [value for _, value in node.value]
        else:
            nodes += node.value
    stray = next((item for item in root.value if not isinstance(item, yaml.MappingNode)), None)
    return Phrase.NOT_A_MAPPING.of(line=stray.start_mark.line + 1) if stray else None


def repaired(text: str, path: str) -> str:
    """Comments out the parts that cannot be read. Every other operation stays as it is, and no line is lost."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith("\n"):
        text += newline
    kept, has_list = [], False
    # Only through an anchor does one operation depend on another, so most are judged alone.
    anchored, judged = "", 0
    for part in _PART_START.split(text):
        is_tied = bool(_ANCHOR_OR_ALIAS.search(part))
        whole = anchored + part if is_tied else part
        judged += PART_CHARACTERS + len(whole)
        if judged > MOST_JUDGED_CHARACTERS:
            raise Fault.TOO_LARGE.refusal(path, limit=Phrase.REPAIR_LIMIT.of(count=f"{MOST_JUDGED_CHARACTERS:,}"))
        if _OPERATION_START.match(part) and boot_fault(whole, path) is None:
            kept.append(part)
            has_list = True
            anchored += part if is_tied and "&" in part else ""
        elif _CONTENT.search(part) or _UNPRINTABLE.search(part):
            lines = _UNPRINTABLE.sub("\ufffd", part).splitlines(keepends=True)
            kept += [_NOTE + newline, *(f"# {line}" for line in lines)]
        else:
            kept.append(part)
    return "".join(kept) + ("" if has_list else f"[]{newline}")
