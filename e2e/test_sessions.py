"""What the model is sent, in each of the harness's profiles."""

from pathlib import Path

import pytest

from tests.rig.files import MARKET, pack, skill, write
from tests.rig.harness import Sdk, Web, headless
from tests.rig.waiting import eventually


@pytest.fixture
def linked(world):
    world.cli("link")
    world.install("release-kit", source=pack(MARKET, world.root / "market"))
    return world


@pytest.fixture(params=["web", "headless", "sdk"])
def start(request, world, model):
    """Starts a harness, and returns a function that says something to it."""
    return {
        "web": lambda: Web(world, model).session().say,
        "headless": lambda: lambda text="Hello": headless(world, model, text)[0],
        "sdk": lambda: Sdk(world, model).say,
    }[request.param]


def test_the_first_request_of_a_harness_that_must_start_the_daemon_is_what_explain_says(linked, start):
    files = {
        "skills/mine/SKILL.md": skill("mine"),
        "skills/unwanted/SKILL.md": skill("unwanted"),
        "skills/untidy/SKILL.md": "\ufeff" + skill("untidy", "Use when: asked"),
        "skills/shared/SKILL.md": skill("shared", "The user's."),
    }
    write(linked.home.agents, files)
    write(linked.home.dsh, {"skills/native.md": skill("native"), "skills/native-off.md": skill("native-off")})
    write(linked.workspace, {".agents/skills/shared/SKILL.md": skill("shared", "The project's.")})
    linked.cli("stop")
    linked.cli("disable", "skills", "unwanted", "native-off", "changelog", "shared")
    linked.cli("stop")

    sent = start()().skills
    assert {"mine", "untidy", "native", "deploy", "shared"} <= sent.keys()
    assert sent["untidy"] == "Use when: asked"
    assert sent["shared"] == "The project's."
    assert not {"unwanted", "native-off", "changelog", "rollback"} & sent.keys()
    assert eventually(lambda: linked.json("explain")["skills"] == sorted(sent))
    assert all((linked.home.agents / name).read_text() == text for name, text in files.items())


def test_skills_and_commands_are_loaded_with_their_placeholders_filled_in(linked, model, start):
    write(linked.home.agents, {"skills/mine/SKILL.md": skill("mine", body="Mine is in ${CLAUDE_SKILL_DIR}.")})
    eventually(lambda: "mine" in linked.rows("skills"))
    root, data = Path(linked.get("suite", id="release-kit")["folder"]), linked.home.data / "workshop/release-kit"
    say = start()
    model.will_call("skill", name="deploy")
    loaded = say().tool_result
    assert f"Run {root}/skills/deploy/scripts/steps.txt from {linked.workspace}." in loaded
    assert f"The suite is at {root} and keeps its notes in {data}." in loaded
    assert (root / "skills/deploy/scripts/steps.txt").is_file()
    assert data.is_dir()

    by_name = say("Use /mine and /rollback").text
    assert f"Mine is in {linked.home.agents}/skills/mine." in by_name
    assert "Redeploy the previous tag." in by_name
    assert "Ship 3.1 to production. First word: 3.1. In full: 3.1 production" in say("/ship 3.1 production").text


def test_a_live_session_follows_every_kind_of_switch(linked, model, shared_web):
    write(linked.home.agents, {"skills/mine.md": skill("mine"), "commands/greet.md": "Greet $1."})
    session = shared_web().session()
    assert set(session.say().skills) == {"changelog", "deploy", "mine"}
    assert eventually(lambda: session.commands().get("ship"))["input"] == {"hint": "[version] [environment]"}
    assert "Greet them." in session.turn(lambda: session.command("/greet them")).text

    assert linked.switch("skills", "mine", False)["effect"] == "active"
    linked.switch("commands", "greet", False)
    model.will_call("skill", name="mine")
    refused = session.say("Use /mine")
    assert "not available" in refused.tool_result
    assert "The steps." not in refused.text
    assert session.menu_skills() == {"changelog", "deploy", "rollback"}
    assert "greet" not in session.commands()

    linked.switch("suites", "release-kit", False)
    assert session.say().skills == {}
    assert "ship" not in session.commands()
    for _ in range(3):
        linked.post("undo")
    assert set(session.say().skills) == {"changelog", "deploy", "mine"}
    assert {"greet", "ship"} <= session.commands().keys()


def test_another_plugins_skills_and_commands_are_listed_once_and_keep_their_names(linked, model):
    plugin = """
    export const inject = ["skills", "commands"];
    export function apply(ctx) {
      ctx.skills.register({ name: "deploy", description: "Theirs.", content: "Their steps.", source: "plugin" });
      ctx.commands.register({ name: "ship", description: "Theirs.", handler: () => ({ kind: "success" }) });
    }"""
    rows = [{"insert": [{"id": "theirs", "name": str(write(linked.root, {"theirs.mjs": plugin}) / "theirs.mjs")}]}]
    session = Web(linked, model, rows=rows).session()
    eventually(lambda: "release-kit-ship" in session.commands())
    assert session.commands()["ship"]["description"] == "Theirs."
    assert linked.rows("skills")["deploy"]["owner"] == "harness"
    assert set(session.say().skills) == {"changelog", "deploy", "release-kit-deploy"}
    linked.switch("skills", "deploy", False)
    assert set(session.say().skills) == {"changelog", "release-kit-deploy"}


def test_a_subagent_does_not_get_what_is_switched_off(linked, model, shared_web):
    write(linked.home.agents, {"skills/mine.md": skill("mine")})
    eventually(lambda: "mine" in linked.rows("skills"))
    linked.switch("skills", "mine", False)
    session = shared_web().session()
    model.will_call("subagent", description="Help", prompt="/ship it")
    session.say()
    child = eventually(lambda: next((request for request in model.requests if request.session != session.id), None))
    assert set(child.skills) == {"changelog", "deploy"}
    assert "/ship it" in child.text
