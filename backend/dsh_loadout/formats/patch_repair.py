"""Finds what in a patch file would stop the harness booting, and comments out just that."""

import re

import yaml

from dsh_loadout.formats.patchfile import PatchFile
from dsh_loadout.wire.problems import Refusal

_NOTE = "# Set aside by dsh-loadout doctor, because the harness could not read it:"
_KNOWN_TAG = re.compile(r"tag:yaml\.org,2002:(?:js|str|int|float|bool|null|seq|map|merge)")


def boot_fault(text: str) -> str | None:
    try:
        PatchFile(text, "")
    except Refusal as refusal:
        return refusal.problem.message
    root = yaml.compose(text, yaml.BaseLoader)
    if root is None:
        return "It has no list. An empty one is written []."
    nodes, seen = [root], set()
    while nodes:
        node = nodes.pop()
        line = node.start_mark.line + 1
        if not _KNOWN_TAG.fullmatch(node.tag):
            return f"Line {line} has an unknown tag."
        if id(node) in seen or isinstance(node, yaml.ScalarNode):
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            if len({str(key.value) for key, _ in node.value}) < len(node.value):
                return f"The mapping at line {line} has a key twice."
            nodes += [value for _, value in node.value]
        else:
            nodes += node.value
    stray = next((item for item in root.value if not isinstance(item, yaml.MappingNode)), None)
    return f"The item at line {stray.start_mark.line + 1} is not a mapping." if stray else None


def repaired(text: str) -> str:
    """Every operation that can be read stays as it is, and no line is lost."""
    newline = "\r\n" if "\r\n" in text else "\n"
    kept, has_list = "", False
    # Each part begins with a line that is not indented, a comment or blank.
    for part in re.split(r"(?m)^(?=[^\s#])", text if text.endswith("\n") or not text else text + newline):
        if part.startswith("-") and boot_fault(kept + part) is None:
            kept, has_list = kept + part, True
        elif re.search(r"(?m)^\s*[^\s#]", part):
            printable = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", "\ufffd", part)
            kept += _NOTE + newline + "".join(f"# {line}" for line in printable.splitlines(keepends=True))
        else:
            kept += part
    return kept if has_list else f"{kept}[]{newline}"
