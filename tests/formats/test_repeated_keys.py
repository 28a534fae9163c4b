"""A key that a JSON file has twice, when the file is read and when it is edited."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.jsonc import parse, parse_joined
from dsh_loadout.formats.repeated_keys import JOINED_CHARACTERS
from dsh_loadout.operations.json_files import edit_json_section
from dsh_loadout.wire.problems import Fault, Refusal

A, B = {"command": "a"}, {"command": "b"}


def filled(text):
    return text.replace("A", json.dumps(A)).replace("B", json.dumps(B))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"Stop": [A], "x": 1, "Stop": [B,],}', {"Stop": [A, B], "x": 1}),
        ('{"Stop": A, "St\\u006fp": [B]}', {"Stop": [A, B]}),
        ('{"hooks": {"Stop": [A]}, "hooks": {}, "hooks": {"Stop": [B]}}', {"hooks": {"Stop": [A, B]}}),
        ('{"Stop": [{"hooks": A, "hooks": B}]}', {"Stop": [{"hooks": [A, B]}]}),
        ('{"hooks": "a.json", "hooks": {"Stop": [B]}}', {"hooks": ["a.json", {"Stop": [B]}]}),
        ('{"mcpServers": {"a": A}, "mcpServers": {"b": B, "a": A}}', {"mcpServers": {"a": A, "b": B}}),
        ('{"env": {"x": "1"}, "env": {"y": "2"}}', {"env": {"x": "1", "y": "2"}}),
        ('{"disabledTools": ["x"], "disabledTools": ["y"]}', {"disabledTools": ["x", "y"]}),
        ('{"//": "one", "//": "two"}', {"//": "two"}),
    ],
)
def test_what_holds_hooks_or_servers_is_joined(text, value):
    document = parse_joined(filled(text), "file")
    assert document.value == value
    assert document.conflicts == []


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ('{"mcpServers": {"a": A}, "mcpServers": {"a": B}}', ("mcpServers", "a")),
        ('{"mcp": A, "mcp": B}', ("mcp",)),
        ('{"a": {"args": ["x"], "args": ["y"]}}', ("a", "args")),
        ('{"Stop": [{"matcher": "x", "matcher": "y"}]}', ("Stop", "matcher")),
    ],
)
def test_two_declarations_are_never_blended_and_the_conflict_is_named(text, keys):
    document = parse_joined(filled(text), "file")
    assert document.value == parse(filled(text), "file")
    assert document.conflicts == [keys]


def test_in_a_text_too_long_to_join_a_repeated_key_is_still_named():
    text = filled('{"Stop": [A], "Stop": [B]}') + " " * JOINED_CHARACTERS
    assert parse_joined(text, "file").conflicts == [("Stop",)]


def test_nesting_that_a_repeated_key_hid_is_still_refused():
    with pytest.raises(Refusal) as caught:
        parse_joined(f'{{"hooks": {"[" * 600}{"]" * 600}, "hooks": []}}', "file")
    assert caught.value.problem.code is Fault.TOO_DEEP


sections = st.lists(st.lists(st.tuples(st.sampled_from(["Stop", "Other"]), st.integers(0, 2)), max_size=3), max_size=3)


@given(sections, st.integers(0, 2**32).map(Random))
def test_an_edit_keeps_every_hook_and_comment_in_any_layout(tmp_path_factory, sections, random):
    comments, expected = [], {}

    def gap():
        comments.append(f"note{len(comments)},}}")
        written = random.choice(["", " ", "\n", f"/* {comments[-1]} */", f" // {comments[-1]}\n"])
        if "note" not in written:
            comments.pop()
        return written

    def enclosed(ends, items):
        inside = ",".join(gap() + item + gap() for item in items)
        return f"{ends[0]}{inside}{random.choice(['', ',']) if items else ''}{gap()}{ends[1]}"

    def event(name, count):
        handlers = [{"command": str(random.random())} for _ in range(count)]
        expected.setdefault(name, []).extend(handlers)
        return f'"{name}"{gap()}:{gap()}{enclosed("[]", [json.dumps(handler) for handler in handlers])}'

    members = [f'"hooks"{gap()}:{enclosed("{}", [event(*each) for each in events])}' for events in sections]
    path = tmp_path_factory.getbasetemp() / "hooks.json"
    path.write_text(enclosed("{}", members))
    edited = edit_json_section(path, "hooks", lambda events: events.update(New=[A])).after.decode()
    assert parse(edited, "file") == {"hooks": expected | {"New": [A]}}
    assert [comment for comment in comments if comment not in edited] == []
