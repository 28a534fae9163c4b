"""What people paste into a server's form."""

import pytest

from dsh_loadout.formats.pasted_servers import NO_SERVER, read_pasted_server
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.servers import PASTED_CHARACTERS, PastedServer


@pytest.mark.parametrize(
    "text",
    [
        '{"mcpServers": {"one": {"command": "a", "note": "kept"}}}',
        '{"lspServers": {"one": {"command": "a", "note": "kept"}, "two": {"command": "b"}}}',
        '{"mcp": {"servers": {"one": {"command": "a", "note": "kept"}}}}',
        '"one": {"command": "a", "note": "kept"},',
        '{"mcpServers": {"one": {"command": "a", "note": "kept",},},}',
        '// settings.json\n{"one": {"command": "a", /* why */ "note": "kept"}}',
        '/* one server */ "one": {"command": "a", "note": "kept"} // the end',
        '```json\r\n{\r\n\u00a0\u00a0"one": {"command": "a", "note": "kept"}\r\n}\r\n```\r\n',
        '[mcp_servers.one]\ncommand = "a"\nnote = "kept"',
    ],
)
def test_a_declaration_is_found_whole_in_any_wrapping(text):
    assert read_pasted_server(text, "text") == PastedServer("one", {"command": "a", "note": "kept"})


def test_a_server_may_be_called_what_a_field_is():
    assert read_pasted_server('{"mcpServers": {"url": {"url": "http://a"}}}', "text").name == "url"


@pytest.mark.parametrize(
    ("text", "config"),
    [
        ('{"url": "http://a"}', {"url": "http://a"}),
        ('{"serverUrl": "http://a", "note": "kept"}', {"url": "http://a", "note": "kept"}),
        ('{"command": ["a", "b"]}', {"command": "a", "args": ["b"]}),
        ("https://a/sse", {"type": "sse", "url": "https://a/sse"}),
        (" https://a/mcp#b\n", {"type": "http", "url": "https://a/mcp#b"}),
        (
            "$ KEY='a b' npx -y \\\n \"my server\" --dir=C:\\x",
            {"command": "npx", "args": ["-y", "my server", "--dir=C:\\x"], "env": {"KEY": "a b"}},
        ),
        ("A=1 B=c=d run", {"command": "run", "env": {"A": "1", "B": "c=d"}}),
        ("```sh\n# Start it\nuvx a#b # locally\n```", {"command": "uvx", "args": ["a#b"]}),
        (
            '"C:\\Program Files\\a.exe" b\\ c "\\"d\\"" ""',
            {"command": "C:\\Program Files\\a.exe", "args": ["b c", '"d"', ""]},
        ),
        (
            "run --config '{\n\"a\": 1\n}' {{root}}",
            {"command": "run", "args": ["--config", '{\n"a": 1\n}', "{{root}}"]},
        ),
    ],
)
def test_a_bare_declaration_an_address_and_a_command_line_have_no_name(text, config):
    assert read_pasted_server(text, "text") == PastedServer(None, config)


@pytest.mark.parametrize("text", ["npx", "", " \n", '"C:\\Program Files\\a.exe"', "A=1 B=2", "$ npx"])
def test_a_word_is_no_server(text):
    assert read_pasted_server(text, "text") == NO_SERVER


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{"mcpServers": {"one": {"command": "a"}', Fault.BAD_SYNTAX),
        ("{mcpServers: {one: {command: 'a'}}}", Fault.BAD_SYNTAX),
        ("mcpServers: {one: {command: 'a'}}", Fault.BAD_SYNTAX),
        ("mcpServers:\n  one:\n    command: a", Fault.BAD_SYNTAX),
        ("“one”: {“command”: “a”}", Fault.BAD_SYNTAX),
        ('"one": {"command": "a" "args": []}', Fault.BAD_SYNTAX),
        ('Add this:\n```json\n{"one": {"command": "a"}}\n```', Fault.BAD_SYNTAX),
        ('```json\n{"one": {"command": "a"}}', Fault.BAD_SYNTAX),
        ('["npx", "a"]', Fault.BAD_FIELD),
        ('{"theme": "dark mode"}', Fault.NO_PASTED_SERVER),
        ('{"a":' * 100 + "1" + "}" * 100, Fault.TOO_DEEP),
    ],
)
def test_what_looks_like_json_is_never_a_command(text, code):
    with pytest.raises(Refusal) as caught:
        read_pasted_server(text, "text")
    assert caught.value.problem.code is code


@pytest.mark.timeout(30)
@pytest.mark.parametrize("piece", ['\\"', "'", "/* ", "/**/", "\n", "a ", "#\n", "A=1 "])
def test_the_longest_text_is_read_in_one_pass(piece):
    try:
        read_pasted_server("a " + piece * (PASTED_CHARACTERS // len(piece)), "text")
        read_pasted_server(piece * (PASTED_CHARACTERS // len(piece)), "text")
    except Refusal as refusal:
        code = refusal.problem.code
    else:
        code = None
    assert code in (None, Fault.BAD_SYNTAX, Fault.NO_PASTED_SERVER)


def test_the_route_keeps_nothing_of_what_it_read_or_refused(world):
    world.start()
    assert world.post("servers/parse", text="TOKEN=Zq9planted run")["config"]["env"] == {"TOKEN": "Zq9planted"}
    refused = world.request("POST", "servers/parse", json={"text": '{"env": {"TOKEN": Zq9planted}}'})
    assert [field["field"] for field in refused.json()["fields"]] == ["text"]
    assert "Zq9planted" not in refused.text
    assert [path for path in world.root.rglob("*") if path.is_file() and b"Zq9planted" in path.read_bytes()] == []


def test_a_word_that_starts_with_a_hash_is_an_argument():
    server = read_pasted_server("#Paint it\npaint --color #fff --wet # It dries fast", "text")
    assert server.config == {"command": "paint", "args": ["--color", "#fff", "--wet"]}
