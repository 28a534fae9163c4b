import pytest

from dsh_loadout.formats.names import mount_name, tool_name
from dsh_loadout.formats.schemas import plain


def test_a_schema_is_said_again_in_the_keywords_that_ptc_knows():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    properties = {
        "size": {"type": ["integer", "null"], "minimum": 1, "description": "How many"},
        "mode": {"enum": ["a", "b"]},
        "tree": {"allOf": [{"$ref": "#/$defs/Node"}]},
    }
    schema = {
        "$schema": "x",
        "type": "object",
        "properties": properties,
        "required": ["size", "absent"],
        "$defs": {"Node": node},
    }
    assert plain(schema) == {
        "type": "object",
        "required": ["size"],
        "properties": {
            "size": {"oneOf": [{"type": "integer"}, {"type": "null"}], "description": "How many (minimum: 1)"},
            "mode": {"type": "string", "enum": ["a", "b"]},
            "tree": {"type": "object", "properties": {"next": {}}},
        },
    }


def test_a_schema_that_would_unfold_without_end_stays_small():
    levels = {
        f"L{n}": {"type": "object", "properties": {key: {"$ref": f"#/d/L{n + 1}"} for key in "abcdefghij"}}
        for n in range(20)
    }
    assert len(str(plain({"$ref": "#/d/L0", "d": levels}))) < 100_000


@pytest.mark.parametrize(
    ("suite", "key", "mount"), [(None, "my server!", "my_server"), ("kit", "_a__b", "kit__a_b"), (None, "中", "server")]
)
def test_a_mount_name_is_cleaned(suite, key, mount):
    assert mount_name(suite, key) == mount


def test_a_name_past_its_limit_is_cut_and_stays_distinct():
    assert len(mount_name("s" * 20, "k" * 20)) == 32
    assert tool_name("m", "t" * 56) == "mcp__m__" + "t" * 56
    names = {tool_name("m", raw) for raw in ("t" * 57, "t" * 58, "a b", "a_b")}
    assert len(names) == 4
    assert max(map(len, names)) == 64
