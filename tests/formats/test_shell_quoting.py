"""A folder's variable stays one word in a hook's script, and its path never becomes syntax."""

import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.shell_quoting import with_quoted_folders

SPACED = "/my  suite"
AWKWARD = """/it's a "$(touch ran)" `touch ran`; touch ran * \\"""


def printed(script, path, tmp_path):
    """Runs a script in which `show` prints each of its arguments in brackets."""
    program = tmp_path / "show"
    program.write_text("#!/bin/sh\nprintf '[%s]' \"$@\"")
    program.chmod(0o755)
    environment = {"ROOT": path, "WORDS": "a b", "PATH": f"{tmp_path}:{os.defpath}"}
    command = ["bash", "-c", with_quoted_folders(script, {"ROOT": path})]
    output = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert not (tmp_path / "ran").exists()
    return output


@pytest.mark.parametrize("path", [SPACED, AWKWARD])
@pytest.mark.parametrize(
    "script",
    [
        "show ${ROOT}/x",
        "show $ROOT/x",
        'show "${ROOT}/x"',
        'show "$ROOT"/x',
        "show '${ROOT}/x'",
        "show $'${ROOT}/x'",
        "show ${ROOT:-.}/x",
        "show ${ROOT:-${OTHER}}/x",
        "show ${OTHER:-$ROOT}/x",
        "show ${ROOT%/}/x",
        'show "$(printf %s $ROOT)/x"',
        'show "`printf %s $ROOT`/x"',
        "(true; (show $ROOT/x))",
        "true \"it's\" \\' # don't\nshow $ROOT/x",
        "true <<END\nit's\nEND\nshow $ROOT/x",
        "true $((1<<2)); show $ROOT/x",
        'cat <<END | { read -r line; show "$line"; }\n$ROOT/x\nEND',
        "bash -c 'show ${ROOT}/x'",
        "sh -ec 'show \"$ROOT/x\"'",
        'bash -c "show ${ROOT}/x"',
        'bash -c "show \\"${ROOT}/x\\""',
        'bash -c "show \\$ROOT/x"',
        "bash -c \"show '${ROOT}/x'\"",
        "bash -c \"show '$ROOT/x'\"",
        'bash -c "$(echo show) $ROOT/x"',
        'eval "show $ROOT/x"',
        "echo 'show ${ROOT}/x' | sh",
    ],
)
def test_a_folder_is_one_word_in_every_quoting_context(script, path, tmp_path):
    assert printed(script, path, tmp_path) == f"[{path}/x]"


@pytest.mark.parametrize(
    ("script", "output"),
    [("show $WORDS", "[a][b]"), ("show \\$ROOT", "[$ROOT]"), ("show $ROOTS.", "[.]"), ("show '$ROOT'", "[$ROOT]")],
)
def test_everything_else_means_what_it_did(script, output, tmp_path):
    assert printed(script, SPACED, tmp_path) == output


def test_a_path_with_signs_in_it_is_not_put_into_another_programs_code(tmp_path):
    assert printed("show 'open(${ROOT})'", SPACED, tmp_path) == f"[open({SPACED})]"
    assert printed("show 'open(${ROOT})'", AWKWARD, tmp_path) == "[open(${ROOT})]"


@given(st.lists(st.sampled_from(["$ROOT", "${ROOT}", "${A:-", "sh -c ", "$(", "<<E\n", *"'\"`\\$(){}# \nE"])))
def test_any_script_can_be_quoted_and_never_gains_the_path(pieces):
    assert SPACED not in with_quoted_folders("".join(pieces), {"ROOT": SPACED})
