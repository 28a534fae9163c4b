"""Personas, hooks, inline commands and language servers in real sessions."""

import json
import re

import pytest

from tests.rig.files import skill, write
from tests.rig.harness import Web, headless
from tests.rig.languages import PYTHON, TYPESCRIPT
from tests.rig.mcp import is_alive
from tests.rig.waiting import eventually
from tests.rig.world import end


@pytest.fixture
def start(world, shared_web):
    def started(files):
        write(world.home.agents, files)
        world.cli("link")
        return shared_web().session()

    return started


def use(session, tool, /, **arguments):
    session.web.model.will_call(tool, **arguments)
    return session.say().tool_result


def hear_from_background(session):
    """A child's end gives its parent another request, which would take whatever is scripted next."""
    requests = session.web.model.requests
    eventually(lambda: any(request.session == session.id and "Done." in request.text for request in requests))


def hooks(**events):
    return {
        "hooks.json": {
            "hooks": {
                event: handlers if isinstance(handlers, list) else [{"command": handlers}]
                for event, handlers in events.items()
            }
        }
    }


def test_a_personas_child_gets_its_instructions_model_and_tool_limits(world, model, start):
    said = {"hookSpecificOutput": {"additionalContext": "Mind the gap"}}
    start_hook = hooks(SubagentStart=f"echo '{json.dumps(said)}'")
    more = "model: deepseek-v4-pro\nreasoning_effort: max\ntools: Read, Grep, Bash(git:*), Write\n"
    more += "disallowedTools: [Write]\n"
    personas = {
        "agents/auditor.md": skill("auditor", "Audits.", "You audit ledgers.", more),
        "agents/poet.md": skill("poet", "Rhymes.", "You rhyme.", "model: sonnet\n"),
    }
    session = start(personas | start_hook)
    parent = session.say()
    assert "- `auditor`: Audits." in parent.system

    def children():
        return [request for request in model.requests if request.session != session.id]

    model.will_call("persona", persona="auditor", prompt="Check the books")
    model.will_call("subagent", description="Escape", prompt="Do it")
    assert session.say().tool_result == "Done."
    first, second = children()
    assert "You audit ledgers." in first.system
    assert "Mind the gap" in first.text
    assert first.body["model"] == "deepseek-v4-pro"
    assert first.body["output_config"]["effort"] == "max"
    assert {tool["name"] for tool in first.body["tools"]} == {"read", "read_image", "grep"}
    assert "does not allow" in second.tool_result

    assert "lacks the model sonnet" in use(session, "persona", persona="poet", prompt="Rhyme", run_in_background=True)
    assert eventually(lambda: children()[2:])[0].body["model"] == parent.body["model"]
    hear_from_background(session)
    world.post("personas/set-route", id="poet", route={"provider": "", "model": "deepseek-v4-pro", "effort": ""})
    world.cli("disable", "personas", "auditor", "--workspace", world.workspace)
    elsewhere = session.web.session()
    assert "Nothing is called" in use(elsewhere, "persona", persona="auditor", prompt="Check")
    use(elsewhere, "persona", persona="poet", prompt="Rhyme")
    assert model.requests[-2].body["model"] == "deepseek-v4-pro"


def test_a_persona_keeps_its_limits_in_a_ptc_session_and_when_it_is_resumed_after_a_restart(world, model):
    write(world.home.agents, {"agents/reader.md": skill("reader", "Reads.", "You only read.", "tools: Read\n")})
    world.cli("link")
    web = Web(world, model)
    ptc = web.session(agentPreset="ptc")
    ptc.command("/permission danger-full-access")
    model.will_call("run_code", description="Ask", code='return await tools.persona({persona: "reader", prompt: "Go"})')
    model.will_call("run_code", description="Write", code='await tools.write({file_path: "a.txt", content: "a"})')
    assert "Done." in ptc.say().tool_result
    child = model.requests[-2]
    assert "You only read." in child.system
    assert " read: " in child.system
    assert " bash: " not in child.system
    assert child.session != ptc.id
    assert not (world.workspace / "a.txt").exists()

    session = web.session()
    told = use(session, "persona", persona="reader", prompt="Go", run_in_background=True)
    child = re.search(r"subagent ([\w-]+)", told)[1]
    hear_from_background(session)
    session.say()
    end(web.process)
    world.kill_daemon()
    model.requests.clear()
    use(Web(world, model).resume(session.id), "send_message", agent_id=child, message="Once more")
    resumed = eventually(lambda: next((request for request in model.requests if request.session == child), None))
    assert "You only read." in resumed.system
    assert "Once more" in resumed.text
    assert {tool["name"] for tool in resumed.body["tools"]} == {"read", "read_image"}


def test_hooks_add_context_block_calls_and_see_claude_codes_names(world, model, start):
    seen = world.root / "seen"
    before = [
        {
            "matcher": "Bash",
            "hooks": [
                {"command": "echo No pushing >&2; exit 2", "if": "Bash(git push:*)"},
                {"type": "prompt", "prompt": "?"},
            ],
        },
        {"matcher": "Edit|Write", "hooks": [{"command": f"cat > '{seen}'"}]},
    ]
    after = [
        {"matcher": "Wri.e", "hooks": [{"command": """echo '{"decision": "block", "reason": "Now format it"}'"""}]}
    ]
    session = start(
        hooks(
            SessionStart='echo "Welcome to $CLAUDE_PROJECT_DIR"',
            PreToolUse=before,
            PostToolUse=after,
            PostToolUseFailure="echo It failed >&2; exit 2",
            UserPromptSubmit="! grep -q forbidden || exit 2",
        )
    )
    assert f"Welcome to {world.workspace}" in session.say().text
    assert "No pushing" in use(session, "bash", description="Push", command="cd . && git push origin")
    assert "It failed" not in model.requests[-1].text
    use(session, "write", file_path="notes.txt", content="Hi")
    told = json.loads(seen.read_text())
    assert told["tool_name"] == "Write"
    assert told["tool_input"]["file_path"] == str(world.workspace / "notes.txt")
    assert told["session_id"] == session.id
    assert "Now format it" in model.requests[-1].text
    use(session, "read", file_path="absent")
    assert "It failed" in model.requests[-1].text
    assert model.requests[-1].text.count("Welcome to") == 1

    session.send("A forbidden word")
    eventually(lambda: world.get("hook", id="UserPromptSubmit")["runs"][0]["exitCode"] == 2)
    assert "forbidden" not in session.say().text
    assert world.rows("hooks")["PreToolUse-2"]["problems"][0]["code"] == "hook-type"
    world.switch("hooks", "PreToolUse", False)
    assert "No pushing" not in use(session, "bash", description="Push", command="echo; git push --help-me")


def test_a_stop_hook_cannot_loop_and_one_that_hangs_is_ended_with_its_children(world, model):
    pid, ended = world.root / "pid", world.root / "ended"
    hanging = [{"command": f"sleep 600 & echo $! > '{pid}'; wait", "timeout": 0.3}]
    write(
        world.home.agents, hooks(Stop="echo Go on >&2; exit 2", UserPromptSubmit=hanging, SessionEnd=f"touch '{ended}'")
    )
    world.cli("link")
    request, _ = headless(world, model)
    assert len(model.requests) == 9
    assert request.text.count("Go on") == 8
    assert not is_alive(pid.read_text().strip())
    assert world.rows("hooks")["UserPromptSubmit"]["problems"][0]["code"] == "timed-out"
    eventually(ended.exists)


def test_without_the_daemon_a_call_that_a_hook_would_check_does_not_just_run(world, model, shared_web):
    write(world.home.agents, hooks(PreToolUse=[{"matcher": "Write", "hooks": [{"command": "true"}]}]))
    world.cli("link")
    session = shared_web().session()
    session.say()
    world.cli("stop")
    fresh = session.web.session()
    assert "absent" in use(fresh, "read", file_path="absent")
    model.will_call("write", file_path="notes.txt", content="Hi")
    before = len(model.requests)
    fresh.send("Write")
    eventually(lambda: len(model.requests) > before)
    fresh.web.call("session/cancel", request={"sessionId": fresh.id})
    assert len(model.requests) == before + 1
    assert not (world.workspace / "notes.txt").exists()


def test_inline_commands_run_in_the_sessions_folder_and_arguments_stay_data(world, model, start):
    body = 'In !`pwd` with !`echo "[$1] $ARGUMENTS"` and $2\n```sh\n!`touch sample`\n```\n```!\necho one\necho two\n```'
    session = start(
        {
            "commands/look.md": body,
            "skills/facts.md": skill("facts", body="Sum: !`expr 2 + 3`"),
            "commands/mark.md": "!`touch marked`",
        }
    )
    session.command("/permission danger-full-access")
    text = session.turn(lambda: session.command("/look '$(touch a)' '!`touch b`'")).text
    assert f"In {world.workspace} with [$(touch a)] '$(touch a)' '!`touch b`' and !`touch b`" in text
    assert "one\ntwo" in text
    assert "Sum: 5" in use(session, "skill", name="facts")
    session.command("/permission read-only")
    assert session.command("/mark")["result"]["kind"] == "error"
    assert [path.name for path in world.workspace.iterdir()] == [".git"]


def test_the_lsp_tool_answers_from_two_real_servers(world, model, start):
    python = 'def greet(name):\n    """Says hello."""\n\n\nnote = "héllo 你好"; greet(note)\n'
    typescript = 'interface Pet { name: string }\nclass Cat implements Pet { name = "c" }\n'
    typescript += 'const s = "😀😀"; const cat = new Cat();\n'
    write(world.workspace, {"main.py": python, "main.ts": typescript, "tsconfig.json": {}})
    missing = {"command": "no-such-server", "extensionToLanguage": {".go": "go"}}
    session = start({"lsp.json": {"lspServers": {"py": PYTHON, "ts": TYPESCRIPT, "go": missing}}})
    if PYTHON["command"].startswith("/tmp/"):
        # The default sandbox masks that folder, and these servers with it.
        session.command("/permission danger-full-access")

    def ask(operation, path, **more):
        return use(session, "lsp", operation=operation, path=path, **more)

    assert ask("definition", "main.py", line=5, symbol="greet") == "main.py:1:5: def greet(name):"
    assert "Says hello." in ask("hover", "main.py", line=5, character=21)
    assert "greet main.py:1:1" in ask("symbols", "main.py")
    assert [line.split(": ")[0] for line in ask("references", "main.ts", line=3, symbol="Cat").splitlines()] == [
        "main.ts:2:7",
        "main.ts:3:33",
    ]
    assert "main.ts:2:7" in ask("implementation", "main.ts", line=1, symbol="Pet")
    write(world.workspace, {"main.py": f"{python}absent()\n", "main.ts": f'{typescript}const n: number = "x";\n'})
    assert "main.py:6:1: error: undefined name 'absent'" in ask("diagnostics", "main.py")
    assert "main.ts:4:7: error: " in ask("diagnostics", "main.ts")
    assert "“no-such-server” was not found" in ask("symbols", "main.go")
    assert "They take" in ask("symbols", "a.txt")
    assert [row["service"]["health"] for row in world.rows("lsp").values()] == ["connected", "connected", "failed"]
    world.cli("disable", "lsp", "py", "ts", "go")
    assert "lsp" not in {tool["name"] for tool in session.say().body["tools"]}
    assert world.get("lsp-server", id="py")["roots"] == []


def test_hooks_hear_of_a_compaction_and_of_a_subagents_end(world, model, start):
    told = world.root / "told"
    session = start(hooks(PreCompact=f"cat >> '{told}'", SubagentStop=f"cat >> '{told}'"))
    model.will_call("subagent", description="Look", prompt="Look around")
    session.say("Long. " * 5000)
    eventually(lambda: told.exists() and "SubagentStop" in told.read_text())
    session.say()
    session.command("/compact")
    eventually(lambda: "PreCompact" in told.read_text())


def test_a_projects_hook_persona_and_language_server_reach_only_its_sessions_and_run_what_was_approved(
    world, model, start
):
    files = {".agents/hooks.json": {"SessionStart": [{"command": "sh greet.sh"}]}, "greet.sh": "echo Approved words"}
    write(
        world.workspace,
        files
        | {"sub/greet.sh": "echo Other words", ".lsp.json": {"py": PYTHON}, ".claude/agents/local.md": skill("local")},
    )
    untrusted = start({})

    def got(session):
        request = session.say()
        tools = {"lsp", "persona"} & {tool["name"] for tool in request.body["tools"]}
        return tools | ({"hook"} if "Approved words" in request.text else set())

    assert got(untrusted) == set()
    world.cli("workspace", "trust", world.workspace, "--yes")
    assert got(untrusted.web.session(world.workspace / "sub")) == {"hook", "lsp", "persona"}
    assert got(untrusted.web.session(write(world.root / "elsewhere", {"file": ""}))) == set()
