"""Whatever happens to the daemon, the harness carries on."""

import contextlib
import json
import os
import queue
import shutil
import signal
import threading

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from dsh_loadout import __version__
from dsh_loadout.harness.link import BRIDGE_FILE, bridge_row
from dsh_loadout.system import tokens
from tests.rig.files import skill, write
from tests.rig.harness import Web, headless
from tests.rig.mcp import fake, is_alive
from tests.rig.waiting import PATIENCE_SECONDS, eventually
from tests.rig.world import end

GOOD = {"table": "skills", "id": "good", "name": "good", "description": "Good.", "directory": "/"}
GOOD |= {"modelInvocable": True, "userInvocable": True, "native": False}


@pytest.fixture
def linked(world):
    write(world.home.agents, {"skills/mine.md": skill("mine"), "skills/unwanted.md": skill("unwanted")})
    world.cli("link")
    world.install("site-kit")
    world.switch("skills", "unwanted", False)
    return world


def plan(*rows, **more):
    return json.dumps({"type": "plan", "revision": 1, "snapshot": False, "put": rows, "drop": []} | more)


def fake_daemon(world, *, spends_tokens):
    """Takes the daemon's place. Returns a queue of the connections that it gets."""
    connections = queue.Queue()

    def handle(connection):
        connection.heard = []
        connections.put(connection)
        with contextlib.suppress(ConnectionClosed):
            connection.heard.extend(connection)

    def admit(connection, offered):
        if spends_tokens:
            tokens.revoke(world.home, offered[1].removeprefix("bearer."))
        return offered[0]

    world.cli("stop")
    server = world.cleanup.enter_context(serve(handle, "127.0.0.1", 0, select_subprotocol=admit))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
    world.home.daemon_file.write_text(json.dumps({"url": url, "pid": os.getpid(), "version": __version__}))
    return connections


def without_a_daemon_to_start(world):
    row = bridge_row() | {"config": {"daemon": [str(world.root / "removed" / "python")]}}
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [row]}]})


def test_a_daemon_killed_mid_session_is_restarted_and_its_skills_work_again(linked, model):
    session = Web(linked, model).session()
    session.say()
    for _ in range(2):
        killed = linked.daemon
        linked.kill_daemon()
        model.will_call("skill", name="deploy")
        request = session.say()
        assert set(request.skills) == {"deploy", "mine"}
        assert "Upload the public folder." in request.tool_result
        assert linked.daemon.pid != killed.pid
        assert linked.daemon.url == killed.url
    assert linked.switch("skills", "deploy", False)["effect"] == "active"
    assert set(session.say().skills) == {"mine"}


def test_a_session_keeps_its_scope_hooks_and_on_demand_items_whichever_restarts_first(linked, model):
    guard = {"matcher": "Bash", "hooks": [{"command": "echo Not today >&2; exit 2"}]}
    write(linked.home.agents, {"hooks.json": {"hooks": {"PreToolUse": [guard]}}})
    linked.add_server("a", fake())
    linked.post("set-on-demand", names=["mcp:@user/a", "skills:@user/mine"])
    linked.post("set-enabled", kind="skills", names=["deploy"], enabled=False, workspace=str(linked.workspace))
    web, servers = Web(linked, model), []
    session = web.session()

    def check():
        def use(tool, /, **arguments):
            model.will_call(tool, **arguments)
            return web.resume(session.id).say().tool_result

        servers.append(int(use("loadout_use", name="mcp__a__pid")))
        assert model.requests[-2].skills == {}
        assert model.requests[-2].tools == {}
        assert "The steps." in use("loadout_use", name="mine")
        assert "Not today" in use("bash", command="true", description="Try")

    check()
    (linked.workspace / ".dsh-scope.json").unlink()

    # The daemon under a running harness, and then the harness under a running daemon.
    linked.kill_daemon()
    check()
    daemon = linked.daemon
    web.process.kill()
    web.process.wait()
    web = Web(linked, model)
    check()
    assert linked.daemon == daemon

    # Both, with the harness back first.
    end(web.process)
    linked.kill_daemon()
    web = Web(linked, model)
    check()
    assert [pid for pid in servers if is_alive(pid)] == servers[-1:]


def test_after_stop_sessions_run_on_and_the_daemon_stays_down_until_a_command_starts_it(linked, model):
    web = Web(linked, model)
    session = web.session()
    eventually(lambda: "site-kit-plan" in session.commands())
    linked.cli("stop")
    model.will_call("skill", name="deploy")
    request = session.say("Use /mine")
    assert "dsh-loadout is not running" in request.tool_result
    assert "The steps." in request.text
    assert "unwanted" not in web.session().say().skills
    assert session.command("/site-kit-plan x")["result"]["kind"] == "error"
    assert web.http.get(f"{web.origin}/loadout/").status_code == 502
    assert linked.daemon is None
    eventually(lambda: linked.get("harnesses"))
    assert "Plan the pages for: x" in session.turn(lambda: session.command("/site-kit-plan x")).text


def test_a_harness_that_misses_the_daemons_goodbye_still_leaves_it_down(linked, model):
    """A daemon that is killed after it has noted a stop is, to the bridge, one whose last message was lost."""
    stopped = linked.daemon.pid
    linked.cli("stop")
    assert linked.home.stopped_file.read_text() == str(stopped)
    session = Web(linked, model).session()
    session.say()
    linked.home.stopped_file.write_text(str(linked.daemon.pid))
    linked.kill_daemon()
    model.will_call("skill", name="deploy")
    assert "dsh-loadout is not running" in session.say().tool_result
    assert linked.daemon is None


def test_when_the_daemon_cannot_start_what_was_off_stays_off_and_the_harness_says_why(linked, model):
    linked.cli("stop")
    without_a_daemon_to_start(linked)
    request, stderr = headless(linked, model)
    assert set(request.skills) == {"mine"}
    assert "the daemon could not be started" in stderr


def test_a_hung_daemon_only_delays_the_first_request(linked, model):
    os.kill(linked.daemon.pid, signal.SIGSTOP)
    assert set(headless(linked, model)[0].skills) == {"mine"}


def test_a_bridge_that_is_sent_nonsense_uses_what_is_valid_and_the_harness_lives(linked, model):
    connections = fake_daemon(linked, spends_tokens=True)
    without_a_daemon_to_start(linked)
    web = Web(linked, model)
    connection = connections.get(timeout=PATIENCE_SECONDS)
    command = {"table": "commands", "id": "c", "name": "fine", "description": "Fine.", "hint": ""}
    for message in [
        *["", "{", "null", "7", "[]", b"\xff\0", "[" * 100_000, '{"type": "unheard-of"}'],
        '{"type": "answer", "call": {}}',
        plan(put=None, snapshot=True),
        plan(None, 7, {}, {"table": "__proto__", "id": "x"}, drop=[None, {"table": "constructor"}]),
        plan(*(GOOD | {"id": field, "name": "bad", field: value} for field in GOOD for value in (None, 7))),
        plan(GOOD | {"id": "a", "name": "Not A Name"}, GOOD | {"id": "b", "name": "blank", "description": " "}),
        plan(
            command,
            command | {"id": "twin"},
            command | {"id": "d", "name": "compact"},
            command | {"id": "e", "name": "a:b"},
        ),
        plan(
            {"table": "servers", "id": "s"},
            {"table": "servers", "id": "t", "mount": "t", "tools": [None], "denied": []},
        ),
        '{"type": "run-tool"}',
        plan(GOOD),
    ]:
        connection.send(message)
    session = web.session()
    eventually(lambda: "good" in session.menu_skills())
    assert set(session.say().skills) == {"good", "mine"}
    assert "fine" in session.commands()
    assert web.process.poll() is None


def test_a_bridge_takes_nothing_from_a_stranger_on_the_daemons_port(linked, model):
    connections = fake_daemon(linked, spends_tokens=False)
    without_a_daemon_to_start(linked)
    assert set(headless(linked, model)[0].skills) == {"mine"}
    assert connections.get(timeout=PATIENCE_SECONDS).heard == []


def test_on_an_older_harness_the_bridge_does_nothing_and_says_why(world, model):
    """The harness that we have is given the version of one that we cannot support."""
    wrapper = f"""
    import * as bridge from {json.dumps(BRIDGE_FILE.as_uri())};
    const loader = {{ import: async () => ({{ getDshRuntimeVersion: () => "0.1.5-rc.1" }}) }};
    export const apply = (ctx) => bridge.apply({{ get: (name) => (name === "loader" ? loader : ctx.get(name)) }});"""
    row = {"id": "older", "name": str(write(world.root, {"older.mjs": wrapper}) / "older.mjs")}
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [row]}]})
    assert "needs dsh 0.2.1, and this is 0.1.5-rc.1" in headless(world, model)[1]
    assert not world.home.root.exists()


def test_a_harness_outside_the_declared_range_skips_the_bridge_and_completes_its_turn(world, model):
    """The harness that we have is put outside the range by moving the range."""
    bridge = shutil.copytree(BRIDGE_FILE.parent, world.root / "bridge")
    manifest = json.loads((bridge / "package.json").read_text())
    assert manifest["engines"] == {"dsh": ">=0.2.1-rc.2 <0.2.2-0"}
    write(bridge, {"package.json": manifest | {"engines": {"dsh": ">=0.2.0 <0.2.1-0"}}})
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [bridge_row() | {"name": str(bridge / "index.js")}]}]})
    assert ">=0.2.0 <0.2.1-0" in headless(world, model)[1]
    assert not world.home.root.exists()
