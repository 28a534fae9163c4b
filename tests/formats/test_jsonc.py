import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.jsonc import parse
from dsh_loadout.wire.problems import Fault, Refusal

awkward_text = st.text('/*\\",]}\n é')
values = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 99) | awkward_text,
    lambda inner: st.lists(inner) | st.dictionaries(awkward_text, inner),
)


@given(values)
def test_comments_and_a_trailing_comma_change_no_value(value):
    lines = json.dumps(value, indent=1).splitlines()
    commented = "".join(f'/* "a, ] */ {line} // b" */\n' for line in lines)
    assert parse(f"[{commented},]", "file") == [value]


def test_a_syntax_error_names_its_line_and_quotes_none_of_the_file():
    with pytest.raises(Refusal) as caught:
        parse('{\n/* 中文\n中文中文中文中文 */\n"key": planted\n\n\n}', "file")
    assert caught.value.problem.facts["line"] == "4"
    assert "planted" not in caught.value.problem.message


def test_nesting_at_the_limit_is_read():
    assert str(parse("[" * 64 + "]" * 64, "file")).count("[") == 64


@pytest.mark.parametrize("depth", [65, 500_000])
def test_nesting_past_the_limit_is_refused(depth):
    with pytest.raises(Refusal) as caught:
        parse("[" * depth + "]" * depth, "file")
    assert caught.value.problem.code is Fault.TOO_DEEP
