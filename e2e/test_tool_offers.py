"""A real harness's model is offered only the MCP tools that are meant for it, in a shape that providers accept."""

import json

import httpx2
import pytest

from tests.fakes.oauth_server import Guarded
from tests.fakes.scripted import scripted, tool
from tests.rig.mcp import free_port
from tests.services.test_oauth import begin, way_back

BY_ID = {"properties": {"id": {"type": "integer"}}, "required": ["id"]}
BY_NAME = {"properties": {"name": {"type": "string"}}, "required": ["name"]}


@pytest.fixture(autouse=True)
def linked(world):
    world.cli("link")


def test_a_reference_or_a_combination_at_the_top_of_a_schema_is_flattened(world, model, shared_web):
    schemas = {key: {key: [BY_ID, BY_NAME]} for key in ("anyOf", "oneOf", "allOf")}
    schemas["ref"] = {"$ref": "#/$defs/Both", "$defs": {"Both": schemas["allOf"]}}
    world.add_server("one", scripted(*(tool(name, inputSchema=schema) for name, schema in schemas.items())))
    model.will_call("mcp__one__oneOf", name="Ada")
    request = shared_web().session().say()
    flat = {"type": "object", "properties": BY_ID["properties"] | BY_NAME["properties"]}
    assert {name: request.tools[f"mcp__one__{name}"]["input_schema"] for name in schemas} == {
        "anyOf": flat | {"description": "Give at least one of these sets of arguments: (id) or (name)."},
        "oneOf": flat | {"description": "Give exactly one of these sets of arguments: (id) or (name)."},
        "allOf": flat | {"required": ["id", "name"]},
        "ref": flat | {"required": ["id", "name"]},
    }
    assert json.loads(request.tool_result)["arguments"] == {"name": "Ada"}


def test_a_tool_that_is_only_for_a_servers_own_interface_is_not_offered(world, shared_web):
    audiences = {"button": ["app"], "both": ["model", "app"]}
    tools = [tool(name, _meta={"ui": {"visibility": audience}}) for name, audience in audiences.items()]
    row = world.add_server("one", scripted(*tools, tool("odd", _meta={"ui": 1})))
    assert set(shared_web().session().say().tools) == {"mcp__one__both", "mcp__one__odd"}
    assert row["problems"] == []


def test_a_call_ends_at_the_declarations_timeout(world, model, shared_web):
    world.add_server("one", scripted(tool("slow"), timeout=1000))
    model.will_call("mcp__one__slow", hang=True)
    assert " 1 s" in shared_web().session().say().tool_result


def test_each_call_carries_a_progress_token_of_its_own(world, model, shared_web):
    world.add_server("one", scripted(tool("any")))
    session, tokens = shared_web().session(), set()
    for _ in range(2):
        model.will_call("mcp__one__any")
        tokens.add(json.loads(session.say().tool_result)["_meta"]["progressToken"])
    assert len(tokens) == 2


def test_a_sign_in_with_a_callback_port_and_scopes_gives_the_model_the_servers_tools(world, model, shared_web):
    port = free_port()
    oauth = {"clientId": "configured", "callbackPort": port, "scopes": "chat:read chat:write"}
    world.add_server("one", Guarded(world).config | {"oauth": oauth})
    page = httpx2.URL(begin(world)["url"])
    assert page.params["redirect_uri"] == f"http://localhost:{port}/callback"
    assert page.params["scope"] == "chat:read chat:write"
    httpx2.get(way_back(page), trust_env=False, follow_redirects=True)
    world.settled("one")
    model.will_call("mcp__one__whoami")
    assert shared_web().session().say().tool_result == "You sent Bearer [redacted]"
