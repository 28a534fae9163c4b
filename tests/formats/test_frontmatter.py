import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.frontmatter import Frontmatter, split


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Use when: asked", "Use when: asked"),
        ("Use when: issue #4 is open", "Use when: issue #4 is open"),
        ("[--a] [--b]", "[--a] [--b]"),
        ("[file]", "[file]"),
        ("no", "no"),
        ("1.10", "1.10"),
        ("Writes C# # a comment", "Writes C#"),
        ('"quoted" and then not', '"quoted" and then not'),
        ("'it''s'", "it's"),
        (r'"caf\u00e9 \ud83d\ude80"', "café 🚀"),
        (r'"C:\path\with no escapes"', r"C:\path\with no escapes"),
        (">-\n  folded\n  # not a comment\n# a comment", "folded # not a comment"),
        ("|\r\n  one\r\n  two", "one two"),
        ("first line\nsecond line, not indented", "first line second line, not indented"),
        ("~", ""),
    ],
)
def test_a_value_is_read_as_the_text_that_its_author_meant(written, expected):
    front = Frontmatter(f"before: x\nkey: {written}\nafter: y")
    assert front.text("before") == "x"
    assert front.text("key") == expected
    assert front.text("after") == "y"


@given(
    st.dictionaries(st.sampled_from(["name", "description", "argument-hint"]), st.text(), min_size=1),
    st.sampled_from([None, '"', "'", "|", ">"]),
    st.booleans(),
)
def test_whatever_a_yaml_writer_writes_is_read_back(values, style, unicode):
    front = Frontmatter(yaml.safe_dump(values, default_style=style, allow_unicode=unicode, width=30))
    assert {key: front.text(key) for key in values} == {key: " ".join(text.split()) for key, text in values.items()}


def test_a_nested_key_is_not_taken_for_a_top_level_one():
    assert Frontmatter("metadata:\n  name: inner\nname: outer\nname: again").text("name") == "outer"


@pytest.mark.parametrize("written", ["a b", "a, b", "[a, b]", "\n  - a\n  - b", "\n- 'a'\n- b"])
def test_a_list_of_words_may_be_written_in_any_usual_way(written):
    assert Frontmatter(f"arguments: {written}").words("arguments") == ["a", "b"]


@pytest.mark.parametrize(
    ("document", "parts"),
    [
        ("---\na: 1\n---\nbody\n---\nmore", ("a: 1", "body\n---\nmore")),
        ("\n--- \r\na: 1\r\n--- \r\nbody", ("a: 1", "body")),
        ("---\na: 1\n---", ("a: 1", "")),
        ("---\n---\nbody", ("", "body")),
        ("---\nnever closed", (None, "---\nnever closed")),
        ("text\n---\na: 1\n---\n", (None, "text\n---\na: 1\n---\n")),
    ],
)
def test_a_document_splits_into_frontmatter_and_body(document, parts):
    assert split(document) == parts
