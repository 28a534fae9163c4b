"""What may leave the machine in a declaration, and how the user's own values are found again."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.harmless import is_source_address
from dsh_loadout.formats.names import digest
from dsh_loadout.formats.own_values import OwnValues
from dsh_loadout.formats.variables import REFERENCE
from dsh_loadout.formats.withholding import Variables, withhold

WORD = "marmalade"
OWN = OwnValues("/work/project", {"HOME", "workspaceFolder"})


def line(text):
    command, *args = text.split()
    return {"command": command, "args": args}


def shared(config, stored=None, plain=()):
    return withhold("a", config, Variables(stored or {}), [digest(value) for value in plain])[0]


COMMON = [
    *map(
        line,
        [
            "npx -y @scope/server@1.2.3",
            "npx -y firebase-tools@latest mcp",
            "npx -y @modelcontextprotocol/server-filesystem . /srv/data ~/notes",
            "npx mcp-remote https://mcp.example.com/sse --transport sse",
            "cmd /c npx -y some-server",
            "uvx mcp-server-time --local-timezone=Europe/Berlin",
            "uvx --from git+https://github.com/oraios/serena serena start-mcp-server",
            "uv --directory /srv/weather run weather",
            "pipx run some-server==1.0",
            "docker run -i --rm -e TOKEN image:tag",
            "docker run -i --rm -e TOKEN=${TOKEN} -v /a:/b:ro -p 8080:80 ghcr.io/owner/image:0.4.0",
            "bun run --cwd ${CLAUDE_PLUGIN_ROOT} --shell=bun --silent start",
            "/usr/bin/python3.12 -u -m some_server.main --port 8080 --log-level debug",
            "node dist/index.js --stdio --key-file ~/.ssh/id_ed25519",
            "java -Xmx512m -jar server.jar",
            "gh aw mcp-server",
            "server postgresql://localhost:5432/shop",
        ],
    ),
    {"type": "http", "url": "https://api.example.com/v1/mcp/?limit=10", "headers": {"Authorization": "Bearer ${T}"}},
    {"url": "${BASE:-https://example.com}/mcp", "headers": {"Accept": "application/json", "Key": "${KEY:-}"}},
    {"url": "http://127.0.0.1:3000/sse", "oauth": {"clientId": "1601185624273.88991", "callbackPort": 3118}},
    {"command": "x", "env": {"TZ": "Europe/Berlin", "PYTHONPATH": "/srv/lib:/opt", "TIMEOUT_MS": 30000, "DEBUG": "1"}},
    {"command": "C:\\Program Files\\nodejs\\node.exe", "cwd": "${workspaceFolder}", "disabledTools": ["drop_table"]},
    {"command": "gopls", "extensionToLanguage": {".go": "go"}, "startupTimeout": 120000, "settings": {"a": True}},
]
PLANTED = [
    *map(
        line,
        [
            "server --pass W",
            "server --anything=W",
            "server --password --W",
            "server -pW",
            "server -W",
            "server -u admin:W",
            "server W",
            "server serve W",
            "server W=",
            "server --password /W",
            "server postgres://app:W@db/shop",
            "server postgres://app:12/W@db/shop",
            "server jdbc:sqlserver://db;password=W",
            "server -Ddb.word=W",
            "server --header X-Any:W",
            "npx -y package W",
            "npx --otp W package",
            "npx --unknown package W",
            "npx -y package -p W",
            "npx -y package run W",
            "uv run script.py W",
            "cargo run W",
            "python -m module W",
            "python script.py -m W",
            "env ANY=W server",
            "env server W",
            "docker run -e ANY=W image",
            "docker run -e W image",
            "docker run -u admin:W image",
            "docker run --unknown W image",
            "docker run image W",
            "docker run node W",
            "docker run image -e W",
            "docker login -p W",
        ],
    ),
    {"command": "server --pass W"},
    {"command": "/bin/server admin W"},
    {"command": "sh", "args": ["-c", "server ${FIRST} W ${SECOND}"]},
    *({"command": "x", "env": {name: "W"}} for name in ("DB_PASS", "MYSQL_PWD", "MODE", "PORT", "HOST", "TZ", "DIR")),
    *({"command": "x", "env": {"ANY": text}} for text in ("Server=db;Pwd=W;", "${UNSET:-W}", "${A}W", "a/W", "a.W")),
    {"command": "x", "cwd": "W", "description": "Uses W", "unknown": [{"deep": ["W"]}], "type": "W"},
    {"command": "x", "initializationOptions": {"licence": "W"}, "settings": {"a": {"b": ["W"]}}},
    *({"url": f"https://{rest}"} for rest in ("W@h/mcp", "me:W@h", "h/W/mcp", "h?any=W", "h?W", "h?W=", "h/mcp#W")),
    *({"url": text} for text in ("${BASE}/W/mcp", "${URL:-https://h/W}", "https://${NAME}:W@h", "https://h/mcp;a=W")),
    {"url": "https://h", "headers": {"X-Any": "W", "Authorization": "Bearer W"}, "oauth": {"clientSecret": "W"}},
]


def planted(config):
    return json.loads(json.dumps(config).replace("W", WORD))


@pytest.mark.parametrize("config", COMMON, ids=json.dumps)
def test_a_common_declaration_comes_out_whole(config):
    assert shared(config) == config


@pytest.mark.parametrize("config", PLANTED, ids=json.dumps)
def test_an_ordinary_word_is_withheld_wherever_a_secret_could_stand(config):
    config = json.loads(json.dumps(config).replace("PWD", "pwd").replace("W", WORD))
    assert WORD[1:] not in json.dumps(shared(config))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ANY", "4711"),
        ("ANY", 471147),
        ("PIN", "471"),
        ("DB_PASS", "true"),
        ("ANY", "/k7MDENGbPxRfiCY9z/wJalrXUtn"),
        ("ANY", "https://3f9a1c77e2b04d5e.example.com/mcp"),
    ],
)
def test_what_only_resembles_a_number_a_setting_a_path_or_an_address_is_withheld(name, value):
    assert shared({"env": {name: value}}) == {"env": {name: f"${{A_{name}}}"}}


@pytest.mark.parametrize("config", PLANTED + COMMON, ids=json.dumps)
def test_a_shared_declaration_fits_its_original_and_sharing_it_again_changes_nothing(config):
    written = shared(config := planted(config))
    assert OWN.fit(written, config)
    assert shared(written) == written


@pytest.mark.parametrize("config", PLANTED, ids=json.dumps)
def test_marking_every_value_plain_gives_the_original(config):
    found = withhold("a", config := planted(config), Variables({}))[1]
    assert withhold("a", config, Variables({}), [each.marks[0] for each in found])[0] == config


@given(st.lists(st.text("-:/@=?&#. ab1\U000f0000", max_size=12), max_size=5), st.sampled_from(["npx", "docker", "x"]))
def test_setting_the_variables_gives_back_any_arguments(args, command):
    written, found = withhold("a", {"command": command, "args": args}, Variables({}))
    values = {each.variable: each.value for each in found}
    assert [REFERENCE.sub(lambda match: values[match[1]], each) for each in written["args"]] == args


def test_a_mark_holds_for_its_value_and_not_for_the_next_one():
    config = {"env": {"TEAM": "acme", "OTHER": WORD}, "url": "https://h/mcp?project=acme"}
    assert shared(config, plain=["acme"]) == config | {"env": {"TEAM": "acme", "OTHER": "${A_OTHER}"}}


@pytest.mark.parametrize("value", ["/srv/data", "debug", "8", "some-server", "https://example.com/mcp", "a b&c"])
def test_a_stored_value_is_not_written_though_it_looks_harmless_and_was_marked_plain(value):
    config = {"command": "npx", "args": [value, f"--any={value}"], "env": {"A": value, "B": f"${{B:-{value}}}"}}
    assert shared(config, {"KEPT": value}, plain=[value, f"--any={value}"]) == {
        "command": "npx",
        "args": ["${A_ARG}", "--any=${A_ANY}"],
        "env": {"A": "${A_A}", "B": "${B}"},
    }


@pytest.mark.parametrize("text", [f"/srv/{WORD}/data", f"/srv/my{WORD}", f"--{WORD}", f"https://{WORD}.example.com"])
def test_a_stored_value_is_not_written_as_a_part_of_something_else(text):
    # Only a path or a package can be marked as having the word by chance.
    marked = [] if text.startswith("/") else [text]
    assert WORD not in json.dumps(shared({"command": "x", "args": [text]}, {"KEPT": WORD}, plain=marked))


def test_a_new_variable_takes_no_name_that_means_something_else():
    variables = Variables({"A_B_KEY": "other"}, ["A_B_KEY_2"])
    first, second = withhold("a", {"env": {"B_KEY": "x"}}, variables), withhold("a-b", {"env": {"KEY": "y"}}, variables)
    assert [first[0]["env"]["B_KEY"], second[0]["env"]["KEY"]] == ["${A_B_KEY_3}", "${A_B_KEY_4}"]


def test_the_users_values_survive_a_change_to_what_is_around_them():
    own = line("npx -y package@1 --pass one two -pthree")
    changed = shared(line("npx -y package@2 --verbose --pass one two -pthree --port 80"))
    assert OWN.merged("a", changed, own) == line("npx -y package@2 --verbose --pass one two -pthree --port 80")


def test_the_users_values_do_not_follow_a_server_to_another_host():
    own = {"url": "https://one.example/mcp", "headers": {"Key": WORD}}
    moved = shared(own) | {"url": "https://two.example/mcp"}
    assert OWN.merged("a", moved, own) == moved


@pytest.mark.parametrize(("locked", "own"), [("${TEAM}", "${MINE}"), ("${HOME}/a", "/elsewhere/a"), ("a${B}", "a")])
def test_a_variable_stands_for_no_other_variable_no_other_folder_and_not_for_nothing(locked, own):
    assert not OWN.fit(locked, own)


@pytest.mark.parametrize(
    ("address", "is_shared"),
    [
        ("git@github.com:k8sgpt4all/tools.git", True),
        (f"https://example.com:8443/archive/{'0a' * 20}.tar.gz", True),
        (f"https://example.com/kit.zip?any={WORD}", False),
        (f"https://me:a/{WORD}@example.com/kit.git", False),
        ("https://example.com/k7MDENGbPxRfiCY9zwJ/kit.zip", False),
    ],
)
def test_a_sources_address_is_shared_only_if_it_has_nothing_but_names_and_hashes(address, is_shared):
    assert is_source_address(address) is is_shared
