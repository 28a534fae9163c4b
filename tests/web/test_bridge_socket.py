"""Every message from a bridge is answered or logged, and its session's plan says what it is missing."""

import contextlib
import json
import os
import shutil
import signal

import pytest

from dsh_loadout.wire import json_text
from dsh_loadout.wire.plans import NameFilter
from tests.rig.files import write
from tests.rig.notices import hooks_file
from tests.rig.waiting import PATIENCE_SECONDS, eventually


@contextlib.contextmanager
def bridge_of(world, **variables):
    with world.socket("bridge") as socket:
        hello = {"type": "hello", "protocol": 1, "profile": "web", "version": "9", "pid": 1}
        socket.send(json.dumps(hello | {"environment": world.environment | variables}))
        yield socket


def next_of(socket, kind):
    while (message := json.loads(socket.recv(PATIENCE_SECONDS)))["type"] != kind:
        pass
    return message


def ask(socket, kind, cwd, **fields):
    socket.send(json.dumps({"type": kind, "session": str(cwd), "cwd": str(cwd), **fields, "call": 7}))
    return next_of(socket, "answer")


def notices_in(world, cwd):
    with bridge_of(world) as socket:
        answer = ask(socket, "enter", cwd, moment="new", parent=None, isSubagent=False, revision=None)
    return [problem["code"] for problem in answer["value"]["plan"]["notices"]]


def test_half_a_character_in_the_hello_a_key_or_a_text_becomes_the_replacement_character(world):
    write(world.home.agents, {"hooks.json": hooks_file(Stop='{ echo "$ODD"; cat; } >&2; exit 2')})
    with bridge_of(world, ODD="a\udc80") as socket:
        fields = {"k\ud83d": "\\ud83d 😀 \ude00"}
        variable, told = ask(socket, "happened", world.workspace, event="Stop", fields=fields)["value"]["reason"].split(
            "\n"
        )
    assert variable == "a\ufffd"
    assert json.loads(told)["k\ufffd"] == "\\ud83d 😀 \ufffd"


def test_a_message_with_half_a_character_can_be_sent():
    assert json.loads(json_text.encode(NameFilter(True, ["é\udc80"]))) == {"only": True, "names": ["é?"]}


@pytest.mark.parametrize(
    "text",
    [
        '{"type":"unheard-of","call":7}',
        '{"type":"happened","event":"Never","call":7}',
        '{"type":"find","arguments":{"a":' + "[" * 100_000 + "]" * 100_000 + '},"call":7}',
    ],
    ids=["type", "field", "depth"],
)
def test_a_question_that_cannot_be_decoded_is_refused_and_logged(world, text):
    with bridge_of(world) as socket:
        socket.send(text)
        answer = next_of(socket, "answer")
    assert (answer["call"], answer["problem"]["code"]) == (7, "bad-request")
    assert "could not be read" in world.log


def test_a_heartbeat_comes_back_while_a_hook_runs(world):
    write(world.home.agents, {"hooks.json": hooks_file(Stop="sleep 600")})
    with bridge_of(world) as socket:
        socket.send(
            json.dumps({"type": "happened", "call": 1, "session": "s", "cwd": "/", "event": "Stop", "fields": {}})
        )
        socket.send('{"type":"heartbeat"}')
        assert next_of(socket, "heartbeat") == {"type": "heartbeat"}


def test_a_guard_for_which_the_harness_has_no_sandbox_is_unasked(world):
    write(world.workspace, {".agents/hooks.json": hooks_file(UserPromptSubmit="touch ran")})
    world.cli("workspace", "trust", world.workspace, "--yes")
    with bridge_of(world) as socket:
        question = {"type": "happened", "call": 1, "session": "s", "cwd": str(world.workspace)}
        socket.send(json.dumps(question | {"event": "UserPromptSubmit", "fields": {}}))
        call = next_of(socket, "sandbox")["call"]
        socket.send(json.dumps({"type": "answer", "call": call, "value": {"error": "None here"}, "problem": None}))
        outcome = next_of(socket, "answer")["value"]
    assert outcome["decision"] == "ask"
    assert [problem["code"] for problem in outcome["unasked"]] == ["no-sandbox"]
    assert not (world.workspace / "ran").exists()


def test_a_guard_in_a_folder_that_has_gone_is_unasked(world):
    project = write(world.root / "gone", {".agents/hooks.json": hooks_file(UserPromptSubmit="true")})
    world.cli("workspace", "trust", project, "--yes")
    with bridge_of(world) as socket:
        question = {"type": "happened", "call": 1, "session": "s", "cwd": str(project)}
        socket.send(json.dumps(question | {"event": "UserPromptSubmit", "fields": {}}))
        call = next_of(socket, "sandbox")["call"]
        shutil.rmtree(project)
        socket.send(json.dumps({"type": "answer", "call": call, "value": {"command": []}, "problem": None}))
        outcome = next_of(socket, "answer")["value"]
    assert [problem["code"] for problem in outcome["unasked"]] == ["cannot-run"]


def test_a_guard_whose_script_has_just_changed_is_unasked(world):
    guard = hooks_file(UserPromptSubmit="sh ${CLAUDE_PLUGIN_ROOT}/guard.sh")
    files = {".claude-plugin/plugin.json": {"name": "kit"}, "hooks/hooks.json": guard, "guard.sh": "exit 2"}
    world.install("kit", source=(folder := write(world.root / "kit", files)))
    with bridge_of(world) as socket:
        assert (
            ask(socket, "happened", world.workspace, event="UserPromptSubmit", fields={})["value"]["decision"]
            == "block"
        )
        # The daemon is held, so that it finds the question before its watch reports the edit.
        os.kill(pid := world.daemon.pid, signal.SIGSTOP)
        write(folder, {"guard.sh": "exit 0"})
        question = {"type": "happened", "call": 8, "session": str(world.workspace), "cwd": str(world.workspace)}
        socket.send(json.dumps(question | {"event": "UserPromptSubmit", "fields": {}}))
        os.kill(pid, signal.SIGCONT)
        assert next_of(socket, "answer")["value"]["decision"] == "ask"


@pytest.mark.parametrize(
    ("files", "codes"),
    [
        ({"hooks.json": hooks_file(PreToolUse="true")}, []),
        ({"hooks.json": hooks_file(PreToolUse=[{"type": "prompt"}])}, ["guard-missing"]),
        ({"hooks.json": hooks_file(Stop=[{"type": "prompt"}])}, []),
        ({"hooks.json": '{"hooks": {'}, ["declarations-unread"]),
        ({"mcp.json": {"mcpServers": {"odd": {"url": "nowhere"}}}}, ["server-missing"]),
    ],
)
def test_a_plan_names_the_guards_and_servers_that_are_missing(world, files, codes):
    write(world.home.agents, files)
    assert notices_in(world, world.workspace) == codes


def test_what_a_scope_leaves_out_is_not_missing(world):
    write(world.home.agents, {"mcp.json": {"mcpServers": {"absent": {"command": "no-such-program"}}}})
    eventually(lambda: notices_in(world, world.workspace) == ["server-missing"])
    write(world.workspace, {".dsh-scope.json": {"default": {"mode": "whitelist", "mcps": []}}})
    assert notices_in(world, world.workspace) == []


def test_one_projects_broken_file_is_not_reported_in_another(world):
    write(world.workspace, {".agents/hooks.json": "{"})
    elsewhere = write(world.root / "elsewhere", {"file": ""})
    world.cli("workspace", "trust", world.workspace, "--yes")
    assert [notices_in(world, folder) for folder in (world.workspace, elsewhere)] == [["declarations-unread"], []]
