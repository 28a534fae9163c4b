"""A workspace's rule holds for every session that has not started, unless the user chose otherwise in it."""

import pytest
from playwright.sync_api import expect

from tests.rig.browser import button, send
from tests.rig.files import write
from tests.rig.harness import Web
from tests.rig.notices import hooks_file, notice_with
from tests.rig.waiting import eventually
from tests.rig.world import end

RULED = ["ptc", "read-only"]


@pytest.fixture(autouse=True)
def linked(world):
    world.cli("link")


def set_rule(world, agent="ptc", permission="read-only"):
    world.cli("workspace", "defaults", world.workspace, "--agent-preset", agent, "--permission-preset", permission)


def presets_in(request):
    is_ptc = "run_code" in {tool["name"] for tool in request.body["tools"]}
    return ["ptc"] * is_ptc + ["read-only"] * ("read-only" in request.text)


def test_the_composer_shows_the_rule_in_a_blank_session_that_it_reuses(world, model, context):
    world.environment["DSH_PERMISSION_MODE"] = "danger-full-access"
    web = Web(world, model)
    for folder in (world.workspace, write(world.root / "other", {"file": ""})):
        web.call("workspace/create", request={"path": str(folder)})
    page = context.new_page()
    page.goto(web.address)
    access = page.get_by_role("button", name="Access mode")

    def choose(name):
        button(page, "Choose workspace").click()
        page.get_by_role("menuitem", name=name).click()
        expect(page.get_by_role("treeitem", name=name)).to_have_attribute("aria-expanded", "true")
        expect(button(page, "Choose workspace")).to_have_text(name)

    choose("project")
    expect(access).to_have_text("Full access")
    choose("other")
    set_rule(world)
    choose("project")
    expect(access).to_have_text("Read Only")
    expect(button(page, "PTC mode")).to_be_visible()

    page.reload()
    expect(button(page, "PTC mode")).to_be_visible()
    world.cli("undo")
    expect(access).to_have_text("Full access")
    expect(button(page, "Standard mode")).to_be_visible()
    set_rule(world)
    expect(access).to_have_text("Read Only")
    assert presets_in(send(page, model, "Hello")) == RULED


def test_a_blank_session_follows_its_rule_as_it_is_set_changed_and_cleared(world, shared_web):
    web = shared_web()
    first, second, third = (web.session() for _ in range(3))
    set_rule(world)
    assert presets_in(first.say()) == RULED
    set_rule(world, agent="inherit")
    assert presets_in(second.say()) == ["read-only"]
    world.cli("workspace", "defaults", world.workspace, "--clear")
    assert presets_in(third.say()) == []
    assert presets_in(first.say()) == RULED


def test_a_session_whose_first_message_was_blocked_still_gets_its_rules_permissions(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(UserPromptSubmit="! grep -q hunter2 || exit 2")})
    web = Web(world, model)
    live, resumed = web.session(), web.session()
    for session in (resumed, live):
        session.send("hunter2")
        notice_with(session, "blocked")
    set_rule(world)
    assert presets_in(live.say()) == ["read-only"]
    eventually(lambda: "preset-failed" in str(world.get("workspaces")))
    world.cli("undo")
    model.will_call("write", file_path="notes.txt", content="Hi")
    assert "read-only" in live.say().tool_result
    end(web.process)
    set_rule(world)
    assert presets_in(Web(world, model).resume(resumed.id).say()) == ["read-only"]


def test_what_the_user_chose_stays_and_the_other_setting_follows(world, shared_web):
    web = shared_web()
    permissions, agent, asked = web.session(), web.session(), web.session(agentPreset="ptc")
    # This is the preset in force, so choosing it changes nothing in the session.
    permissions.command("/permission workspace-write")
    set_rule(world)
    web.call("agentPresets/select", agentId=agent.id, agentPreset="standard")
    web.session(sessionId=agent.id)
    set_rule(world, agent="minimal")
    assert presets_in(asked.say()) == RULED
    set_rule(world)
    assert presets_in(permissions.say()) == ["ptc"]
    assert presets_in(agent.say()) == ["read-only"]


def test_a_reused_session_gets_the_agent_preset_that_is_asked_for_or_else_its_rules(world, shared_web):
    set_rule(world)
    web = shared_web()
    plain, asked = web.session(), web.session()
    reused = web.call("session/create", request={"cwd": str(world.workspace), "sessionId": plain.id})
    assert reused["agentPreset"] == "ptc"
    assert presets_in(web.session(sessionId=asked.id, agentPreset="standard").say()) == ["read-only"]


def test_blank_sessions_follow_their_rule_and_keep_the_users_choice_through_restarts(world, model):
    web = Web(world, model)
    resumed, reused, chosen, asked, cleared, started = (web.session() for _ in range(6))
    chosen.command("/permission danger-full-access")
    started.say()
    end(web.process)
    set_rule(world)

    web = Web(world, model)
    assert presets_in(web.resume(resumed.id).say()) == RULED
    assert presets_in(web.resume(started.id).say()) == []
    assert presets_in(web.session(sessionId=asked.id, agentPreset="minimal").say()) != RULED
    web.session(sessionId=cleared.id)
    world.cli("stop")
    assert presets_in(web.session(sessionId=reused.id).say()) == RULED
    assert presets_in(web.resume(chosen.id).say()) == ["ptc"]
    late = web.session()
    set_rule(world, permission="inherit")
    assert presets_in(late.say()) == ["ptc"]
    end(web.process)
    world.cli("workspace", "defaults", world.workspace, "--clear")

    assert presets_in(Web(world, model).session(sessionId=cleared.id, agentPreset="ptc").say()) == []
    eventually(lambda: not any(world.home.blank.iterdir()))
