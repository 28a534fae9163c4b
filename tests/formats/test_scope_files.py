"""What a scope file is taken to say, and how it is written back."""

import json

import pytest

from dsh_loadout.formats.names import tool_name
from dsh_loadout.formats.selection import SelectionFilter, parse_scope, read_selection, with_selection
from dsh_loadout.wire.problems import Refusal


def read(written):
    return read_selection(parse_scope(written if isinstance(written, str) else json.dumps(written), "file"), "file")


CLEAR = [
    {"mode": "whitelist", "mcps": []},
    {"mode": "blacklist", "mcp": ["db"], "default": None},
    {"default": {"mode": "blacklist", "mcp": ["db"]}},
    {"default": {"mode": "blacklist", "mcps": [], "mcp_servers": ["db"]}},
    {"default": {"Mode": "Blacklist", "MCPs": [" db ", None]}},
    {"default": {"mode": "blacklist"}, "mcps": ["db"]},
    {"default": {"mode": "blacklist"}, "loadout": {"mcp": ["db"]}},
    {"default": {"mcps": ["db"]}, "mode": "blacklist"},
    '{"default": {"mode": "blacklist", "mcps": ["db"]}, "default": {"mode": "blacklist", "skills": []}}',
]


@pytest.mark.parametrize("written", CLEAR, ids=str)
def test_a_key_on_another_level_or_in_another_spelling_is_read(written):
    assert not SelectionFilter(read(written)).admits("mcp", "db")


@pytest.mark.parametrize("written", CLEAR[:-1], ids=str)
def test_a_change_is_written_so_that_it_reads_back(written):
    wanted = read({"default": {"mode": "blacklist", "mcps": ["web"]}, "loadout": {"lsp": ["py"]}})
    assert read(with_selection(written, wanted)) == wanted


def test_a_change_stays_where_its_key_was_written():
    selection = read({"default": {"mode": "blacklist", "mcps": ["web"]}})
    changed = with_selection({"mode": "blacklist", "mcp": ["db"], "theirs": 1}, selection)
    assert changed == {"mode": "blacklist", "mcp": ["web"], "theirs": 1, "skills": []}


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ("// Nothing yet", "bad-syntax"),
        ('/* {"default": {"mode": "whitelist"}} */\n', "bad-syntax"),
        (" \n", "bad-syntax"),
        ("null", "bad-field"),
        ({"default": "whitelist"}, "bad-field"),
        ({"default": {"mode": True}}, "bad-field"),
        ({"mode": "blacklist", "mcp": "db"}, "bad-field"),
        ({"default": {"mode": "blacklist", "tools": ["mcp__db__drop"]}}, "bad-field"),
        ({"default": {"mode": "blacklist"}, "mcps": "db"}, "bad-field"),
        ({"mode": "allow"}, "bad-mode"),
        ({"default": {"mcps": []}}, "missing-field"),
        ({"loadout": {"commands": ["ship"]}}, "missing-field"),
        ({"whitelist": ["db"]}, "missing-field"),
        ({"scope": {"mode": "whitelist"}}, "missing-field"),
        ({"default": {"type": "whitelist"}}, "missing-field"),
        ({"defualt": {"mode": "whitelist"}}, "misspelt"),
        ({"Default": {"mode": "whitelist"}}, "misspelt"),
        ({"default": {"mdoe": "whitelist"}}, "misspelt"),
        ({"default": {"mode": "blacklist", "mcps": [], "mpcs": ["db"]}}, "misspelt"),
        ({"default": {"mode": "whitelist"}, "loadout": {"comands": []}}, "misspelt"),
        ({"default": {"mode": "whitelist"}, "loadouts": {"commands": []}}, "misspelt"),
        ({"default": {"mode": "blacklist", "deny": ["db"]}}, "no-list"),
        ({"default": {"mode": "blacklist", "mcps": [{"name": "db"}]}}, "not-a-name"),
        ({"default": {"mode": "blacklist", "mcps": ["*"]}}, "not-a-name"),
        ({"default": {"mode": "blacklist", "mcps": ["db, web"]}}, "not-a-name"),
        ({"default": {"mode": "whitelist"}, "loadout": {"tools": {"*": []}}}, "not-a-name"),
        ({"default": {"mode": "default"}, "mode": "whitelist"}, "conflicting"),
        ('{"default": {"mode": "whitelist"}, "default": {"mode": "default"}}', "conflicting"),
        ('{"default": {"mode": "whitelist"}, "default": null}', "conflicting"),
        ('{"default": {"mode": "blacklist", "mcps": ["db"], "mcps": []}}', "conflicting"),
        ('{"mode": "blacklist", "tools": {"db": ["drop"], "db": []}}', "conflicting"),
    ],
    ids=str,
)
def test_what_is_not_clear_is_refused(written, code):
    with pytest.raises(Refusal) as caught:
        read(written)
    assert caught.value.problem.code == code


@pytest.mark.parametrize(
    "written",
    [
        {},
        {"$schema": "a", "theirs": 1},
        {"loadout": {"onDemand": {"mcp": ["db"]}}},
        {"default": {"mode": "default", "mcps": ["db"]}},
        {"default": {"mode": "default"}, "sessions": {"one": {"mode": "whitelist"}}},
        {"default": {"mode": "blacklist", "mcps": [], "plugins": ["db"], "model": "m"}},
        {"default": {"mode": "blacklist", "mcps": []}, "mode": "compact", "servers": ["db"], "tools": True},
        '{"default": {"mode": "blacklist"}, "theirs": 1, "theirs": 2}',
    ],
    ids=str,
)
def test_another_tools_keys_change_nothing(written):
    assert SelectionFilter(read(written)).admits("mcp", "db")


@pytest.mark.parametrize("raw", ["drop", "drop.table", "d" * 70])
@pytest.mark.parametrize("prefix", ["", "mcp__db__"])
def test_a_tool_may_be_listed_by_its_servers_name_for_it(raw, prefix):
    lists = SelectionFilter(read({"mode": "blacklist", "tools": {"db": [prefix + raw]}}))
    assert not lists.admits_tool("db", tool_name("db", raw))
