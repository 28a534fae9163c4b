import pytest
from jsonschema import Draft202012Validator

from dsh_loadout.formats.flat_schemas import flat

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
ADD = {"properties": {"do": {"const": "add"}, "title": TEXT}, "required": ["do", "title"]}
DROP = {"properties": {"do": {"enum": ["drop"]}, "id": NUMBER}, "required": ["do"], "additionalProperties": False}


def accepts(schema, arguments):
    return Draft202012Validator(schema).is_valid(arguments)


def test_a_schema_that_combines_only_below_its_top_is_left_alone():
    schema = {"type": "object", "properties": {"a": {"anyOf": [TEXT, NUMBER]}}}
    assert flat(schema) is schema


def test_alternatives_require_only_what_all_require_and_are_described():
    schema = flat({"oneOf": [ADD, DROP]})
    assert schema["required"] == ["do"]
    assert schema["description"].endswith('(do="add", title) or (do="drop", id?).')
    assert [accepts(schema, {"do": word}) for word in ("add", "drop", "other")] == [True, True, False]


def test_alternatives_that_only_require_keep_the_schemas_own_properties():
    properties = {"a": TEXT, "b": TEXT}
    schema = flat({"properties": properties, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]})
    assert schema["properties"] == properties
    assert "required" not in schema


def test_an_optional_object_is_that_object():
    assert flat({"anyOf": [ADD, {"type": "null"}]}) == {"type": "object", **ADD}


def test_a_definition_that_refers_to_itself_is_kept_and_an_unused_one_is_not():
    node = {"properties": {"name": TEXT, "child": {"$ref": "#/definitions/Node"}}}
    schema = flat({"$ref": "#/definitions/Node", "definitions": {"Node": node, "Unused": TEXT}})
    assert list(schema["$defs"]) == ["Node"]
    assert not accepts(schema, {"child": {"child": {"name": 1}}})


def test_a_reference_into_an_alternative_still_resolves():
    schema = flat({"anyOf": [ADD, {"properties": {"note": {"$ref": "#/anyOf/0/properties/title"}}}]})
    assert [accepts(schema, {"note": value}) for value in ("a", 1)] == [True, False]


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#"},
        {"$ref": "#/$defs/Missing"},
        {"$ref": "other.json"},
        {"$ref": 1, "anyOf": "no", "allOf": [None, True, {"properties": 1, "required": [{}]}], "oneOf": []},
        {"$ref": "#/$defs/A", "$defs": {"A": {"allOf": [{"$ref": "#/$defs/A"}] * 50}}},
    ],
)
def test_a_broken_or_endless_schema_becomes_any_object(schema):
    assert flat(schema) == {"type": "object", "properties": {}}
