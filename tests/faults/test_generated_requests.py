"""Every route, with requests generated from the OpenAPI document. For a long run, set REQUESTS_PER_ROUTE."""

import json
import os
import random
import sys
from pathlib import Path

import pytest
import schemathesis
from cryptography.fernet import Fernet
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from dsh_loadout.web.page import STATIC
from dsh_loadout.wire.base import API
from dsh_loadout.wire.kinds import KINDS
from tests.fakes.oauth_server import Guarded
from tests.faults.openings import STALLED_HOST, Openings
from tests.rig.files import copy_market, pack, skill, write
from tests.rig.servers import serving
from tests.rig.waiting import eventually

REQUESTS_PER_ROUTE = int(os.environ.get("REQUESTS_PER_ROUTE", 4))
# With this many, every route accepts some request.
LONG_RUN = 200
ODD = [
    "",
    " ",
    "\0",
    "a\0b",
    "/\0",
    "..",
    "../..",
    "/",
    "~",
    "~\0",
    "~nobody/x",
    "x" * 300,
    "/" + "x" * 300,
    "\n",
    "é😀",
]
ODD += ["${", "${A}", "[redacted]", "(", "a#b", "a/b", "http://[", "http://a:x/", "http://a.invalid:99999/a.zip"]
ODD += ["https://\u0080.invalid/a.zip", "http://127.0.0.1/a.zip", "git@a.invalid:b", "---\na: [\n---\n", "{}", "[]"]
ODD_VALUES = [*ODD, None, True, 0, -1, 1e300, 2**70, [], {}, [None], [[]], ["\0"], {"": ""}, {"a=b": "\0"}, {"a": None}]
CONFIGS = [
    {"command": "fake", "args": ["a"], "env": {"A": "b"}, "cwd": "~"},
    {"type": "http", "url": "http://127.0.0.1/mcp", "headers": {"A": "b"}, "oauth": {"clientId": "a"}},
    {"type": "sse", "url": "https://a.invalid/sse"},
    {"command": "fake", "extensionToLanguage": {".a": "a"}, "initializationOptions": {}},
]
# Objects whose keys the document leaves open, and the keys that mean something in them.
OPEN_KEYS = {
    "environment": ["PATH", "HOME", "SHELL", "https_proxy", "no_proxy", "XDG_CONFIG_HOME", "CODEX_HOME", "A", "A=\0"],
    "params": ["uri", "name", "arguments", "cursor"],
    "input": ["tool_name", "tool_input", "cwd", "hook_event_name"],
    "arguments": ["text"],
}
CONFIG_FIELDS = sorted({"disabled", "enabledTools", "disabledTools", "toolCallTimeoutMs", "auth"}.union(*CONFIGS))


@pytest.fixture
def guarded(world):
    return Guarded(world)


@pytest.fixture
def confined(world, guarded):
    """Yields the requests that the fake which stands for every host has had."""
    requests = []
    for program in write(world.root / "bin", dict.fromkeys(["fake", "git", "sh", "bash", "npm", "dsh"], "")).iterdir():
        program.chmod(0o700)
    world.environment |= {"PATH": str(world.root / "bin"), "TMPDIR": str(world.root)}
    # The program that would ask the keychain is a fake too.
    write(world.home.root, {"key.json": {"id": "mine", "key": Fernet.generate_key().decode()}})

    def respond(request):
        requests.append(host := request.headers["host"])
        if host == STALLED_HOST:
            request.rfile.read()
        elif f"http://{host}" == guarded.origin:
            guarded.respond(request)
        else:
            request.answer(404)

    with serving(respond) as address:
        script = Path(__file__).with_name("confined_daemon.py")
        with (world.root / "output").open("w") as output:
            daemon = world.spawn([sys.executable, "-P", script, world.root, address.rpartition(":")[2]], stderr=output)
        started = eventually(lambda: world.daemon)
        assert started.pid == daemon.pid
        # Were it to die, the rig would start one that is not confined.
        world.start = lambda: started.url
        yield requests
    assert (world.root / "escapes").read_text() == ""
    assert "Traceback" not in (world.root / "output").read_text()


def check_the_confinement(world, requests, outside):
    outcome = world.post("mcp-servers/test", config={"command": "sh", "args": ["-c", "exit 1"]})
    assert outcome["tools"] > 0
    with serving(lambda request: request.answer(500)) as other:
        refusal = world.request("POST", "sources/add", json={"location": f"{other}/a.zip"}).json()
    assert "404" in refusal["error"]
    assert requests == [other.removeprefix("http://")]
    assert world.request("POST", "lock", json={"workspace": str(outside)}).json()["code"] == "no-such-folder"


def furnish(world):
    """Returns, by the field's name, values that get a request past the look-up of what it names."""
    servers = {"mcpServers": {"local": CONFIGS[0], "remote": CONFIGS[1]}}
    files = {f"{folder}/mine.md": skill("mine") for folder in ("skills", "commands", "agents")}
    files |= {"mcp.json": servers, "lsp.json": {"lspServers": {"language": CONFIGS[3]}}}
    write(world.home.agents, files | {"hooks.json": {"hooks": {"Stop": [{"command": "fake"}]}}})
    row = {"id": "own", "name": "@deepseek-ai/dsh-mcp-client"}
    row["config"] = {"serverName": "own", "transport": "stdio", "command": "fake"}
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [row]}]})
    market = write(world.root, {"project/.mcp.json": servers}) / "market"
    archive = str(pack(market if market.exists() else copy_market(market), market))
    for route, body in {
        "resources/refresh": {},
        "sources/add": {"location": archive, "id": "workshop"},
        "install": {"suites": [{"id": "workshop/release-kit"}, {"id": "workshop/services"}]},
        "presets/create": {"name": "mine"},
        "settings/set": {"probeTimeoutMs": 200, "trialTimeoutMs": 200, "translation": True},
    }.items():
        world.request("POST", route, json=body)
    ids = {kind: [row["id"] for row in world.get("resources", kind=kind)] for kind in KINDS}
    suites, every = [row["id"] for row in world.get("suites")], [key for keys in ids.values() for key in keys]
    return ids | {
        "id": [*every, *suites, "workshop", "mine", "1"],
        "names": [*every, *suites, "mcp__local__echo"],
        "suite": suites,
        "source": ["workshop"],
        "name": ["mine", "new", "own", "local"],
        "workspace": [str(world.workspace), str(market)],
        "location": [archive, str(market)],
        "file": [str(world.home.agents / "mcp.json"), archive],
        "text": [skill("new"), json.dumps(servers)],
        "preset": ["mine"],
        "tool": ["echo", "fail", "die"],
        "suiteId": ["@user-mcp/user-mcp"],
        "serverKey": ["local"],
        "redirectUri": [f"{world.start()}{API}oauth/callback"],
        "copyOf": every,
        "PATH": world.environment["PATH"],
    }


def for_route(known, path):
    nouns = {"lsp": "lsp", "mcp": "mcp", "server": "mcp", "oauth": "mcp", "hook": "hooks", "persona": "personas"}
    nouns |= {"suite": "suite", "install": "suite", "update": "suite", "source": "source", "preset": "preset"}
    ids = next((known[kind] for noun, kind in nouns.items() if noun in path), known["id"])
    return known | {"id": ids, "suites": known["suite"]}


def steered(value, known, chance, field=""):
    """Generated names never name anything, and would stop most requests at the first look-up."""
    roll = chance.random()
    if field == "config" and roll < 0.9:
        odd = {name: chance.choice(ODD_VALUES) for name in chance.sample(CONFIG_FIELDS, chance.randint(0, 2))}
        return chance.choice(CONFIGS) | odd
    if field == "text" and roll < 0.3:
        return json.dumps({"mcpServers": {chance.choice(["new", *ODD]): steered(None, known, chance, "config")}})
    if field in OPEN_KEYS and roll < 0.7:
        odd = {chance.choice(OPEN_KEYS[field]): chance.choice(ODD if field == "environment" else ODD_VALUES)}
        return {"PATH": known["PATH"]} | odd if field == "environment" else odd
    if isinstance(value, dict):
        kept = (name for name in value if name not in ("revision", "fingerprint") or roll < 0.2)
        return {name: steered(value[name], known, chance, name) for name in kept}
    if isinstance(value, list):
        return [steered(item, known, chance, field) for item in value]
    if isinstance(value, str) and field not in ("kind", "mode", "event", "change", "method", "purpose", "clients"):
        return chance.choice(known[field]) if field in known and roll < 0.7 else chance.choice([value, *ODD])
    return value


@pytest.mark.timeout(180 + 5 * REQUESTS_PER_ROUTE)
def test_no_generated_request_gets_a_server_error_or_leaves_a_traceback(world, confined, guarded, tmp_path_factory):
    check_the_confinement(world, confined, tmp_path_factory.mktemp("outside"))
    # Only a long run comes upon these.
    for refusal in (
        world.request("GET", "sessions", params={"workspace": "~\0"}),
        world.request("POST", "import", json={"environment": {"CODEX_HOME": "a\0"}}),
    ):
        assert refusal.json()["code"] == "bad-request"
    document = json.loads((STATIC / "openapi.json").read_text())
    del document["paths"][f"{API}shutdown"]
    routes = [result.ok() for result in schemathesis.openapi.from_dict(document).get_all_operations()]
    chance, errors, accepted = random.Random(REQUESTS_PER_ROUTE), {}, set()
    openings, unspent = Openings(world, guarded), {}

    def send(method, route, fields):
        if method == "post":
            options = {"content": json.dumps(fields, default=lambda _: None)}
        else:
            options = {"params": {name: str(value).encode(errors="replace").decode() for name, value in fields.items()}}
        response = world.request(method.upper(), route, {"content-type": "application/json"}, **options)
        if response.is_server_error:
            errors.setdefault(f"{route}: {response.json()['error']}", options)
        if response.is_success:
            accepted.add(route)
        return response

    def send_generated(case, known):
        method, route = case.operation.method, case.operation.path.removeprefix(API)
        fields = case.body if method == "post" else case.query or {}
        # The plain generated request goes too, now and then.
        fields = steered(fields, known, chance) if chance.random() < 0.85 else fields
        if route in unspent and isinstance(fields, dict) and chance.random() < 0.6:
            fields = unspent[route] | dict(chance.sample(list(fields.items()), min(len(fields), chance.randint(1, 2))))
        if send(method, route, fields).is_success and route in unspent:
            unspent[route] = openings.request_for(route)

    for number, operation in enumerate(routes):
        route = operation.path.removeprefix(API)
        if number % max(1, 100 // REQUESTS_PER_ROUTE) == 0:
            everything = furnish(world)
        if route in openings.by_route:
            response = send(operation.method, route, openings.request_for(route))
            # A trial is given little time here, which a busy machine can miss.
            assert response.is_success or response.json()["code"] == "timed-out", (route, response.text)
            unspent[route] = openings.request_for(route)
        cases = operation.as_strategy()
        if operation.body or operation.query:
            negative = operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)
            cases = st.one_of(cases, cases, negative)
        run = given(cases, st.just(for_route(everything, route)))(send_generated)
        settings(max_examples=REQUESTS_PER_ROUTE, phases=[Phase.generate])(run)()
    assert errors == {}
    unreached = {operation.path.removeprefix(API) for operation in routes} - accepted
    assert len(unreached) < (1 if REQUESTS_PER_ROUTE >= LONG_RUN else len(routes) / 2), unreached
