"""Flattens `$ref`, `allOf`, `anyOf` and `oneOf` at the top of a tool's input schema, where providers refuse them.

The flat schema lists the arguments of every alternative, and requires only those that all of them require. Which go
together is said in its description, and left to the server to check.
"""

from typing import Any
from urllib.parse import unquote

import msgspec

from dsh_loadout.formats.schemas import DEEPEST, MOST_NODES, MOST_REFERRED_CHARACTERS, Json

_CHOICES = {"anyOf": "at least one", "oneOf": "exactly one"}
_COMBINING = ("$ref", "allOf", *_CHOICES)
# These are made afresh, or speak of parts that are gone.
_DROPPED = (*_COMBINING, "$defs", "definitions", "discriminator", "required")


def flat(schema: Json) -> Json:
    """Returns the schema as one object with properties. One that is already so is returned itself."""
    if not any(key in schema for key in _COMBINING):
        return schema
    flattener = _Flattener(schema)
    merged = flattener.merged(schema, 0)
    kept = {key: value for key, value in schema.items() if key not in _DROPPED}
    result = kept | {"type": "object"} | {key: value for key, value in merged.items() if value or key == "properties"}
    return flattener.with_definitions(result)


class _Flattener:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._budget = MOST_NODES
        self._following: list[str] = []

    def merged(self, schema: Any, depth: int) -> Json:
        """Returns the `properties`, `required` and `description` that a schema and its parts add up to."""
        self._budget -= 1
        if not isinstance(schema, dict) or depth > DEEPEST or self._budget < 0:
            schema = {}
        parts = [
            {
                "properties": _member(schema, "properties", dict),
                "required": [name for name in _member(schema, "required", list) if isinstance(name, str)],
                "description": _member(schema, "description", str),
            }
        ]
        if (reference := _member(schema, "$ref", str)) and reference not in self._following:
            self._following.append(reference)
            parts.append(self.merged(self._target(reference), depth + 1))
            self._following.pop()
        parts += [self.merged(part, depth + 1) for part in _member(schema, "allOf", list)]
        for key, how_many in _CHOICES.items():
            if options := [each for each in _member(schema, key, list) if _may_be_object(each)]:
                parts.append(_either([self.merged(option, depth + 1) for option in options], how_many))
        return {
            "properties": {name: _combined("allOf", forms) for name, forms in _forms(parts).items()},
            "required": list(dict.fromkeys(name for part in parts for name in part["required"])),
            "description": " ".join(dict.fromkeys(part["description"] for part in parts if part["description"])),
        }

    def with_definitions(self, schema: Json) -> Json:
        """Adds what the flat schema still refers to. A reference into a part that is gone gets a definition."""
        moved: Json = {}
        names: dict[str, str] = {}
        waiting: list[str] = []

        def repointed(value: Any) -> Any:
            if isinstance(value, list):
                return [repointed(item) for item in value]
            if not isinstance(value, dict):
                return value
            copy = {key: repointed(item) for key, item in value.items()}
            if (reference := _member(value, "$ref", str)).startswith("#/"):
                if reference not in names:
                    last = reference.rpartition("/")[2]
                    is_fit = last.isidentifier() and last not in names.values()
                    names[reference] = last if is_fit else f"part-{len(names)}"
                    waiting.append(reference)
                copy["$ref"] = f"#/$defs/{names[reference]}"
            return copy

        result: Json = repointed(schema)
        size = 0
        while waiting:
            reference = waiting.pop()
            target = self._target(reference) if size < MOST_REFERRED_CHARACTERS else {}
            size += len(msgspec.json.encode(target))
            moved[names[reference]] = repointed(target)
        return result | ({"$defs": moved} if moved else {})

    def _target(self, reference: str) -> Json:
        target: Any = self._root if reference.startswith("#/") else None
        for step in unquote(reference).split("/")[1:]:
            members = {str(index): item for index, item in enumerate(target)} if isinstance(target, list) else target
            target = members.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(members, dict) else None
        return target if isinstance(target, dict) else {}


def _member(schema: Json, key: str, kind: type) -> Any:
    return schema[key] if isinstance(schema.get(key), kind) else kind()


def _may_be_object(schema: Any) -> bool:
    kind = schema.get("type", "object") if isinstance(schema, dict) else None
    return "object" in (kind if isinstance(kind, list) else [kind])


def _forms(parts: list[Json]) -> dict[str, list[Any]]:
    """Returns the different schemas that the parts have for each property."""
    forms: dict[str, dict[bytes, Any]] = {}
    for part in parts:
        for name, form in part["properties"].items():
            forms.setdefault(name, {})[msgspec.json.encode(form, order="sorted")] = form
    return {name: list(each.values()) for name, each in forms.items()}


def _combined(keyword: str, forms: list[Any]) -> Any:
    return forms[0] if len(forms) == 1 else {keyword: forms}


def _either(options: list[Json], how_many: str) -> Json:
    if len(options) == 1:
        return options[0]
    shared = [name for name in options[0]["required"] if all(name in option["required"] for option in options)]
    sets = " or ".join(dict.fromkeys(map(_described, options)))
    return {
        "properties": {name: _combined("anyOf", forms) for name, forms in _forms(options).items()},
        "required": shared,
        "description": f"Give {how_many} of these sets of arguments: {sets}.",
    }


def _described(option: Json) -> str:
    """Names an alternative's arguments, with the value of any that selects it, and `?` after an optional one."""
    words = []
    for name in dict.fromkeys([*option["required"], *option["properties"]]):
        form = option["properties"].get(name)
        values = ([form["const"]] if "const" in form else _member(form, "enum", list)) if isinstance(form, dict) else []
        fixed = f"={msgspec.json.encode(values[0]).decode()}" if len(values) == 1 else ""
        words.append(f"{name}{'' if name in option['required'] else '?'}{fixed}")
    return f"({': '.join(filter(None, [', '.join(words), option['description']]))})"
