"""The user is told what went wrong in a session, in its conversation or on stderr. The model is not."""

import json

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from tests.rig.browser import button, card, open_tab, send
from tests.rig.files import skill, write
from tests.rig.harness import Sdk, Web, headless
from tests.rig.notices import hooks_file, notice_with, notices_of, notices_socket, saying
from tests.rig.waiting import eventually

COMPOSER = "[data-conversation-session] [data-composer-input][contenteditable=true]"
NO_SECRETS = "! grep -q hunter2 || { echo '<b>No</b> passwords' >&2; exit 2; }"


@pytest.fixture
def provoked():
    """The composer asks the daemon for the session's preset, also while it is down."""
    return ["sessions/choice"]


@pytest.fixture
def start(world, shared_web):
    def started(files=None, **events):
        write(world.home.agents, {"hooks.json": hooks_file(**events)} | (files or {}))
        world.cli("link")
        return shared_web().session()

    return started


def conversation(context, world, model, **events):
    write(world.home.agents, {"hooks.json": hooks_file(**events)})
    world.cli("link")
    page = context.new_page()
    page.goto(Web(world, model).address)
    return page


def submit(page, text):
    page.locator(COMPOSER).click()
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_a_blocked_prompt_is_explained_as_text_survives_a_reload_and_goes_back_into_the_composer(context, world, model):
    page = conversation(context, world, model, UserPromptSubmit=NO_SECRETS)
    notices = page.get_by_role("region", name="Notices from extensions")
    submit(page, "Log in with hunter2")
    expect(notices).to_contain_text("<b>No</b> passwords")
    world.cli("stop")
    page.reload()
    button(notices, "Edit message").click()
    expect(page.locator(COMPOSER)).to_have_text("Log in with hunter2")
    expect(notices).to_be_hidden()
    assert model.requests == []


def test_a_dismissed_failure_stays_dismissed_through_later_turns_and_a_reload(context, world, model):
    failing = [{"command": "date +%N >&2; exit 1"}, {"command": saying(systemMessage="Still here")}]
    page = conversation(context, world, model, UserPromptSubmit=failing)
    notices = page.get_by_role("region", name="Notices from extensions").get_by_role("listitem")
    send(page, model, "One")
    button(notices.filter(has_text="failed, and decided nothing"), "Dismiss").click()
    send(page, model, "Two")
    page.reload()
    expect(notices).to_have_count(1)
    expect(notices).to_contain_text("Still here")


def test_our_words_are_chinese_on_a_chinese_page_and_a_hooks_own_are_not(browser, world, model):
    with browser.new_context(locale="zh-CN") as context:
        page = conversation(context, world, model, UserPromptSubmit="echo Out of order >&2; exit 3")
        submit(page, "Hello")
        expect(page.get_by_role("region", name="来自扩展的通知")).to_contain_text("它以退出码 3 结束：Out of order。")


def test_a_prompt_that_no_guard_could_check_is_sent_only_if_the_user_allows_it(context, world, model):
    page = conversation(context, world, model, UserPromptSubmit="true")
    eventually(lambda: world.get("harnesses"))
    world.cli("stop")
    question = page.get_by_text("A guard could not check your message. Send it anyway?")
    submit(page, "First")
    expect(question).to_be_visible()
    button(page, "Reject").click()
    expect(page.get_by_role("region", name="Notices from extensions")).to_contain_text("First")
    submit(page, "Second")
    expect(question).to_be_visible()
    button(page, "Allow once").click()
    expect(page.get_by_text("Done.", exact=True)).to_be_visible()
    assert [("First" in request.text, "Second" in request.text) for request in model.requests] == [(False, True)]


def test_the_card_of_a_guard_whose_script_is_missing_is_red_until_it_runs(world, start, page):
    session = start(UserPromptSubmit=f"{world.root}/guard.sh")
    session.say()
    open_tab(page, "Hooks")
    expect(card(page, "UserPromptSubmit")).to_have_attribute("data-tone", "bad")
    expect(card(page, "UserPromptSubmit")).to_contain_text("Has a problem")
    (write(world.root, {"guard.sh": "true"}) / "guard.sh").chmod(0o755)
    session.say()
    expect(card(page, "UserPromptSubmit")).to_have_attribute("data-tone", "good")


def test_notices_need_the_harnesss_login_and_its_origin(start):
    session = start()
    for options, status in [({"additional_headers": {}}, 401), ({"origin": "http://127.0.0.1:1"}, 403)]:
        with pytest.raises(InvalidStatus, match=str(status)):
            notices_socket(session, **options)


def test_a_hooks_words_for_the_user_reach_only_its_session_once_and_never_the_model(model, start):
    session = start(PreToolUse=saying(systemMessage="Mind the gap"))
    other = session.web.session()
    for _ in range(2):
        model.will_call("glob", pattern="*")
    assert "Mind the gap" not in json.dumps(session.say().body)
    assert [notice.partition(" says: ")[2] for notice in notices_of(session)] == ["Mind the gap"]
    assert notices_of(other) == []


def test_why_a_hook_ended_the_turn_is_for_the_user_alone(model, start):
    session = start(PreToolUse=saying(**{"continue": False, "stopReason": "The build is red"}))
    model.will_call("glob", pattern="*")
    session.say()
    assert "ended the turn" in notice_with(session, "The build is red")
    assert "The build is red" not in json.dumps(session.say().body)


def test_a_subagents_notice_goes_to_its_root(model, start):
    session = start(SubagentStart=saying(systemMessage="A child began"))
    model.will_call("subagent", description="Look", prompt="Look around")
    session.say()
    assert "SubagentStart" in notice_with(session, "A child began")
    eventually(lambda: any(request.session == session.id and "Done." in request.text for request in model.requests))


def test_a_failure_of_a_hook_that_nothing_waits_for_is_told_too(start):
    session = start(Stop=[{"command": "echo Too late >&2; exit 1", "async": True}])
    session.say()
    assert "failed" in notice_with(session, "Too late")


def test_the_start_hooks_context_outlasts_a_blocked_first_prompt(start):
    session = start(SessionStart="echo Welcome", UserPromptSubmit=NO_SECRETS)
    session.send("hunter2")
    notice_with(session, "passwords")
    assert "Welcome" in session.say().text


def test_a_session_is_told_of_each_guard_that_never_stops_a_call(model, start):
    buried = {"command": f"echo checking; {saying(decision='block')}"}
    session = start(PreTooluse="exit 2", PreToolUse=[{"matcher": "Bash(git push:*)", "command": "exit 2"}, buried])
    model.will_call("bash", description="Add", command="expr 40 + 2")
    assert "42" in session.say().tool_result
    assert "“PreToolUse”" in notice_with(session, "no event “PreTooluse”")
    assert "“if”" in notice_with(session, "never matches")
    assert "decided nothing" in notice_with(session, "other text before the JSON")


def test_a_hook_that_blocks_a_prompt_with_no_reason_is_said_to_give_none(start):
    session = start(UserPromptSubmit="exit 2")
    session.send("Hello")
    assert "gave no reason" in notice_with(session, "A hook blocked your message")


def test_what_several_live_sessions_lack_is_on_stderr_once(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(PreTooluse="true", Stop=saying(systemMessage="The end"))})
    world.cli("link")
    web = Web(world, model)
    for session in [web.session() for _ in range(3)]:
        notice_with(session, "PreTooluse")
    session.say()
    eventually(lambda: any("The end" in line for line in web.lines))
    assert sum("PreTooluse" in line for line in web.lines) == 1


def test_an_untrusted_project_is_named_until_it_is_trusted(world, start):
    write(world.workspace, {".claude/agents/local.md": skill("local")})
    session = start()
    assert str(world.workspace) in notice_with(session, "You have not trusted this project")
    world.cli("workspace", "trust", world.workspace, "--yes")
    eventually(lambda: notices_of(session) == [])


def test_a_server_that_fails_during_a_session_is_named_until_it_is_switched_off(world, start):
    session = start()
    session.say()
    world.add_server("absent", {"command": "no-such-program"})
    assert "was not found" in notice_with(session, "lacks this server")
    world.switch("mcp", "absent", False)
    eventually(lambda: notices_of(session) == [])


def test_with_no_page_each_notice_is_on_stderr_once_and_in_no_request(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(PreToolUse="./missing.sh"), "mcp.json": "{"})
    world.cli("link")
    for _ in range(2):
        model.will_call("glob", pattern="*")
    request, printed = headless(world, model)
    assert printed.count("It exited with code 127") == 1
    assert printed.count("may be missing or out of date") == 1
    assert "missing.sh" not in json.dumps(request.body)
    assert "mcp.json" not in json.dumps(request.body)


def test_a_session_with_a_blocked_prompt_goes_on_in_the_sdk_profile(world, model):
    write(world.home.agents, {"hooks.json": hooks_file(UserPromptSubmit=NO_SECRETS)})
    world.cli("link")
    sdk = Sdk(world, model)
    sdk.say("Hello")
    sdk.say("hunter2")
    assert "hunter2" not in sdk.say("Again").text
