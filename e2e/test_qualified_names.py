"""Qualified names, a suite's bare names, and arguments, in real sessions."""

import pytest

from tests.rig.browser import send
from tests.rig.files import skill, write
from tests.rig.harness import Web, headless

WORDS = "!`printf '[%s]' $ARGUMENTS`"


def suite(name):
    files = {
        ".claude-plugin/plugin.json": {"name": name},
        "skills/check/SKILL.md": skill("check", body=f"{name} checks <$ARGUMENTS>."),
        "agents/team/reviewer.md": skill("reviewer", body=f"You review for {name}."),
        "commands/review.md": f"{name} asks the reviewer agent about <$1>, with the check skill.",
        "commands/git/push.md": f"---\ndisable-model-invocation: true\n---\n{name} pushes.",
        "commands/words.md": f"Got {WORDS}",
    }
    return {f"plugins/{name}/{path}": content for path, content in files.items()}


@pytest.fixture(autouse=True)
def installed(world):
    plugins = [{"name": name, "source": f"./plugins/{name}"} for name in ("alpha", "beta")]
    files = {".claude-plugin/marketplace.json": {"name": "pair", "plugins": plugins}} | suite("alpha") | suite("beta")
    world.cli("link")
    world.install("alpha", source=write(world.root / "pair", files))
    world.install("beta")


def use(session, tool, /, **arguments):
    session.web.model.will_call(tool, **arguments)
    return session.say().tool_result


def child_prompts(model, session):
    return "\n".join(request.system for request in model.requests if request.session != session.id)


def test_the_skill_tool_takes_a_qualified_name(shared_web):
    session = shared_web().session()
    assert "beta checks <>." in use(session, "skill", name="beta:check")
    assert "alpha checks <>." in use(session, "skill", name="alpha:check")


def test_a_qualified_name_reaches_the_suite_where_the_project_has_the_bare_one(world, shared_web):
    write(world.workspace, {".agents/skills/check/SKILL.md": skill("check", body="The project checks.")})
    assert "alpha checks" in use(shared_web().session(), "skill", name="alpha:check")


def test_a_typed_qualified_name_runs_the_skill_or_the_command(shared_web):
    session = shared_web().session()
    assert "beta checks <the docs>." in session.say("/beta:check the docs").text
    assert "beta pushes." in session.say("/beta:git:push").text


def test_a_qualified_name_can_be_typed_in_the_composer(context, world, model):
    page = context.new_page()
    page.goto(Web(world, model).address)
    assert "beta checks <the docs>." in send(page, model, "/beta:check the docs").text


def test_a_typed_qualified_name_works_without_a_slash_menu(world, model):
    assert "beta asks the reviewer agent about <x>" in headless(world, model, "/beta:review x")[0].text


@pytest.mark.parametrize("name", ["beta:reviewer", "beta:team:reviewer"])
def test_a_persona_answers_to_its_qualified_name(model, shared_web, name):
    session = shared_web().session()
    use(session, "persona", persona=name, prompt="Look")
    assert "You review for beta." in child_prompts(model, session)


def test_a_qualified_name_does_not_reach_what_is_switched_off(world, shared_web):
    session = shared_web().session()
    for kind, name in (("skills", "check"), ("commands", "review"), ("personas", "reviewer")):
        world.switch(kind, f"beta-{name}", False)
    assert "cannot be called" in use(session, "skill", name="beta:check")
    assert "cannot be called" in use(session, "persona", persona="beta:reviewer", prompt="Look")
    assert "beta asks" not in session.say("/beta:review").text


def test_a_qualified_name_does_not_reach_what_a_scope_leaves_out(world, shared_web):
    scope = {"default": {"mode": "blacklist", "skills": ["beta-check"]}, "loadout": {"commands": ["beta-review"]}}
    session = shared_web().session(write(world.root / "narrow", {".dsh-scope.json": scope}))
    assert "cannot be called" in use(session, "skill", name="beta:check")
    assert "cannot be called" in use(session, "skill", name="beta:review")
    assert "beta checks" not in session.say("/beta:check").text


def test_a_guard_on_a_skill_holds_for_its_qualified_name(world, shared_web):
    guard = {"type": "command", "if": "Skill(beta-check)", "command": "echo Not that one >&2; exit 2"}
    write(world.home.agents, {"hooks.json": {"hooks": {"PreToolUse": [{"matcher": "Skill", "hooks": [guard]}]}}})
    world.rows("hooks")
    assert "Not that one" in use(shared_web().session(), "skill", name="beta:check now")


def test_a_bare_name_in_a_suites_command_means_that_suites_resource(model, shared_web):
    session = shared_web().session()
    model.will_call("skill", name="check")
    model.will_call("persona", persona="reviewer", prompt="Look")
    request = session.turn(lambda: session.command("/beta-review x"))
    assert "the persona `reviewer` is `beta:reviewer`" in request.text
    assert "beta checks" in str(request.blocks)
    assert "You review for beta." in child_prompts(model, session)


def test_a_bare_name_is_the_catalogs_again_in_the_next_turn(shared_web):
    session = shared_web().session()
    session.say("/beta:review x")
    assert "alpha checks" in use(session, "skill", name="check")


def test_a_skill_gets_its_arguments_from_the_user_and_from_the_model(shared_web):
    session = shared_web().session()
    assert "alpha checks <the docs>." in session.say("/check the docs").text
    assert "alpha checks <one>." in use(session, "skill", name="check", args="one")
    assert "alpha checks <two>." in use(session, "skill", name="check two")
    assert "alpha checks <>." in use(session, "skill", name="check")


def test_the_skill_tool_loads_a_command_unless_it_is_for_the_user_alone(shared_web):
    session = shared_web().session()
    assert "alpha asks the reviewer" in use(session, "skill", name="review")
    assert "beta asks the reviewer agent about <x>" in use(session, "skill", name="beta:review", args="x")
    assert "cannot be called" in use(session, "skill", name="git-push")


def test_an_inline_command_gets_quoted_words_whole_and_never_as_syntax(shared_web):
    request = shared_web().session().say('/alpha:words "a b" * $(pwd) ;')
    assert "Got [a b][*][$(pwd)][;]" in request.text


def test_a_command_keeps_its_prices_its_escapes_and_the_words_after_its_last_placeholder(world, shared_web):
    write(world.home.agents, {"commands/fix.md": r"Fix $1 at $5 per run, not \$1."})
    world.rows("commands")
    request = shared_web().session().say("/fix a b c d e")
    assert "Fix a at $5 per run, not $1.\n\nARGUMENTS: a b c d e" in request.text
