import pytest

from dsh_loadout.formats.placeholders import expand_command, expand_skill, variables

VALUES = variables("/suite", "/data", "/project", "/suite/skills/one")


@pytest.mark.parametrize(
    ("body", "typed", "expected"),
    [
        ("Fix $ARGUMENTS.", "  the  bug ", "Fix the  bug."),
        ("$2 then $1", "'a b' \"c d\"", "c d then a b"),
        ("$1|$2|$3", "don't stop", "don't|stop|"),
        ("$0 to $1", "a b", "a to b"),
        ("$ARGUMENTS[1]", "a b", "b\n\nARGUMENTS: a b"),
        ("$file_name in $file, not $files", "a b", "b in a, not $files"),
        ("It costs $150 or $1.50: $ARGUMENTS", "a", "It costs $150 or $1.50: a"),
        ("Review.", "the parser", "Review.\n\nARGUMENTS: the parser"),
        ("Review.", "", "Review."),
        ("$ARGUMENTS $1", r"$2 ${CLAUDE_PLUGIN_ROOT} \1", r"$2 ${CLAUDE_PLUGIN_ROOT} \1 $2"),
        ("$ARGUMENTS\n```sh\nawk '{print $1}'\n```", "a", "a\n```sh\nawk '{print $1}'\n```"),
        ("```\ngit checkout $1 $2\n```", "main", "```\ngit checkout main $2\n```"),
        ("${CLAUDE_PLUGIN_ROOT}/$1", "x", "/suite/x"),
    ],
)
def test_a_command_is_filled_in_from_what_was_typed(body, typed, expected):
    assert expand_command(body, VALUES, ["file", "file_name"], typed) == expected


def test_a_skill_gets_its_folders_and_keeps_every_other_variable():
    body = "${PLUGIN_ROOT} ${CLAUDE_PLUGIN_ROOT:-.} ${QODER_PLUGIN_DATA} {baseDir} ${HOME} ${PROJECT_DIR} $1"
    assert expand_skill(body, VALUES) == "/suite /suite /data /suite/skills/one ${HOME} ${PROJECT_DIR} $1"


def test_a_suites_placeholder_stays_text_outside_a_suite():
    assert expand_skill("${CLAUDE_PLUGIN_ROOT}", variables(None, None, "/p", "/s")) == "${CLAUDE_PLUGIN_ROOT}"
