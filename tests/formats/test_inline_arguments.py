import os
import subprocess

import pytest

from dsh_loadout.formats.inline_arguments import with_arguments
from dsh_loadout.formats.placeholders import expand_command, expand_skill, split_words


@pytest.mark.parametrize(
    ("script", "typed", "expected"),
    [
        ("show $ARGUMENTS", '"a b" c', "[a b][c]"),
        ("show ${ARGUMENTS} end", "", "[end]"),
        ('show "$ARGUMENTS"', '"a b" c', '["a b" c]'),
        ("show '$ARGUMENTS'", "a b", "[a b]"),
        ("show $1 $2 $3", '"a b" *', "[a b][*]"),
        ('show "$2" $ARGUMENTS[0]', '"a b"', "[][a b]"),
        ('show "$(show $1)"', '"a b"', "[[a b]]"),
        ("show $file", '"a b"', "[a b]"),
        ('all=$ARGUMENTS; show "$all"', "a pwd", "[a pwd]"),
        ("echo x y | awk '{printf $2}'", "a b", "y"),
        ('f() { show "$1" $ARGUMENTS; }; f own', "a", "[own][a]"),
        ("cat <<END\nit's $ARGUMENTS\nEND\nshow $1", "a", "it's a\n[a]"),
        ('sh -c "printf %s $1"', '"a; pwd"', "a; pwd"),
        ('eval "printf %s $ARGUMENTS"', "$(pwd)", "$(pwd)"),
        ("eval printf %s $ARGUMENTS", "a ';pwd'", "a;pwd"),
        ("eval printf %s $1", "'$(pwd)'", "$(pwd)"),
    ],
)
def test_typed_words_reach_a_script_whole_and_never_as_syntax(script, typed, expected):
    words = split_words(typed)
    rewritten, variables = with_arguments(script, words, dict(zip(["file"], words, strict=False)), 1)
    environment = {"PATH": os.environ["PATH"], "ARGUMENTS": typed} | variables
    command = ["bash", "-c", f"show() {{ printf '[%s]' \"$@\"; }}\n{rewritten}"]
    assert subprocess.run(command, env=environment, capture_output=True, text=True).stdout == expected


@pytest.mark.parametrize(
    ("body", "typed", "expected"),
    [
        ("Fix $1", "a b", "Fix a\n\nARGUMENTS: a b"),
        ("$1 costs $5.", "a", "a costs $5."),
        ("$1 costs $2 per run or $0/month", "a", "a costs $2 per run or $0/month"),
        ("Check $1 per the guide", "a", "Check a per the guide"),
        ("$1 $2 $3 $4", "a b c d", "a b c d"),
        (r"\$1 \\$1 \$ARGUMENTS", "a", r"$1 \\a $ARGUMENTS"),
    ],
)
def test_a_command_tells_placeholders_from_prices_and_drops_no_word(body, typed, expected):
    assert expand_command(body, {}, [], typed) == expected


def test_a_skill_keeps_its_code_samples_and_the_positions_that_were_not_typed():
    assert expand_skill("$ARGUMENTS[0] $ARGUMENTS[1]\n```\n$1\n```", {}, [], "a") == "a $ARGUMENTS[1]\n```\n$1\n```"
