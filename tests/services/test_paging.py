"""An empty cursor is followed, though some servers mean “no more” by it."""

import pytest

from tests.fakes.http_server import HttpServer

ENDS_EMPTY = {None: (["a"], "2"), "2": (["b", "c"], "")}


@pytest.mark.parametrize(
    ("pages", "otherwise"),
    [
        pytest.param({None: (["a"], ""), "": (["b"], "3"), "3": (["c"], None)}, None, id="a real cursor"),
        pytest.param({None: (["a"], ""), "": ([], "3"), "3": (["b", "c"], None)}, None, id="a real, empty page"),
        pytest.param({None: (["a"], ""), "": (["b"], "3"), "3": (["c"], "")}, None, id="a real cursor and the end"),
        pytest.param(ENDS_EMPTY, None, id="an error"),
        pytest.param(ENDS_EMPTY, ENDS_EMPTY[None], id="the first page again"),
        pytest.param(ENDS_EMPTY, ([], ""), id="nothing for ever"),
        pytest.param({None: (["a", "b", "c"], "")}, (["a", "b", "c"], ""), id="the only page again"),
    ],
)
def test_every_tool_and_prompt_is_listed_once_with_no_warning(world, pages, otherwise):
    row = world.add_server("one", HttpServer(world, pages=pages, otherwise=otherwise).config)
    detail = world.get("mcp-server", id="one")
    assert [tool["name"] for tool in detail["tools"]] == ["a", "b", "c"]
    assert len(detail["prompts"]) == 3
    assert row["problems"] == []
