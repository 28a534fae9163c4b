import msgspec
import pytest

from dsh_loadout.formats.servers import parse_server
from dsh_loadout.wire.problems import Refusal


def remote(**fields):
    return parse_server({"url": "http://127.0.0.1/mcp", **fields}, "mcp.json")


@pytest.mark.parametrize(
    ("written", "taken"),
    [(600_000, 600_000), (1500.5, 1500), (999, None), ("long", None), (True, None), (10**12, 2**31 - 1)],
)
def test_timeout_counts_milliseconds_from_one_second_up(written, taken):
    assert remote(timeout=written).tool_call_timeout_ms == taken


def test_our_own_timeout_wins():
    assert remote(timeout=5000, toolCallTimeoutMs=7).tool_call_timeout_ms == 7


@pytest.mark.parametrize("oauth", [{"scopes": "a b"}, {"scopes": ["a", "b"]}, {"scope": "a b", "scopes": "c"}])
def test_scopes_is_another_name_for_scope(oauth):
    assert remote(oauth=oauth).oauth.scope == "a b"


@pytest.mark.parametrize("port", [-1, 65536, "soon"])
def test_a_callback_port_that_is_no_port_is_refused(port):
    with pytest.raises(Refusal, match="callbackPort"):
        remote(oauth={"callbackPort": port})


def test_a_declaration_with_no_callback_port_encodes_as_it_did_so_its_cached_tools_stay():
    assert b"callbackPort" not in msgspec.json.encode(remote(oauth={"clientId": "a"}))
