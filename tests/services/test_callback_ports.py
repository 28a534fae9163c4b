import socket

import httpx2
import pytest

from tests.fakes.oauth_server import Guarded
from tests.rig.mcp import free_port
from tests.services.test_oauth import begin, way_back


@pytest.fixture
def port(world):
    port = free_port()
    world.add_server("one", Guarded(world).config | {"oauth": {"callbackPort": port}})
    return port


def visit(url):
    return httpx2.get(url, trust_env=False, follow_redirects=True)


def test_a_second_try_signs_in_and_frees_the_port(world, port):
    begin(world)
    assert "You are signed in to one" in visit(way_back(begin(world)["url"])).text
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_callback_with_another_state_goes_nowhere(world, port):
    assert visit(f"{way_back(begin(world)['url'])}x").status_code == 404


def test_a_taken_port_is_named_and_the_grant_is_kept(world, port):
    visit(way_back(begin(world)["url"]))
    with socket.create_server(("127.0.0.1", port)):
        assert f"Port {port} cannot be used" in begin(world, again=True)["error"]
    assert world.call("one", "whoami") == "You sent Bearer [redacted]"
