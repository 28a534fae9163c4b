"""Which of the files that a declaration names are programs, and so a part of its approval."""

import os

import pytest

from dsh_loadout.catalog.approval_hashes import scripts_of
from tests.rig.files import write

FILES = {"a.sh": "", "plain": "", "my check": "", "marked.hook": "#!/bin/sh", "app.db": "", "log": "", "out.js": ""}


@pytest.mark.parametrize(
    ("handler", "expected"),
    [
        ({"command": "sh a.sh >> log 2>out.js"}, ["a.sh"]),
        ({"command": 'date >>"$CLAUDE_PROJECT_DIR/out.js";./plain'}, ["plain"]),
        ({"command": "cat | tee -a log && bash -e plain app.db"}, ["plain"]),
        ({"command": 'sh "$CLAUDE_PROJECT_DIR/my check" log'}, ["my check"]),
        ({"command": ". ./plain; cat log"}, ["plain"]),
        ({"command": "timeout 5 ./marked.hook app.db"}, ["marked.hook"]),
        ({"command": "python3", "args": ["-u", "plain", "--db-path", "./app.db"]}, ["plain"]),
        ({"command": "sh", "args": ["-c", "cd . && ./plain log"]}, ["plain"]),
        ({"command": "uvx", "args": ["server", "${CLAUDE_PROJECT_DIR}", "app.db"], "env": {"LOG": "log"}}, []),
        ({"command": "node", "args": ["--require=./out.js", "a.sh"]}, ["a.sh", "out.js"]),
    ],
)
def test_only_what_runs_is_a_script(tmp_path, handler, expected):
    root = str(write(tmp_path, FILES))
    for declaration in (handler, {"event": "Stop", "matcher": "", "handler": handler}):
        assert list(map(os.path.basename, scripts_of(root, declaration))) == expected
