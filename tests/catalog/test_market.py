import os

import pytest

from dsh_loadout.catalog.market import read_market
from dsh_loadout.wire.problems import Fault
from tests.rig.files import MARKET, skill, write

CATALOG, MANIFEST = ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"


def read(root, files):
    return read_market(str(write(root, files)), "fallback")


def names(suite):
    return [f"{resource.kind}:{resource.name}" for resource in suite.resources]


def codes(item):
    return [problem.code for problem in item.problems]


def test_all_six_kinds_are_read():
    market = read_market(str(MARKET), "")
    assert market.name == "workshop"
    assert {name: names(suite) for name, suite in market.suites.items()} == {
        "release-kit": [
            *["skills:changelog", "skills:deploy", "skills:rollback"],
            *["commands:git-commit", "commands:ship", "personas:release-checker"],
        ],
        "site-kit": ["skills:deploy", "commands:plan"],
        "services": ["mcp:notes", "mcp:tracker", "hooks:PreToolUse"],
        "text-lsp": ["lsp:text"],
        "far-away": [],
    }
    assert market.suites["far-away"].remote.location == "https://git.invalid/far-away.git"
    assert [item for suite in market.suites.values() for item in (suite, *suite.resources) if item.problems] == []


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        (None, Fault.BAD_FIELD),
        ({"name": "bad"}, Fault.MISSING_FIELD),
        ({"name": "bad", "source": {"source": "carrier-pigeon"}}, Fault.UNKNOWN_ENTRY),
        ({"name": "bad", "source": {"source": ["x"]}}, Fault.UNKNOWN_ENTRY),
        ({"name": "bad", "source": "../other"}, Fault.PATH_ESCAPES),
        ({"name": "bad", "source": "/etc"}, Fault.PATH_ESCAPES),
        ({"name": "bad", "source": "./link"}, Fault.PATH_ESCAPES),
        ({"name": "bad", "source": "./absent"}, Fault.PATH_MISSING),
        ({"name": "bad", "source": "./broken"}, Fault.BAD_SYNTAX),
        ({"name": "bad", "source": "./good/SKILL.md"}, Fault.UNREADABLE),
    ],
)
def test_a_bad_entry_has_a_problem_and_the_others_load(tmp_path, entry, code):
    write(
        tmp_path,
        {"other/SKILL.md": skill("outside"), "market/broken/" + MANIFEST: "{", "market/broken/SKILL.md": skill("x")},
    )
    (tmp_path / "market/link").symlink_to(tmp_path / "other")
    catalog = {"plugins": [entry, {"name": "good", "source": "./good"}]}
    market = read(tmp_path / "market", {CATALOG: catalog, "good/SKILL.md": skill("inside")})
    bad, good = market.suites.values()
    assert codes(bad) == [code]
    assert bad.folder is None
    assert names(bad) == []
    assert codes(market) == []
    assert codes(good) == []
    assert names(good) == ["skills:inside"]


def test_a_broken_catalog_is_reported_and_its_suites_are_still_found(tmp_path):
    market = read(tmp_path, {CATALOG: '{"plugins": [', "plugins/one/" + MANIFEST: {"name": "One Suite"}})
    assert codes(market) == [Fault.BAD_SYNTAX]
    assert list(market.suites) == ["one-suite"]


def test_a_suite_that_the_catalog_forgot_is_offered(tmp_path):
    catalog = {
        "metadata": {"pluginRoot": "./plugins"},
        "plugins": [{"name": "a", "source": "a"}, {"name": "b", "source": "plugins/b"}],
    }
    market = read(tmp_path, {CATALOG: catalog} | {f"plugins/{name}/{MANIFEST}": {} for name in "abc"})
    assert {name: codes(suite) for name, suite in market.suites.items()} == {"a": [], "b": [], "c": []}


def test_entries_that_share_a_folder_each_get_their_own_share(tmp_path):
    entries = [{"name": name, "source": "./", "skills": [f"./skills/{name}"]} for name in ("one", "two")]
    market = read(
        tmp_path, {CATALOG: {"plugins": entries}} | {f"skills/{name}/SKILL.md": skill(name) for name in ("one", "two")}
    )
    assert {name: names(suite) for name, suite in market.suites.items()} == {
        "one": ["skills:one"],
        "two": ["skills:two"],
    }


@pytest.mark.parametrize(
    ("paths", "suite"),
    [
        (["SKILL.md", "skills/b.md"], "fallback"),
        (["skills/a/SKILL.md", "skills/.curated/b/SKILL.md"], "fallback"),
        (["a/SKILL.md", "b/SKILL.md"], "@skills"),
        ([".claude/skills/a/SKILL.md", "deep/er/b/SKILL.md"], "@skills"),
    ],
)
def test_a_plain_collection_of_skills_is_one_suite(tmp_path, paths, suite):
    market = read(tmp_path, {path: skill(name) for path, name in zip(paths, "ab", strict=True)} | {"skills.txt": ""})
    assert {name: sorted(names(found)) for name, found in market.suites.items()} == {suite: ["skills:a", "skills:b"]}


def test_a_folder_with_nothing_in_it_says_so(tmp_path):
    assert codes(read(tmp_path, {"README.md": "Nothing here."})) == [Fault.NO_SUITES]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + skill("tidy", "Use when: asked"),
        skill("tidy", "Use when: asked").replace("\n", "\r\n"),
        skill('"Tidy"', "'Use when: asked'  "),
        "---\ndescription: >\n  Use when:\n  asked\n---\n",
    ],
)
def test_a_skill_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    (found,) = read(tmp_path, {"skills/tidy/SKILL.md": content}).suites["fallback"].resources
    assert found.name == "tidy"
    assert found.description == "Use when: asked"
    assert found.problems == []


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"\xff\xfe\0", Fault.NOT_TEXT),
        ("No frontmatter.", Fault.MISSING_FIELD),
        (skill("bad", more="user-invocable: sometimes\n"), Fault.BAD_FIELD),
        pytest.param(skill("bad", body="x" * 4 * 1024 * 1024), Fault.TOO_LARGE, id="large"),
        (None, Fault.UNREADABLE),
    ],
)
def test_a_bad_skill_has_a_problem_and_the_others_load(tmp_path, content, code):
    write(tmp_path, {"skills/bad/SKILL.md": content or ""})
    if content is None:
        (tmp_path / "skills/bad/SKILL.md").unlink()
        os.mkfifo(tmp_path / "skills/bad/SKILL.md")
    bad, good = read(tmp_path, {"skills/good/SKILL.md": skill("good")}).suites["fallback"].resources
    assert codes(bad) == [code]
    assert codes(good) == []


def test_nothing_is_read_through_a_link_that_leaves_the_suite(tmp_path):
    write(tmp_path, {"private.md": skill("private"), "suite/commands/real.md": "Real.", "suite/skills/x/notes.txt": ""})
    for link in ("commands/leak.md", "skills/x/SKILL.md"):
        (tmp_path / "suite" / link).symlink_to(tmp_path / "private.md")
    (tmp_path / "suite/commands/loop").symlink_to(".")
    suite = read(tmp_path / "suite", {MANIFEST: {"agents": "../private.md"}}).suites["fallback"]
    assert names(suite) == ["commands:real"]
    assert codes(suite) == [Fault.PATH_ESCAPES] * 3


def test_a_declaration_replaces_the_default_commands_and_adds_to_the_default_skills(tmp_path):
    manifest = {"skills": "./more", "commands": {"Hello": {"content": "Greet."}, "from-file": {"source": "./x.md"}}}
    files = {
        "skills/a/SKILL.md": skill("a"),
        "more/b/SKILL.md": skill("b"),
        "commands/unread.md": "No.",
        "x.md": "Yes.",
    }
    suite = read(tmp_path, files | {MANIFEST: manifest}).suites["fallback"]
    assert names(suite) == ["skills:a", "skills:b", "commands:hello", "commands:from-file"]


def test_a_field_that_we_would_ignore_is_refused_in_the_mcp_json_that_a_suite_ships(tmp_path):
    files = {"SKILL.md": skill("x"), "mcp.json": {"mcpServers": {"one": {"command": "x", "sandbox": True}}}}
    assert codes(read(tmp_path, files).suites["fallback"].resources[-1]) == [Fault.UNKNOWN_FIELD]


def test_one_bad_server_or_hook_hides_no_other(tmp_path):
    servers = '{"good": {"command": "x"}, // Mine\n "empty": {"url": ""}, "odd": {"type": "smoke"}, "null": null,}'
    hooks = {"Stop": [{"hooks": [{"command": "x"}, {"type": "command"}, 7]}], "SessionStart": None}
    suite = read(tmp_path, {MANIFEST: {"hooks": hooks}, ".mcp.json": servers}).suites["fallback"]
    assert {resource.name: codes(resource) for resource in suite.resources} == {
        "good": [],
        "empty": [Fault.MISSING_FIELD],
        "odd": [Fault.UNKNOWN_TRANSPORT],
        "null": [Fault.BAD_FIELD],
        "Stop": [],
        "Stop-2": [Fault.MISSING_FIELD],
        "Stop-3": [Fault.BAD_FIELD],
        "SessionStart": [Fault.BAD_FIELD],
    }
