from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.harness.link import bridge_row, linked, unlinked
from dsh_loadout.wire.problems import Refusal

PATH = Path("cordis.patch.yml")
OURS = {"insert": [bridge_row()]}


def operations(content):
    return yaml.load(content, yaml.BaseLoader)


@pytest.mark.parametrize(
    "before",
    [
        "[]",
        "# Mine\n[]\n# Also mine\n",
        "[ ] # empty\n",
        "\ufeff# 中文 🚀\r\n- id: a\r\n  disabled: true\r\n",
        "- id: '@acme/tool'\n  config:\n    key: !!js process.env.KEY ?? `a${1}`",
        "---\n  - id: a\n\n  # - id: b\n...\n",
        '[\n  {"id": "a", "disabled": true}\n]\n',
        "[{id: a}, ]",
        "- &row {id: a}\n- *row\n",
        "- id: a\n  disabled: !!js |\n    a &&\n    b\n",
        "- id: a\n  disabled: !!js |\n    a &&\n    b",
        "- id: a\n# The end, with no line break",
    ],
)
def test_linking_adds_one_row_and_unlinking_restores_every_byte(before):
    after = linked(before.encode(), PATH)
    assert [item for item in operations(after) if item != OURS] == operations(before)
    assert operations(after).count(OURS) == 1
    assert linked(after, PATH) == after
    assert unlinked(after, PATH) == before.encode()


rows = st.lists(
    st.fixed_dictionaries({"id": st.text(), "config": st.dictionaries(st.text(), st.text(), max_size=2)}), max_size=3
)


@given(rows, st.sampled_from([None, True, False]), st.sampled_from([None, "|", '"']), st.booleans())
def test_any_list_that_a_yaml_writer_makes_survives_link_and_unlink(items, flow, style, crlf):
    before = yaml.safe_dump(items, default_flow_style=flow, default_style=style, line_break="\r\n" if crlf else "\n")
    after = linked(before.encode(), PATH)
    assert [item for item in operations(after) if item != OURS] == items
    assert unlinked(after, PATH) == before.encode()


def test_a_file_that_we_created_is_removed_again():
    assert unlinked(linked(None, PATH), PATH) is None


def test_what_the_user_added_to_our_file_stays():
    assert operations(unlinked(linked(None, PATH) + b"- id: theirs\n", PATH)) == [{"id": "theirs"}]


@pytest.mark.parametrize("before", [b"", b"# Only a comment\n"])
def test_unlinking_never_leaves_a_file_that_the_harness_cannot_boot_with(before):
    assert unlinked(linked(before, PATH), PATH) == before + b"[]\n"


def test_our_row_is_found_after_someone_has_reformatted_it_among_others():
    before = (
        "- insert:\n    - id: dsh-loadout\n      name: /old/index.js\n    # Theirs\n    - id: other\n      name: x\n"
    )
    theirs = "- insert:\n    # Theirs\n    - id: other\n      name: x\n"
    assert unlinked(before.encode(), PATH) == theirs.encode()
    assert operations(linked(before.encode(), PATH)) == [*operations(theirs), OURS]


@pytest.mark.parametrize("before", [b"[]\n- id: a\n", b"id: a\n", b"- a\n---\n- b\n", b"\xff\xfe", b"[" * 100_000])
def test_a_file_that_is_not_one_list_is_refused(before):
    with pytest.raises(Refusal):
        linked(before, PATH)
