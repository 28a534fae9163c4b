"""The JSONC and YAML editors, on layouts and values that no tidy writer makes."""

import json
from random import Random

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_loadout.formats.jsonc import parse
from dsh_loadout.formats.jsonc_edit import with_value
from dsh_loadout.formats.patchfile import PatchFile

texts = st.text(max_size=4) | st.text("a:#-'\"\\ \n\x7f\x85\u2028\ufeff\uffff😀", max_size=4)
texts |= st.sampled_from(["yes", "null", "1e3", "<<", "insert", "a\n"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**15), 10**15) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc") | texts, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(st.sampled_from("abc"), values)
GAPS = ["", "", " ", "\n", "\n\t", "\r\n", " // c\n", "/* c */", "/*\n,*/", "\n// }\n"]


def scattered(value, random):
    """As JSON with comments, odd spacing and trailing commas between any two tokens."""

    def spaced(text):
        return random.choice(GAPS) + text + random.choice(GAPS)

    if not isinstance(value, dict | list):
        return spaced(json.dumps(value, ensure_ascii=random.choice([True, False])))
    if isinstance(value, dict):
        ends, items = "{}", [f"{scattered(key, random)}:{scattered(item, random)}" for key, item in value.items()]
    else:
        ends, items = "[]", [scattered(item, random) for item in value]
    return spaced(ends[0] + ",".join(items) + spaced(random.choice(["", ","]) if items else "") + ends[1])


@settings(max_examples=100)
@given(objects, objects, objects, st.integers(0, 2**32).map(Random))
def test_a_json_member_that_is_not_changed_keeps_every_byte_in_any_layout(kept, old, new, random):
    untouched = f'"kept":{scattered(kept, random).strip()}'
    text = f'{{"edited":{scattered(old, random)},\n{untouched}\n}}'
    wanted = {"edited": new, "kept": kept}
    edited = with_value(text, wanted, "file")
    assert json.dumps(parse(edited, "file"), sort_keys=True) == json.dumps(wanted, sort_keys=True)
    assert untouched in edited


ROWS = ["", "[]\n", "- id: a # Mine\n", "  - id: a\n# End", '[{"id": "a"},\n]', "- id: a\r\n  config: |\r\n    x\r\n"]


@settings(max_examples=100)
@given(st.sampled_from(ROWS), texts, st.dictionaries(texts, values, max_size=3))
def test_any_override_reads_back_as_it_was_given_and_leaves_without_a_trace(before, name, config):
    operation = {"id": f"row{name}", "config": config}
    after = PatchFile(before, "file").with_operation(operation)
    assert yaml.safe_load(after) == [*(yaml.safe_load(before) or []), operation]
    assert PatchFile(after, "file").without_override(operation["id"], "config") == (before or "[]\n")
