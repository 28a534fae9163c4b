import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.jsonc import parse
from dsh_loadout.formats.jsonc_edit import with_value

texts = st.text('a/*\\",]}\n é', max_size=3)
values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("abc") | texts, inner, max_size=4),
)
objects = st.dictionaries(st.sampled_from("abc"), values)


@given(objects, objects, st.sampled_from([None, 1, "\t"]), st.sampled_from(["", " // note", " /* , */"]), st.booleans())
def test_any_file_comes_to_hold_any_value_and_keeps_what_is_around_it(old, new, indent, comment, crlf):
    newline = "\r\n" if crlf else "\n"
    text = "".join(f"{line}{comment}{newline}" for line in ["// top", *json.dumps(old, indent=indent).split("\n")])
    assert with_value(text, old, "file") == text
    edited = with_value(text, new, "file")
    assert json.dumps(parse(edited, "file"), sort_keys=True) == json.dumps(new, sort_keys=True)
    assert edited.startswith("// top")
    assert edited.endswith(f"}}{comment}{newline}")
    assert not crlf or edited.count("\n") == edited.count("\r\n")


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("", {"a": 1}, '{\n  "a": 1\n}\n'),
        ('{\n    "a": 1 // one\n}', {"a": 1, "b": [2]}, '{\n    "a": 1, // one\n    "b": [\n        2\n    ]\n}'),
        ('{\n  "a": 1, // one\n  // Section\n  "b": 2 // two\n}', {"a": 1}, '{\n  "a": 1 // one\n  // Section\n}'),
        ('{"a": 1, "a": 2}', {}, "{}"),
    ],
)
def test_an_edit_follows_the_files_own_style(before, value, after):
    assert with_value(before, value, "file") == after
