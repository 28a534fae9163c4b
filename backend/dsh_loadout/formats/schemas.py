"""Makes a tool's JSON Schema fit to send: always an object, and for PTC sessions, only in the keywords they know."""

from typing import Any

from dsh_loadout.formats.redaction import as_text

Json = dict[str, Any]

# A schema can refer to itself, or unfold to any size. Past these, a part is simply "anything".
DEEPEST = 12
MOST_NODES = 2000
MOST_REFERRED_CHARACTERS = 1024 * 1024
_SCALARS = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string"}
_TYPES = {*_SCALARS.values(), "object", "array"}
# These have no place in a PTC type, so they are written into its description.
_DESCRIBED_KEYWORDS = (
    "format",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
)


def as_object(schema: Any) -> Json | None:
    """Returns the schema as an object schema, or None if it cannot be one.

    A provider rejects the whole request over one tool whose arguments are not an object.
    """
    schema = {} if schema is None else schema
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return None
    malformed = [
        key for key, kind in (("properties", dict), ("required", list)) if not isinstance(schema.get(key, kind()), kind)
    ]
    return {"type": "object"} | {key: value for key, value in schema.items() if key not in malformed}


def plain(schema: Json) -> Json:
    """Rewrites a schema in only the keywords that the harness knows.

    In PTC mode, one other keyword turns all of a tool's arguments into `unknown`.
    """
    return _Simplifier(schema).node(schema, 0)


class _Simplifier:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._budget = MOST_NODES
        self._referred_characters = 0
        self._following: list[str] = []

    def node(self, schema: Any, depth: int) -> Json:
        self._budget -= 1
        if not isinstance(schema, dict) or depth > DEEPEST or self._budget < 0:
            return {}
        notes = {key: schema[key] for key in ("description", "title") if isinstance(schema.get(key), str)}
        notes |= {key: schema[key] for key in ("default", "examples") if key in schema}
        if constraints := ", ".join(f"{key}: {as_text(schema[key])}" for key in _DESCRIBED_KEYWORDS if key in schema):
            notes["description"] = f"{notes.get('description', '')} ({constraints})".lstrip()
        return self._shape(schema, depth) | notes

    def _shape(self, schema: Json, depth: int) -> Json:
        parts = [self.node(part, depth + 1) for part in _list(schema.get("allOf"))]
        if isinstance(schema.get("$ref"), str):
            parts.append(self._referred(schema["$ref"], depth))
        values = [schema["const"]] if "const" in schema else _list(schema.get("enum"))
        options = _list(schema.get("oneOf") or schema.get("anyOf"))
        if values and all(type(value) in _SCALARS for value in values):
            kinds = dict.fromkeys(_SCALARS[type(value)] for value in values)
            combined = _either(
                [{"type": kind, "enum": [v for v in values if _SCALARS[type(v)] == kind]} for kind in kinds]
            )
        elif options and "properties" not in schema:
            combined = _either([self.node(option, depth + 1) for option in options])
        else:
            written = schema.get("type") or (
                "object" if "properties" in schema else "array" if "items" in schema else []
            )
            kinds = dict.fromkeys(as_text(kind) for kind in (written if isinstance(written, list) else [written]))
            combined = _either([self._typed(kind, schema, depth) for kind in kinds if kind in _TYPES])
        for part in parts:
            combined = _both(combined, part)
        return combined

    def _typed(self, kind: str, schema: Json, depth: int) -> Json:
        shape: Json = {"type": kind}
        if kind == "array" and isinstance(schema.get("items"), dict):
            shape["items"] = self.node(schema["items"], depth + 1)
        if kind == "object":
            if isinstance(schema.get("properties"), dict):
                shape["properties"] = {name: self.node(item, depth + 1) for name, item in schema["properties"].items()}
            listed = set(map(as_text, _list(schema.get("required"))))
            if required := [name for name in shape.get("properties", ()) if name in listed]:
                shape["required"] = required
            if isinstance(schema.get("additionalProperties"), bool):
                shape["additionalProperties"] = schema["additionalProperties"]
        return shape

    def _referred(self, reference: str, depth: int) -> Json:
        if reference in self._following or not reference.startswith("#"):
            return {}
        target: Any = self._root
        for step in reference.split("/")[1:]:
            target = target.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
        if self._referred_characters > MOST_REFERRED_CHARACTERS:
            return {}
        self._referred_characters += len(as_text(target))
        self._following.append(reference)
        shape = self.node(target, depth + 1)
        self._following.pop()
        return shape


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _either(options: list[Json]) -> Json:
    return {"oneOf": options} if len(options) > 1 else options[0] if options else {}


def _both(first: Json, second: Json) -> Json:
    if first.get("type") == second.get("type") == "object":
        properties = first.get("properties", {}) | second.get("properties", {})
        required = list(dict.fromkeys([*first.get("required", ()), *second.get("required", ())]))
        return {"type": "object", "properties": properties, "required": required}
    return first if "type" in first or "oneOf" in first else second
