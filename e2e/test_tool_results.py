"""What an MCP tool returns reaches a real harness's model, and only once."""

import json

import pytest

from tests.fakes.scripted import scripted, tool

COUNTED = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
FILE = {"type": "resource", "resource": {"uri": "repo://shop/a.py", "mimeType": "text/x-python", "text": "print(1)"}}
LINK = {"type": "resource_link", "uri": "repo://shop/b.bin", "name": "b.bin", "description": "Too large to embed."}
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def text(words):
    return {"type": "text", "text": words}


@pytest.fixture(autouse=True)
def linked(world):
    world.cli("link")


@pytest.fixture
def served(world):
    world.post("secrets/set", name="SHOP_KEY", value="planted-shop-key")
    tools = tool("any"), tool("typed", outputSchema=COUNTED), tool("broken", outputSchema={"type": 7, "required": 1})
    world.add_server("one", scripted(*tools, env={"API_KEY": "${SHOP_KEY}"}))


@pytest.fixture(params=["directly", "on demand"])
def told(request, world, model, served, shared_web):
    """Returns a function that has a tool give a result, and returns what the model is then sent."""
    if request.param == "on demand":
        world.cli("on-demand", "mcp", "--all")
    session = shared_web().session()

    def told(name="any", **result):
        if request.param == "on demand":
            model.will_call("loadout_use", name=f"mcp__one__{name}", arguments={"result": result})
        else:
            model.will_call(f"mcp__one__{name}", result=result)
        return session.say().tool_result

    return told


def test_embedded_resources_and_links_reach_the_model(told, model):
    assert told(content=[text("Downloaded."), FILE]) == "Downloaded.\nResource repo://shop/a.py:\nprint(1)"
    assert told(content=[LINK]) == "Resource link: b.bin (repo://shop/b.bin)\nToo large to embed."
    picture = {"type": "resource", "resource": {"uri": "repo://c.png", "mimeType": "image/png", "blob": PIXEL}}
    told(content=[picture])
    result = [block for block in model.requests[-1].blocks if block["type"] == "tool_result"][-1]
    assert "image" in [block["type"] for block in result["content"]]


def test_structured_content_reaches_the_model_once(told):
    data = {"count": 2, "next": None}
    assert told(content=[], structuredContent=data) == '{"count":2,"next":null}'
    assert told(structuredContent=data) == '{"count":2,"next":null}'
    assert told(content=[text("Found some.")], structuredContent=data) == 'Found some.\n{"count":2,"next":null}'
    assert told(content=[text(json.dumps(data))], structuredContent=data) == json.dumps(data)
    assert told(content=[], structuredContent={"code": 7}, isError=True) == 'Error: {"code":7}'


def test_a_result_is_kept_whatever_its_output_schema_says(told):
    assert told("typed", content=[text("None today.")]) == "None today."
    assert told("typed", content=[text("Some.")], structuredContent={"count": "two"}) == 'Some.\n{"count":"two"}'
    assert told("typed", content=[text("Some.")], structuredContent=[1, 2]) == 'Some.\n{"result":[1,2]}'
    assert told("broken", content=[text("Fine.")]) == "Fine."


def test_the_servers_secret_is_masked_in_every_part_of_a_result(told):
    resource = {"type": "resource", "resource": {"uri": "a://b?key=$KEY", "text": "key: $KEY"}}
    said = told(content=[resource], structuredContent={"$KEY": ["is $KEY"]})
    assert said == 'Resource a://b?key=[redacted]:\nkey: [redacted]\n{"[redacted]":["is [redacted]"]}'


def test_a_program_is_told_the_output_schema_and_gets_the_result_as_it_came(model, served, shared_web):
    session = shared_web().session(agentPreset="ptc")
    session.command("/permission danger-full-access")
    result = {"content": [FILE], "structuredContent": {"count": "two"}}
    code = f"return await tools.mcp__one__typed({json.dumps({'result': result})})"
    model.will_call("run_code", description="Call", code=code)
    request = session.say()
    assert json.loads(request.tool_result) == result
    assert '"count":{"type":"integer"}' in request.system
