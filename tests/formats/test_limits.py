"""Input that is built to exhaust a reader. Each case is large enough that a reader without its bound would not end."""

import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.catalog.approval_hashes import words_of
from dsh_loadout.formats import prose
from dsh_loadout.formats.arguments import argument_error
from dsh_loadout.formats.clients import servers_in
from dsh_loadout.formats.differences import hunks
from dsh_loadout.formats.frontmatter import Frontmatter
from dsh_loadout.formats.hook_matching import Subject
from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.formats.patch_repair import boot_fault, repaired
from dsh_loadout.formats.redaction import as_text
from dsh_loadout.formats.schemas import MOST_REFERRED_CHARACTERS, plain
from dsh_loadout.formats.servers import parse_server
from dsh_loadout.formats.tomlfile import parse_toml
from dsh_loadout.formats.yamlfile import parse_yaml
from dsh_loadout.harness.link import linked
from dsh_loadout.system.limits import YAML_BYTES, YAML_VALUES
from dsh_loadout.wire.problems import Fault, Refusal

MANY = 500_000
ALIAS_BOMB = "- &a0 [x]\n" + "".join(f"- &a{level + 1} [{f'*a{level}, ' * 100}]\n" for level in range(9))


def refusal_of(read, *arguments):
    with pytest.raises(Refusal) as caught:
        read(*arguments)
    return caught.value.problem.code


@pytest.mark.parametrize(
    ("text", "code"),
    [
        pytest.param(ALIAS_BOMB, Fault.TOO_LARGE, id="aliases of aliases"),
        pytest.param(f"[&a {'x' * 1000}, {'*a, ' * 1000}]", Fault.TOO_LARGE, id="aliases of a long text"),
        pytest.param("- &a [*a]", Fault.TOO_LARGE, id="an alias of itself"),
        pytest.param("[" * 65 + "]" * 65, Fault.TOO_DEEP, id="nesting"),
        pytest.param(f"- {'é' * (YAML_BYTES // 2)}", Fault.TOO_LARGE, id="bytes"),
        pytest.param(f"[{'a,' * YAML_VALUES}]", Fault.TOO_LARGE, id="values"),
    ],
)
def test_yaml_past_a_limit_is_refused_and_not_taken_for_a_file_that_stops_the_harness(tmp_path, text, code):
    assert refusal_of(parse_yaml, text, "file") == code
    assert refusal_of(linked, text.encode(), tmp_path) == code
    assert refusal_of(boot_fault, text, "file") is code


def test_a_patch_file_is_not_edited_past_the_limit(tmp_path):
    assert refusal_of(linked, b"- id: a\n#".ljust(YAML_BYTES, b"x"), tmp_path) is Fault.TOO_LARGE


def test_yaml_with_ordinary_aliases_and_nesting_at_the_limit_is_read():
    assert parse_yaml("a: &same {b: c}\nd: *same", "file") == {"a": {"b": "c"}, "d": {"b": "c"}}
    assert str(parse_yaml("[" * 64 + "]" * 64, "file")).count("[") == 64


def test_an_escape_of_no_character_in_frontmatter_stays_text():
    for text in (r"\UFFFFFFFF", r"\ud83d\UFFFFFFFF"):
        assert Frontmatter(f'description: "{text}"').text("description") == text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        pytest.param("a." * MANY + "a = 1", Fault.TOO_DEEP, id="a dotted key"),
        pytest.param("a = " + "[" * 64 + "]" * 64, Fault.TOO_DEEP, id="arrays"),
        pytest.param("a = " + "[" * MANY, Fault.TOO_DEEP, id="unclosed arrays"),
        pytest.param("a = " + "9" * 5000, Fault.BAD_SYNTAX, id="a huge number"),
    ],
)
def test_toml_past_a_limit_is_refused(text, code):
    assert refusal_of(parse_toml, text, "file") is code


def test_toml_nested_to_the_limit_is_read():
    assert str(parse_toml("a." * 63 + "a = 1", "file")).count("{") == 64


@pytest.mark.parametrize(
    ("matcher", "timeout", "code"),
    [("(a", 1, Fault.BAD_MATCHER), ("a" * 20_000, 1, Fault.TOO_LARGE), ("", "inf", Fault.BAD_FIELD)],
    ids=["a malformed matcher", "a long matcher", "an endless timeout"],
)
def test_a_hook_that_cannot_be_used_is_refused(matcher, timeout, code):
    declaration = {"event": "PreToolUse", "matcher": matcher, "handler": {"command": "x", "timeout": timeout}}
    assert refusal_of(parse_hook, declaration, "file") is code


@pytest.mark.parametrize(
    ("matcher", "condition"),
    [
        pytest.param("^(a|a)*$", "", id="backtracking"),
        pytest.param("((b{1000}){1000}){1000}", "", id="counted repeats"),
        pytest.param("(" * 40 + "b" + ")+" * 40, "", id="nested repeats"),
        pytest.param("(?x)((b{1 000}) {1 000}) {1 000}", "", id="repeats behind spaces"),
        pytest.param("", f"Bash(*{'?' * 1000}b*)", id="a slow glob"),
        pytest.param("", f"Bash({'[' * MANY})", id="a long glob"),
    ],
)
def test_a_hook_whose_pattern_is_too_costly_to_run_sees_the_call(matcher, condition):
    hook = parse_hook({"event": "PreToolUse", "matcher": matcher, "handler": {"command": "x", "if": condition}}, "")
    assert hook.applies(Subject(("Bash", "a" * 60 + "!"), {"command": "b" + "a" * MANY}))


def test_text_that_opens_and_never_closes_is_read_to_its_end():
    for text in ("](" * MANY, "~" * MANY):
        assert prose.with_placeholders(text) == (text, [])
    (server,) = servers_in({"mcpServers": {"a": {"command": "x", "args": ["${" * MANY]}}}, None, "file")
    assert server.config["args"] == ["${" * MANY]
    assert refusal_of(parse_server, {"url": f"http://{'a' * MANY} b"}, "file") is Fault.BAD_URL


def test_a_quoted_path_is_still_found_beside_a_word_too_long_to_be_one():
    assert "my scripts/check.sh" in words_of(f"{'a' * MANY * 8} 'my scripts/check.sh'")


def test_a_repair_of_many_operations_keeps_those_that_share_an_anchor():
    good = "- &first {id: a}\n" + "- id: b\n" * 1000 + "- *first\n"
    after = repaired(f"{good}- *unknown\n", "file")
    assert after.startswith(good)
    assert after.endswith("# - *unknown\n")


def test_a_repair_that_would_parse_the_same_anchors_without_end_is_refused():
    text = "".join(f"- &a{number} {{id: {'x' * 1000}}}\n" for number in range(200))
    assert refusal_of(repaired, f"{text}- [", "file") is Fault.TOO_LARGE


@given(st.lists(st.sampled_from("abcd"), max_size=20), st.lists(st.sampled_from("abcd"), max_size=20))
def test_an_ordinary_difference_is_the_usual_unified_one(old, new):
    assert list(hunks(old, new)) == list(difflib.unified_diff(old, new, lineterm=""))[2:]


def test_a_difference_that_is_too_costly_to_shorten_still_has_every_line():
    old, new = ([str(number * step % 150) for number in range(60_000)] for step in (1, 7))
    shown = list(hunks(old, new))
    assert [[line[1:] for line in shown if line[0] in signs] for signs in (" -", " +")] == [old, new]


def test_a_large_definition_is_not_repeated_without_bound():
    properties = {str(number): {"$ref": "#/$defs/a"} for number in range(500)}
    schema = {"properties": properties, "$defs": {"a": {"description": "x" * 100_000}}}
    assert len(as_text(plain(schema))) < 2 * MOST_REFERRED_CHARACTERS


DOUBLING = {str(level): {"allOf": [{"$ref": f"#/$defs/{level + 1}"}] * 2} for level in range(40)} | {"40": {}}


@pytest.mark.parametrize(
    "rule",
    [
        {"$ref": "#/$defs/0"},
        {"$schema": "http://json-schema.org/draft-07/schema#", "pattern": "^(a+)+$"},
        {"oneOf": [{"pattern": "^a"}, {"pattern": "^b"}]},
        {"not": {"pattern": "^b"}},
    ],
)
def test_what_cannot_be_checked_quickly_is_left_to_the_tool(rule):
    assert argument_error({"a": "a" * 50 + "!"}, {"properties": {"a": rule}, "$defs": DOUBLING}) is None


def test_a_wrong_argument_is_still_named_beside_one_that_is_not_checked():
    schema = {"properties": {"a": {"pattern": "^b"}, "b": {"type": "integer"}}}
    assert argument_error({"a": "a", "b": "b"}, schema) == "at $.b, 'b' is not of type 'integer'"
