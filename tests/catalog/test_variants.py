"""Files as people really save and paste them: read as they were meant, or refused with the cause."""

import json

import pytest

from dsh_loadout.catalog.documents import read_draft
from dsh_loadout.catalog.layouts import AGENTS_FOLDER
from dsh_loadout.catalog.options import read_options
from dsh_loadout.catalog.other_tools.findings import Findings
from dsh_loadout.catalog.other_tools.plugins import add_preset, find_rules
from dsh_loadout.catalog.project import read_project
from dsh_loadout.catalog.resources import read_resource_folder
from dsh_loadout.formats.clients import servers_in
from dsh_loadout.formats.frontmatter import Frontmatter, split
from dsh_loadout.formats.jsonc import parse
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.pasted_text import parse_document
from dsh_loadout.formats.servers import OAuth, parse_server
from dsh_loadout.harness.mcp_rows import read_rows
from dsh_loadout.services.mcp.launch_variables import fill_in
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Fault, Refusal
from tests.rig.files import skill, write

LANGUAGE_SERVER = {"command": "x", "extensionToLanguage": {".py": "python"}}


def codes(item):
    return [problem.code for problem in item.problems]


@pytest.mark.parametrize(
    "document",
    [
        "---\rdescription: Checks\rtools: Read\r---\rBody",
        "---\ndescription:Checks\ntools:Read\n---\nBody",
        "---\ndescription\uff1aChecks\ntools\uff1a Read\n---\nBody",
        "---\n  description: Checks\n  more:\n    tools: Bash\n  tools: Read\n---\nBody",
    ],
)
def test_a_personas_limit_on_tools_is_not_lost_to_how_it_was_typed(document):
    front = Frontmatter(split(document)[0])
    assert front.text("description") == "Checks"
    assert front.text("tools") == "Read"


def test_a_line_that_starts_with_an_address_continues_the_description():
    assert Frontmatter("description: See\nhttps://a.invalid").text("description") == "See https://a.invalid"


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("---\ntools: Read\nYou check.", [Fault.UNCLOSED]),
        ("---\n---\ntools: Read\n---\nYou check.", [Fault.UNCLOSED]),
        ("---\nNote: this starts with a rule.", []),
    ],
)
def test_frontmatter_that_is_not_closed_is_a_problem_and_a_rule_is_not(document, expected):
    assert codes(read_draft("personas", "checker", document)) == expected


def test_an_inline_block_saved_on_windows_runs_without_carriage_returns():
    assert read_draft("commands", "look", "Look.\r\n```!\r\ncd src\r\nls\r\n```\r\n").declaration == ["cd src\nls\n"]


def test_a_skill_file_in_lower_case_is_either_read_or_reported(tmp_path):
    shelf = read_resource_folder(write(tmp_path, {"skills/tidy/skill.md": skill("tidy")}), AGENTS_FOLDER)
    ignores_case = (tmp_path / "skills/tidy/SKILL.md").exists()
    assert len(shelf.resources) == (1 if ignores_case else 0)
    assert codes(shelf) == ([] if ignores_case else [Fault.MISNAMED])


@pytest.mark.parametrize(
    ("switch", "expected"),
    [
        ({"disabled": "true"}, (True, [])),
        ({"disabled": "false"}, (False, [])),
        ({"enabled": 0}, (True, [])),
        ({"enabled": "never"}, (False, [Fault.BAD_FIELD])),
    ],
)
def test_a_switch_written_as_text_is_obeyed_or_refused_by_every_kind(tmp_path, switch, expected):
    entry = LANGUAGE_SERVER | switch
    files = {"mcp.json": {"a": entry}, "lsp.json": {"a": entry}, "hooks.json": {"Stop": [entry]}}
    found = read_resource_folder(write(tmp_path, files), AGENTS_FOLDER).resources
    assert [(item.disabled, codes(item)) for item in found] == [expected] * 3


def test_an_imported_server_keeps_a_switch_and_a_timeout_that_are_written_as_text():
    entry = {"command": "x", "enabled": "false", "startup_timeout_sec": "2.5"}
    (found,) = servers_in({"mcp_servers": {"a": entry}}, "codex", "file")
    assert found.is_off is True
    assert found.config["startupTimeoutMs"] == 2500
    assert found.notes == []


def test_an_option_that_is_sensitive_in_any_spelling_stays_a_secret():
    options = read_options({"a": {"sensitive": "true"}, "b": {"sensitive": 1}, "c": {"sensitive": "false"}, "d": {}})
    assert [option.sensitive for option in options] == [True, True, False, False]


@pytest.mark.parametrize("written", [5000, 5000.0, "5000"])
def test_a_language_servers_timeout_is_read_however_the_number_is_written(written):
    assert parse_language_server(LANGUAGE_SERVER | {"startupTimeout": written}, "").startup_seconds == 5


def test_a_padded_transport_and_a_null_among_oauths_fields_are_accepted():
    declaration = parse_server({"type": " SSE ", "url": "http://a.invalid", "oauth": {"clientId": None}}, "")
    assert declaration.transport == "sse"
    assert declaration.oauth == OAuth()


@pytest.mark.parametrize("written", ["Bearer 你的密钥", "Bearer ${KEY}"])
def test_a_header_that_cannot_be_sent_is_named_and_its_value_is_not(written):
    config = {"url": "http://a.invalid", "headers": {"Authorization": written}}
    with pytest.raises(Refusal) as caught:
        fill_in("a", parse_server(config, "a"), (None, None, "/"), [{"KEY": "你的密钥"}])
    assert caught.value.problem.facts == {"field": "headers", "name": "Authorization"}


@pytest.mark.parametrize(
    "pasted",
    [
        '\n```json\n{"mcp_servers": {"a": {"command": "x"}}}\n```\n',
        '```toml\r\n[mcp_servers.a]\r\ncommand = "x"\r\n```',
        '\u00a0\u00a0"mcp_servers": {\n\u00a0\u00a0"a": {"command": "x"}},',
        '// Mine\r{"mcp_servers": {"a": {"command": "x"}}}\r',
    ],
)
def test_pasted_text_is_read_without_what_came_along(pasted):
    assert parse_document(pasted, "text") == {"mcp_servers": {"a": {"command": "x"}}}


def test_an_error_in_pasted_text_is_on_the_line_that_the_user_sees():
    with pytest.raises(Refusal) as caught:
        parse_document('\n\n```json\n{"a":\n?}\n```', "text")
    assert caught.value.problem.facts["line"] == "5"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("{“a”: 1}", "left double quotation mark"),
        ('{"a":\u00a01}', "no-break space"),
        ('{"a": 1\uff0c}', "fullwidth comma"),
    ],
)
def test_a_character_that_only_looks_right_is_named(text, named):
    with pytest.raises(Refusal) as caught:
        parse(text, "file")
    assert named in caught.value.problem.message


def test_a_projects_codex_server_keeps_its_timeout_and_headers_and_says_what_it_loses(tmp_path):
    server = 'url = "http://a.invalid"\ntool_timeout_sec = 2\nenv_http_headers = {X-Team = "TEAM"}\nrequired = true'
    project = read_project(str(write(tmp_path, {".codex/config.toml": f"[mcp_servers.a]\n{server}"})))
    declaration = parse_server(project.others[0].declaration, "")
    assert declaration.tool_call_timeout_ms == 2000
    assert declaration.headers == {"X-Team": "${TEAM}"}
    assert [problem.facts["field"] for problem in project.problems] == ["required"]


def test_a_null_in_a_workspace_rule_inherits_and_an_escaped_emoji_is_whole(tmp_path):
    rule = r'{path: /a, title: "\ud83d\ude80", agentPreset: ptc, permissionPreset: null}'
    find_rules(findings := Findings(), write(tmp_path, {"settings.yaml": f"workspace-tools: {{rules: [{rule}]}}"}))
    assert findings.rules == [("", "/a", "🚀", "ptc", "")]


def test_an_emoji_that_a_json_writer_put_in_the_patch_file_is_whole(tmp_path):
    row = {"id": "a", "name": "@deepseek-ai/dsh-mcp-client", "config": {"args": ["🚀"]}}
    write(tmp_path, {"cordis.patch.yml": json.dumps([{"insert": [row]}])})
    assert read_rows(Home(tmp_path, tmp_path))["a"].config == {"args": ["🚀"]}


def test_an_old_presets_name_comes_in_as_one_printable_line():
    add_preset(findings := Findings(), {"name": " Lean\0\nand mean", "enabledIds": ["market:Shop/Kit"]}, "file")
    ((name, selection, _),) = findings.presets
    assert name == "Lean and mean"
    assert selection.names["suites"] == ["shop/kit"]
