"""What is added to a skill's or a command's text, in real sessions."""

import pytest

from tests.rig.files import skill, write


@pytest.fixture(autouse=True)
def installed(world):
    files = {
        ".claude-plugin/plugin.json": {"name": "kit"},
        "skills/plan/SKILL.md": skill("plan", "Plans.", "Read on. Use TodoWrite.", "when_to_use: Before coding.\n"),
        "commands/show.md": "Compare @$1 with @${CLAUDE_PLUGIN_ROOT}/style.txt, not @.env or @nobody.",
        "commands/who.md": "This is ${CLAUDE_SESSION_ID}.",
        "commands/fail.md": "!`echo No remote >&2; exit 3`",
        "style.txt": "House style",
    }
    write(world.home.agents, {"skills/mine/SKILL.md": skill("mine", "Mine.", more="when_to_use: On Mondays.\n")})
    write(world.workspace, {"notes.txt": "Project notes", ".env": "Hidden value"})
    world.cli("link")
    world.install("kit", source=write(world.root / "kit", files))


def test_when_to_use_follows_the_description_in_the_catalog(shared_web):
    skills = shared_web().session().say().skills
    assert skills["plan"] == "Plans. Before coding."
    assert skills["mine"] == "Mine. On Mondays."


def test_a_suites_text_gets_a_key_to_the_tools_that_it_names(shared_web):
    text = shared_web().session().say("/plan").text
    assert "Tools here have other names: TodoWrite is `todo_write`." in text


def test_a_command_attaches_the_files_that_it_or_the_user_names(shared_web):
    text = shared_web().session().say("/show notes.txt").text
    assert '<file path="notes.txt">\nProject notes\n</file>' in text
    assert "House style" in text
    assert "Hidden value" not in text


def test_a_link_out_of_the_project_is_not_attached(world, shared_web):
    (world.workspace / "link.txt").symlink_to(write(world.root / "outside", {"a.txt": "Elsewhere"}) / "a.txt")
    assert "The file link.txt is not attached." in shared_web().session().say("/show link.txt").text


def test_the_models_arguments_attach_no_file(model, shared_web):
    session = shared_web().session()
    model.will_call("skill", name="kit:show", args="notes.txt")
    result = session.say().tool_result
    assert "House style" in result
    assert "Project notes" not in result


def test_a_command_is_told_the_sessions_id(shared_web):
    session = shared_web().session()
    assert f"This is {session.id}." in session.say("/who").text


def test_a_typed_command_that_fails_says_why(shared_web):
    assert "exited with 3: No remote" in shared_web().session().say("/kit:fail").text
