"""A hook's `matcher` and `if`, by the rules that Claude Code documents."""

import re
import shutil
import subprocess

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dsh_loadout.formats.hook_matching import Subject
from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.formats.path_rules import Folders
from dsh_loadout.formats.shell_commands import read_line
from dsh_loadout.formats.tool_names import claude_fields, claude_input, names_of
from tests.rig.files import write


def applies(tool, fields, *, matcher="", rule="", folders=None, aliases=()):
    hook = parse_hook({"event": "PreToolUse", "matcher": matcher, "handler": {"command": "x", "if": rule}}, "")
    return hook.applies(Subject(names_of(tool, fields), claude_fields(tool, fields), folders or Folders(), aliases))


@pytest.mark.parametrize(
    ("matcher", "tool", "expected"),
    [
        ("Edit, Write", "write", True),
        ("Edit , Write | Bash", "edit", True),
        ("Edit Write", "write", True),
        ("Edit, Write", "todo_write", False),
        ("code-reviewer", "senior-code-reviewer", False),
        ("mcp__brave-search__find", "mcp__brave-search__find", True),
        ("mcp__brave-search__find", "mcp__brave-search__find_more", False),
        ("mcp__brave-search", "mcp__brave-search__find", True),
        ("mcp__brave", "mcp__brave-search__find", False),
        ("AskUserQuestion", "ask_user_question", True),
        ("PowerShell", "pwsh", True),
        ("Bash", "pwsh", False),
        (",", "bash", True),
    ],
)
def test_a_matcher_of_plain_characters_lists_whole_names(matcher, tool, expected):
    assert applies(tool, {}, matcher=matcher) == expected


@pytest.mark.parametrize(
    ("rule", "tool", "fields", "expected"),
    [
        ("mcp__my-db__drop", "bash", {}, False),
        ("mcp__my-db__drop", "mcp__my-db__drop", {}, True),
        ("mcp__my-db", "mcp__my-db__drop", {}, True),
        ("mcp__my-db__d*", "mcp__my-db__drop", {}, True),
        ("mcp__*", "bash", {}, False),
        ("mcp__db__run(mode:write)", "mcp__db__run", {"mode": "read"}, False),
        ("mcp__db__run(mode:write)", "mcp__db__run", {"mode": "write"}, True),
        ("mcp__db__run(anything)", "mcp__db__run", {"command": "else"}, True),
        ("Bash(run_in_background:true)", "bash", {"command": "ls", "run_in_background": True}, True),
        ("Bash(run_in_background:true)", "bash", {"command": "ls"}, False),
        ("Bash(command:rm *)", "bash", {"command": "ls; rm a"}, True),
        ("Bash(rm *) || Edit(*.ts)", "edit", {"file_path": "a.ts"}, True),
        ("Bash(rm *", "bash", {"command": "ls"}, True),
        ("Bash(rm *)", "bash", {"command": 7}, True),
        ("Bash(rm *)", "bash", "not an object", True),
        ("Agent(auditor)", "persona", {"persona": "auditor"}, True),
        ("Task(Auditor)", "persona", {"persona": "auditor"}, True),
        ("Agent(auditor)", "persona", {"persona": "poet"}, False),
        ("Agent(auditor)", "subagent", {"prompt": "Go"}, False),
        ("Agent(general-purpose)", "subagent", {"prompt": "Go"}, True),
        ("Skill(deploy)", "skill", {"name": "deploy-docs"}, False),
        ("Skill(deploy *)", "skill", {"name": "deploy"}, True),
        ("Skill(skill:deploy)", "skill", {"name": "deploy"}, True),
        ("PowerShell(Remove-Item *)", "pwsh", {"command": "cd a; RM b"}, True),
        ("PowerShell(Remove-Item *)", "pwsh", {"command": "git status"}, False),
        ("PowerShell(Remove-Item *)", "pwsh", {"command": "& $it b"}, True),
        ("Edit(*.ts)", "str_replace_editor", {"command": "create", "path": "/a.ts"}, True),
        ("Edit(*.ts)", "str_replace_editor", {"command": "view", "path": "/a.ts"}, False),
        ("Read(*.ts)", "str_replace_editor", {"command": "view", "path": "/a.ts"}, True),
    ],
)
def test_a_rule_names_a_tool_and_what_it_is_asked_for(rule, tool, fields, expected):
    assert applies(tool, fields, rule=rule) == expected


@pytest.mark.parametrize("rule", ["Skill(kit:deploy)", "Skill(kit:*)", "Skill(deploy)"])
def test_a_skill_is_known_by_its_other_names(rule):
    assert applies("skill", {"name": "kit-deploy"}, rule=rule, aliases=("deploy", "kit:deploy"))


@pytest.mark.parametrize("rule", ["Bash", "not a rule"])
def test_a_hook_with_a_condition_never_runs_for_an_event_without_a_call(rule):
    hook = parse_hook({"event": "Stop", "matcher": "", "handler": {"command": "x", "if": rule}}, "")
    assert not hook.applies(Subject(()))


PUSHES = [
    "git push",
    "git  push   origin",
    "git 'push' origin",
    'g"i"t pu\\sh',
    "git \\\n push",
    "/usr/bin/git push",
    "A='x y' B=2 git push",
    "timeout -s KILL 5 nohup git push",
    "env -i A=1 git push",
    "true |& git push",
    "(cd . && git push)",
    "{ git push; }",
    "if true; then git push; fi",
    "for a in 1; do git push; done",
    "case a in a) git push;; esac",
    "f() { git push; }; f",
    "! git push",
    "2>/dev/null git push",
    "git >/dev/null push",
    "# don't\ngit push # it's",
    "cat <<'E'\nit's\nE\ngit push",
    'cat <<E\n"$(git push)"\nE',
    'echo "a $(echo "$(git push)")"',
    "echo `git push`",
    "echo ${A:-$(git push)}",
    "cat <(git push)",
    "bash -lc 'true; git push'",
    "eval git push",
    "echo 'git push' | sh",
    "X=git; $X push",
    "{git,push}",
    "$'g\\x69t' push",
    "echo 'unclosed",
]


@pytest.mark.parametrize("rule", ["Bash(git push:*)", "Bash(git *)"])
@pytest.mark.parametrize("command", PUSHES)
def test_a_command_is_found_however_it_is_wrapped(rule, command):
    assert applies("bash", {"command": command}, rule=rule)


@pytest.mark.parametrize(
    ("rule", "command", "expected"),
    [
        ("ls:*", "lsof", False),
        ("ls *", "lsof", False),
        ("ls*", "lsof", True),
        ("npm run build", "npm run build --watch", False),
        ("npm run build", "npm run build 2>&1", True),
        ("git * main", "git push origin main", True),
        ("* --help *", "npm --help", False),
        ("git push *", "git $X", True),
        ("git push *", "git commit -m 'a; git push'", False),
        ("git push *", "cat > notes <<'E'\ndon't\ngit push $NOW\nE", False),
        ("git *", "command -v git", False),
        ("rm *", "echo $(date) $HOME", False),
        ("rm *", "[ -f a ] && bash test.sh", False),
        ("rm ?", "rm a", False),
        ("curl * | sh", "curl a | sh", True),
        ("echo * > *", "true && echo a > b", True),
        ("rm *", "$(" * 1000, True),
        ("rm *", "nice " * 6000, True),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_commands_pattern_has_only_the_star_and_respects_words(rule, command, expected):
    assert applies("bash", {"command": command}, rule=f"Bash({rule})") == expected


@given(st.lists(st.sampled_from([*"'\"`$(){}<>;&|#\\\n a", "<<", "$(", "case "]), max_size=25).map("".join))
def test_any_text_is_read_or_found_unreadable(text):
    line = read_line(text)
    assert line is None or all(command.words for command in line.commands)


SHELL_PIECES = [*"'\"`(){};&|#\\\n ", "$(", "${a:-", "<<E\n", "<<'E'\n", "\nE\n", "; ", ": ", "mark ", "mark;"]


@given(st.lists(st.sampled_from(SHELL_PIECES), max_size=9).map("".join))
def test_no_line_in_which_bash_runs_a_command_escapes_its_rule(text):
    # A line that defines a function could call itself for ever.
    assume(not re.search(r"\([\s\\]*\)", text))
    command = [shutil.which("bash"), "-c", f"exec 3>&1 >/dev/null; mark() {{ echo ran >&3; }}\n{text}"]
    ran = subprocess.run(command, env={"PATH": "/nonexistent"}, capture_output=True, input=b"", check=False)
    assert not ran.stdout or applies("bash", {"command": text}, rule="Bash(mark *)")


@pytest.mark.parametrize(
    ("rule", "url", "expected"),
    [
        ("domain:example.com", "https://EXAMPLE.com.:8443/a", True),
        ("domain:example.com", "https://user@example.com", True),
        ("domain:example.com", "https://example.com@example.org", False),
        ("domain:example.com", "https://example.org/example.com", False),
        ("domain:example.com", "https://api.example.com", False),
        ("domain:*.example.com", "https://a.b.example.com", True),
        ("domain:*.example.com", "https://example.com", False),
        ("domain:example.*", "https://example.org", True),
        ("domain:example.*", "https://example.other.com", False),
        ("domain:*", "https://a.example.org", True),
        ("domain:bücher.example", "https://xn--bcher-kva.example", True),
        ("domain:example.com", "https://example.com\\@example.org", True),
        ("domain:example.com", "https://ex%61mple.com", True),
        ("domain:example.com", "https:example.com", True),
        ("domain:127.0.0.1", "http://0x7f.1", True),
        ("domain:127.0.0.1", "http://127.0.0.2", False),
        ("example.com", "https://example.com/a", True),
        ("https://example.com/a/*", "https://example.com/a/b", True),
        ("https://example.com/a/*", "https://example.com/b", False),
    ],
)
def test_a_domain_is_compared_with_the_host(rule, url, expected):
    assert applies("web_fetch", {"url": url}, rule=f"WebFetch({rule})") == expected


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path.resolve()
    files = ["home/dotfiles/ssh/key", "home/notes", "src/app/src/deep/a.ts", "src/app/docs/a.md", "other/a"]
    write(root, dict.fromkeys(files, ""))
    (root / "home/.ssh").symlink_to("dotfiles/ssh")
    (root / "src/app/keys").symlink_to(root / "home/.ssh")
    (root / "src/app/shortcut").symlink_to("src/deep")
    monkeypatch.setenv("HOME", str(root / "home"))
    return root


def touches(root, rule, tool, path, cwd="src/app"):
    folders = Folders(str(root / cwd), (str(root / "src/app"),), (str(root / "other"),))
    field = "path" if tool in ("grep", "glob") else "file_path"
    fields = {field: path.replace("ROOT", str(root))} if path else {}
    return applies(tool, fields, rule=rule.replace("ROOT", str(root)), folders=folders)


@pytest.mark.parametrize(
    ("rule", "tool", "path", "expected"),
    [
        ("Write(src/**/*.ts)", "write", "src/a.ts", True),
        ("Write(src/**/*.ts)", "write", "ROOT/src/app/src/deep/a.ts", True),
        ("Write(src/**/*.ts)", "edit", "src/a.ts", False),
        ("Edit(src/**/*.ts)", "write", "./docs/../src/a.ts", True),
        ("Edit(src/*.ts)", "write", "src/deep/a.ts", False),
        ("Edit(src/*.ts)", "write", "shortcut/../a.ts", True),
        ("Edit(src/**)", "write", "shortcut/new.ts", True),
        ("Edit(src/**)", "write", "vendor/src/a.ts", False),
        ("Edit(src/**)", "write", "src/line\nbreak/a", True),
        ("Edit(**/src/**)", "write", "vendor/src/a.ts", True),
        ("Edit(**/src/**)", "write", "docs/a.md", False),
        ("Edit(/src/**)", "write", "src/a.ts", True),
        ("Edit(/*.md)", "write", "docs/a.md", False),
        ("Edit(/a)", "write", "ROOT/other/a", True),
        ("Edit(/ROOT/home/*)", "write", "../../home/notes", True),
        ("Edit(ROOT/home/*)", "write", "../../home/notes", True),
        ("Edit(//docs/**)", "write", "docs/a.md", False),
        ("Edit(../lib/**)", "write", "ROOT/src/lib/a", True),
        ("Edit(docs/)", "write", "vendor/docs/a.md", True),
        ("Edit(*.{js,ts})", "write", "src/a.ts", True),
        ("Edit(*.{js,ts})", "write", "src/a.py", False),
        ("Edit(app/[id]/*.ts)", "write", "app/[id]/a.ts", True),
        ("Edit(Finance (2024)/**)", "write", "Finance (2024)/a", True),
        ("Edit(#draft)", "write", "docs/#draft", True),
        ("Edit(!a)", "write", "b", True),
        ("Edit(" + "{a,b}" * 100 + ")", "write", "c", True),
        ("Edit(src/**)", "write", "a\0b", True),
        ("Edit(src/**)", "write", "a/" * 10_000, True),
        ("Read(.env)", "read", "deep/er/.env", True),
        ("Read(./.env)", "read", ".ENV", True),
        ("Read(.env)", "read", ".env.sample", False),
        ("Read(.env)", "read", "ROOT/other/.env", True),
        ("Read(~/.ssh/**)", "read", "ROOT/home/.ssh/key", True),
        ("Read(~/.ssh/**)", "read", "~/.ssh/key", True),
        ("Read(~/.ssh/**)", "read", "keys/key", True),
        ("Read(~/.ssh/**)", "read_image", "ROOT/home/dotfiles/ssh/key", True),
        ("Read(~/.ssh/**)", "read", "ROOT/home/notes", False),
        ("Read(~/.ssh/**)", "read", ".ssh/key", False),
        ("Read(~/.ssh/**)", "grep", "ROOT/home/.ssh", True),
        ("Read(~/.ssh/**)", "grep", "ROOT/home", True),
        ("Read(~/.ssh/**)", "glob", "/", True),
        ("Read(~/.ssh/**)", "grep", "keys", True),
        ("Read(~/.ssh/**)", "grep", "docs", False),
        ("Read(src/*/a.ts)", "grep", "", True),
        ("Read(src/d*/a.ts)", "grep", "src/deep", True),
        ("Read(src/x*/a.ts)", "grep", "src/deep", False),
        ("Read(src/**/a.ts)", "glob", "src/deep", True),
        ("Read(.env)", "grep", "docs", True),
        ("Read(.env)", "grep", "docs/a.md", False),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_path_is_matched_as_gitignore_does_wherever_it_really_leads(root, rule, tool, path, expected):
    assert touches(root, rule, tool, path) == expected


@pytest.mark.parametrize(
    ("rule", "cwd", "path"),
    [
        ("Edit(src/**)", "src/app/src/deep", "a.ts"),
        ("Edit(src/**)", "other", "../src/app/src/a.ts"),
        ("Edit(src/**)", "other", "src/a.ts"),
        ("Edit(**/other/**)", "other", "a"),
    ],
)
def test_moving_to_another_folder_escapes_no_rule(root, rule, cwd, path):
    assert touches(root, rule, "write", path, cwd)


@pytest.mark.parametrize(("path", "opened"), [("shortcut/../a.ts", "src/a.ts"), ("~/../a.ts", "a.ts")])
def test_a_hook_is_told_the_path_that_the_harness_opens(root, path, opened):
    project = root / "src/app"
    assert claude_input("write", {"file_path": path}, str(project))["file_path"] == str(project / opened)
