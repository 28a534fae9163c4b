"""A reply that is too large, or is no JSON-RPC, fails its own call and nothing else."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_loadout.services.mcp.envelopes import Envelope, envelope_of
from tests.fakes.http_server import HttpServer
from tests.rig.mcp import fake
from tests.rig.waiting import eventually

LONG = {"content": [{"id": 1, "text": 'x","id":2} ' * 2000}], "id": 3}


@pytest.mark.parametrize(
    ("habits", "code"),
    [(["huge"], "result-too-large"), (["huge", "id-last"], "result-too-large"), (["garbled"], "bad-reply")],
)
def test_a_local_server_goes_on_with_its_other_calls(world, habits, code):
    log = world.root / "log"
    world.add_server("one", fake(*habits, env={"FAKE_LOG": str(log)}))
    pid = world.call("one", "pid")
    with ThreadPoolExecutor() as pool:
        other = pool.submit(world.call, "one", "hang")
        eventually(lambda: "hanging" in log.read_text())
        assert world.call("one", "echo", text="odd") == code
    assert other.result() == "at last"
    assert world.call("one", "pid") == pid


@pytest.mark.parametrize("style", ["json", "events", "sse"])
def test_a_remote_server_goes_on_with_its_other_calls(world, style):
    server = HttpServer(world, style)
    world.add_server("one", server.config)
    with ThreadPoolExecutor() as pool:
        other = pool.submit(world.call, "one", "act", text="hold")
        eventually(lambda: server.acts)
        before = server.handshakes
        assert world.call("one", "act", text="huge") == "result-too-large"
        server.released.set()
    assert other.result() == "hold"
    assert world.call("one", "act", text="next") == "next"
    assert server.handshakes == before


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"jsonrpc": "2.0", "id": 7, "result": LONG}, Envelope(7, False)),
        ({"result": LONG, "jsonrpc": "2.0", "id": 'a"b'}, Envelope('a"b', False)),
        ({"id": 7, "error": LONG, "jsonrpc": "2.0"}, Envelope(7, False)),
        ({"jsonrpc": "2.0", "result": LONG}, Envelope(None, False)),
        ({"jsonrpc": "2.0", "id": 7, "params": LONG, "method": "roots/list"}, Envelope(None, True)),
        ({"id": 7, "level": "a line of a log"}, Envelope(None, False)),
    ],
)
@pytest.mark.parametrize("is_event", [False, True])
def test_only_a_replys_own_id_is_taken_for_its_call(message, expected, is_event):
    lines = json.dumps(message, indent=1).splitlines()
    text = "id: 9\n" + "".join(f"data: {line}\n" for line in lines) + "\n" if is_event else json.dumps(message)
    assert envelope_of(text.encode()) == expected
