"""No place that declares hooks hides another."""

import pytest

from dsh_loadout.catalog.layouts import AGENTS_FOLDER
from dsh_loadout.catalog.project import read_project
from dsh_loadout.catalog.resources import read_resource_folder
from dsh_loadout.catalog.suites import read_suite
from tests.rig.files import write

MANIFEST = ".claude-plugin/plugin.json"
EVENT_TWICE = '{"hooks": {"Stop": [{"command": "one"}], "Stop": [{"command": "two"}]}}'
SECTION_TWICE = '{"hooks": {"Stop": [{"command": "one"}]}, "hooks": {"Stop": [{"command": "two"}]}}'


def stop(command, **more):
    return {"hooks": {"Stop": [{"hooks": [{"command": command, **more}]}]}}


def suite_of(folder, files, **entry):
    return read_suite(str(write(folder.resolve(), files)), {"name": "kit", **entry})


def commands(resources):
    return [resource.description for resource in resources]


def codes(found):
    return [problem.code for problem in found.problems]


@pytest.mark.parametrize("declared", ["./more.json", ["./more.json", "./hooks/hooks.json"], stop("more")])
@pytest.mark.parametrize("manifest", [MANIFEST, ".plugin/plugin.json"])
def test_a_manifests_hooks_add_to_the_usual_file_and_keep_their_names(tmp_path, manifest, declared):
    files = {manifest: {"hooks": declared}, "hooks/hooks.json": stop("usual"), "more.json": stop("more")}
    found = {resource.name: resource.description for resource in suite_of(tmp_path, files).resources}
    assert found == {"Stop": "more", "Stop-2": "usual"}


@pytest.mark.parametrize("declared", ["./hooks/hooks.json", "hooks", stop("usual", timeout=5)])
def test_a_hook_that_is_named_twice_is_there_once(tmp_path, declared):
    suite = suite_of(tmp_path, {MANIFEST: {"hooks": declared}, "hooks/hooks.json": stop("usual")})
    assert commands(suite.resources) == ["usual"]
    assert codes(suite) == []


@pytest.mark.parametrize("weakness", [{"enabled": False}, {"async": True}, {"type": "http"}])
def test_a_copy_that_decides_nothing_does_not_take_a_guards_id(tmp_path, weakness):
    suite = suite_of(tmp_path, {MANIFEST: stop("guard", **weakness), "hooks/hooks.json": stop("guard")})
    assert len({resource.key for resource in suite.resources}) == 2


@pytest.mark.parametrize("strict", [True, False])
def test_a_catalog_entrys_hooks_add_too(tmp_path, strict):
    suite = suite_of(
        tmp_path, {MANIFEST: stop("own"), "hooks/hooks.json": stop("usual")}, strict=strict, **stop("entry")
    )
    assert sorted(commands(suite.resources)) == ["entry", "own", "usual"]


@pytest.mark.parametrize("client", ["cursor", "codex"])
def test_another_clients_own_hooks_replace_claude_codes_and_that_is_reported(tmp_path, client):
    suite = suite_of(tmp_path, {f".{client}-plugin/plugin.json": stop("theirs"), "hooks/hooks.json": stop("usual")})
    assert commands(suite.resources) == ["theirs"]
    assert codes(suite) == ["ignored"]


@pytest.mark.parametrize("text", [EVENT_TWICE, SECTION_TWICE])
@pytest.mark.parametrize(
    ("file", "read"),
    [
        ("hooks.json", lambda root: read_resource_folder(root, AGENTS_FOLDER).resources),
        ("hooks/hooks.json", lambda root: read_suite(root, {}).resources),
        (MANIFEST, lambda root: read_suite(root, {}).resources),
        (".claude/settings.json", lambda root: read_project(root).others),
    ],
    ids=["user", "suite", "manifest", "project"],
)
def test_a_key_pasted_twice_gives_the_hooks_of_both(tmp_path, file, read, text):
    assert commands(read(str(write(tmp_path.resolve(), {file: text})))) == ["one", "two"]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"hooks.json": stop("one") | {"PreToolUse": []}}, "misplaced"),
        ({"hooks.json": '{"Stop": [{"command": "one", "command": "two"}]}'}, "repeated-key"),
        ({"mcp.json": '{"mcpServers": {"a": {"command": "one"}, "a": {"command": "two"}}}'}, "repeated-key"),
    ],
)
def test_a_declaration_that_is_not_read_is_reported(tmp_path, files, code):
    assert codes(read_resource_folder(write(tmp_path, files), AGENTS_FOLDER)) == [code]


def test_a_hook_whose_condition_no_event_can_meet_says_so(tmp_path):
    (hook,) = suite_of(tmp_path, {"hooks.json": stop("one", **{"if": "Bash"})}).resources
    assert codes(hook) == ["never-met"]


@pytest.mark.parametrize(
    ("event", "matcher", "problems"),
    [
        ("PreTooluse", "", [("misspelt-event", "error")]),
        ("pre_tool_use", "", [("misspelt-event", "error")]),
        ("PermissionRequest", "", [("no-such-event", "error")]),
        ("PreToolUse", "Bash(git push:*)", [("rule-as-matcher", "error")]),
        ("PreToolUse", "Bash(*)", [("rule-as-matcher", "error")]),
        ("PreToolUse", "Bash(rm *)|Read(.env)", [("rule-as-matcher", "error")]),
        ("PreToolUse", "Write|Bash(rm *)", [("rule-as-matcher", "warning")]),
        ("PreToolUse", "Bash(", [("bad-matcher", "error")]),
        ("PreToolUse", "Bash(.*)", []),
        ("PreToolUse", "write(_file|_dir)", []),
        ("PreToolUse", "Web(Fetch|Search)|Task(Create|Update)|Bash(Output)?", []),
    ],
)
def test_a_hook_that_could_never_fire_as_written_says_why(tmp_path, event, matcher, problems):
    declared = {"hooks": {event: [{"matcher": matcher, "hooks": [{"command": "true"}]}]}}
    (hook,) = suite_of(tmp_path, {"hooks.json": declared}).resources
    assert [(problem.code, problem.severity) for problem in hook.problems] == problems
