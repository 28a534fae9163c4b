"""Claude Code's names for servers' tools, in hooks, in the bridge's filter and in personas."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.hook_matching import Subject
from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.formats.names import mount_name, tool_name
from dsh_loadout.formats.tool_names import CLAUDE_NAMES, names_of
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.hook_filters import hook_filters
from dsh_loadout.loadout.server_names import ServerNames, harness_patterns, tool_spellings

words = st.text("ab_-.", min_size=1, max_size=4) | st.text("ab", min_size=30, max_size=70)


def clean(name):
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def server_with(plugin, key, *listed):
    mount = mount_name(plugin, key)
    prefixes = (clean(f"mcp__plugin_{plugin}_{key}__"), f"mcp__{mount}__")
    return ServerNames(mount, prefixes, {tool_name(mount, raw): raw for raw in listed})


def hook_entry(matcher):
    declaration = {"event": "PreToolUse", "matcher": matcher, "handler": {"command": "x"}}
    resource = Resource(kind="hooks", name="a", description="", path=None, declaration=declaration)
    return Entry(id="a", name="a", owner="user", holder="", origin="", resource=resource, problems=[], valid=True)


def applies(matcher, subject):
    return parse_hook(hook_entry(matcher).resource.declaration, "").applies(subject)


def call_of(tool, server):
    names, is_cut_short = tool_spellings(tool, [server])
    return Subject(names, is_cut_short=is_cut_short)


@given(words, words, words, st.booleans(), st.sampled_from(["{}", "^{}$", "Edit, {}"]))
def test_claude_codes_name_matches_a_tool_however_the_harness_shortened_it(plugin, key, raw, is_listed, form):
    server = server_with(plugin, key, *[raw] * is_listed)
    matcher = form.format(clean(f"mcp__plugin_{plugin}_{key}__{raw}"))
    assert applies(matcher, call_of(tool_name(server.mount, raw), server))


@pytest.mark.parametrize("matcher", [f"mcp__plugin_kit_db__{'a' * 60}_drop", "_drop$", "^Edit$"])
def test_a_listed_tool_is_told_from_one_that_was_shortened_alike(matcher):
    server = server_with("kit", "db", "a" * 60 + "_drop", "a" * 60 + "_read")
    assert not applies(matcher, call_of(tool_name(server.mount, "a" * 60 + "_read"), server))


@given(st.data(), words, words, st.lists(words, min_size=1, max_size=2), st.booleans())
def test_the_bridges_filter_is_never_narrower_than_the_matchers(data, plugin, key, raws, is_listed):
    server = server_with(plugin, key, *raws * is_listed)
    calls = [(tool, Subject(names_of(tool))) for tool in (*CLAUDE_NAMES, "unheard_of")]
    calls += [
        ("str_replace_editor", Subject(names_of("str_replace_editor", {"command": command})))
        for command in ("view", "create", "insert")
    ]
    calls += [(tool := tool_name(server.mount, raw), call_of(tool, server)) for raw in raws]
    names = st.sampled_from([name for _, call in calls for name in call.names])
    names |= st.sampled_from([start + end for start in server.prefixes for end in ("", ".*", *map(clean, raws))])
    lists = st.builds(str.join, st.sampled_from(["|", ", ", " "]), st.lists(names, max_size=3))
    matchers = data.draw(st.lists(lists, min_size=1, max_size=3))
    asked = hook_filters(map(hook_entry, matchers))["PreToolUse"]
    matched = {tool for tool, call in calls if any(applies(matcher, call) for matcher in matchers)}
    assert {tool for tool in matched if (tool in asked.names) != asked.only} == set()


@pytest.mark.parametrize("matcher", ["Edit, Write", "mcp__db__drop"])
def test_a_list_of_names_spares_other_built_in_tools_the_round_trip(matcher):
    asked = hook_filters([hook_entry(matcher)])["PreToolUse"]
    assert ("bash" in asked.names) != asked.only


@pytest.mark.parametrize(
    ("written", "covered"),
    [
        ("mcp__plugin_kit_db__read", {"read"}),
        ("mcp__plugin_kit_db__read_all", {"read.all"}),
        ("mcp__kit__db__read_all", {"read.all"}),
        ("mcp__plugin_kit_db__read*", {"read", "read.all"}),
        ("mcp__plugin_kit_db__" + "d" * 70, {"d" * 70}),
        ("mcp__plugin_kit_*", {"read", "read.all", "d" * 70}),
        ("mcp__plugin_other_db__*", set()),
    ],
)
def test_a_personas_list_covers_the_tools_that_it_names(written, covered):
    server = server_with("kit", "db", "read", "read.all", "d" * 70)
    patterns = harness_patterns([written], [server])
    starts = tuple(pattern[:-1] for pattern in patterns if pattern.endswith("*"))
    assert {raw for name, raw in server.tools.items() if name in patterns or name.startswith(starts)} == covered
