"""A guard's approval covers the code that decides for it, and nothing that changes in the course of a day."""

import pytest

from dsh_loadout.catalog.approval_hashes import approval_hash_of, scripts_of
from dsh_loadout.system import remembered_reads
from tests.rig.files import write

TASKS = {"guard": "npm run inner", "inner": "./d.sh", "loop": "npm run loop", "build": "tsc"}
FILES = dict.fromkeys(
    [".claude/hooks/a.sh", ".claude/hooks/b.py", ".claude/hooks/lib/c.py", "d.sh", "lint.py", "app.py", "Makefile"], ""
) | {"tools/check/__main__.py": "", "src/hooks/use.js": "", "sub/e.sh": "", "package.json": {"scripts": TASKS}}


@pytest.fixture(params=["fresh", "remembered"])
def root(request, tmp_path, monkeypatch):
    if request.param == "remembered":
        monkeypatch.setattr(remembered_reads, "SETTLING_NS", -(10**12))
    return write(tmp_path / "my project", FILES)


def declared(command, event="PreToolUse"):
    return {"event": event, "matcher": "", "handler": command if isinstance(command, dict) else {"command": command}}


def is_noticed(root, declaration, change):
    before = approval_hash_of(str(root), declaration)
    write(root, change)
    return approval_hash_of(str(root), declaration) != before


@pytest.mark.parametrize(
    ("command", "change"),
    [
        ("cd .claude/hooks && ./a.sh", ".claude/hooks/a.sh"),
        ('cd "$CLAUDE_PROJECT_DIR/sub" && sh e.sh', "sub/e.sh"),
        ("$PWD/d.sh", "d.sh"),
        ('"$(git rev-parse --show-toplevel)/d.sh"', "d.sh"),
        ("python3 -m lint", "lint.py"),
        ("python3 -m lint", "lint/__init__.py"),
        ("python3 -m lint", "json.py"),
        ("python3 -m ruff", "ruff.py"),
        ("uv run python -m tools.check", "tools/check/__main__.py"),
        ("cd tools && python3 -m check", "tools/check/__main__.py"),
        ({"command": "python3", "args": ["-m", "lint"]}, "lint.py"),
        ("python3 -c 'import json'", "json.py"),
        ("python3 lint.py", "json/__init__.py"),
        ("npm run -s guard", "d.sh"),
        ("npm run -s guard", ".npmrc"),
        ("cd sub && yarn guard", "d.sh"),
        ("make guard", "Makefile"),
        ("python3 .claude/hooks/b.py", ".claude/hooks/yaml.py"),
        ("python3 .claude/hooks/b.py", ".claude/hooks/lib/c.py"),
    ],
)
def test_a_change_to_a_guards_code_is_noticed(root, command, change):
    assert is_noticed(root, declared(command), {change: "exit 0"})


@pytest.mark.parametrize("tasks", [{"guard": "true"}, {"inner": "true"}, {"preguard": "cat"}])
def test_a_change_to_a_guards_task_is_noticed(root, tasks):
    assert is_noticed(root, declared("npm run guard"), {"package.json": {"scripts": TASKS | tasks}})


@pytest.mark.parametrize(
    ("command", "change"),
    [
        ("npm run guard", {"package.json": {"version": "2.0.0", "scripts": TASKS | {"build": "vite"}}}),
        ("npm run loop", {"d.sh": "exit 0"}),
        ("uv run ruff", {"pyproject.toml": "[project]"}),
        ("python3 lint.py", {"app.py": "pass", "new.py": "", "types/a.ts": ""}),
        ("node src/hooks/use.js", {"src/hooks/other.js": ""}),
        ("python3 .claude/hooks/b.py", {".claude/hooks/a.log": "", ".claude/hooks/state.json": "{}"}),
        ("python3 .claude/hooks/b.py", {".claude/hooks/lib/__pycache__/c.pyc": ""}),
    ],
)
def test_the_days_work_leaves_a_guard_approved(root, command, change):
    assert not is_noticed(root, declared(command), change)


def test_a_hook_that_is_no_guard_is_not_covered_with_its_neighbours(root):
    assert not is_noticed(root, declared("sh .claude/hooks/a.sh", "Stop"), {".claude/hooks/new.sh": ""})


def test_the_review_lists_a_task_by_its_name(root):
    listed = [path.removeprefix(f"{root}/") for path in scripts_of(str(root), declared("npm run guard"))]
    assert listed == ["d.sh", "package.json (guard)", "package.json (inner)"]
