"""A secret in every place that takes one, and a search of everything that the daemon gives out."""

import base64
import contextlib
import json
import re
import sys

import pytest

from dsh_loadout.formats.redaction import redact
from dsh_loadout.operations.settings import set_settings
from dsh_loadout.wire.base import API
from dsh_loadout.wire.kinds import KINDS
from dsh_loadout.wire.requests import SetSettings
from dsh_loadout.wire.rows import DaemonRow
from tests.faults import machine as m
from tests.rig.files import pack, skill, write
from tests.rig.secrets import files_holding, stored_secrets
from tests.rig.servers import serving
from tests.rig.waiting import PATIENCE_SECONDS
from tests.rig.witness import Witness

# Each secret is this mark and the name of its place, so a failure says which one got out.
PLANTED = re.compile(r"Zq9[a-z]+")
# It says all that it was given, as a careless program does when it fails.
BLURT = "import os, sys; sys.exit(' '.join(sys.argv[1:] + [v for v in os.environ.values() if 'Zq' + '9' in v]))"


def process(place):
    arguments = ["--token", f"Zq9{place}flag", f"--api-key=Zq9{place}pair", f"postgres://app:Zq9{place}dsn@db.invalid/"]
    env = {"API_KEY": f"Zq9{place}env", "ANY": f"Zq9{place}unnamed0123", "STORED": "${STORED}"}
    env["FALLBACK_TOKEN"] = f"${{UNSET:-Zq9{place}default}}"
    return {"command": sys.executable, "args": ["-S", "-c", BLURT, *arguments], "env": env}


def language(place):
    options = {"initializationOptions": {"licenceKey": f"Zq9{place}init"}, "settings": {"token": f"Zq9{place}setting"}}
    return process(place) | options | {"extensionToLanguage": {f".{place}": place}}


def address(host, place, path):
    return f"{host.replace('://', f'://me:Zq9{place}password@')}/{path}?token=Zq9{place}query"


def remotes(host, place):
    headers = {"Authorization": f"Bearer Zq9{place}bearer", "X-Any": f"Zq9{place}header0123"}
    oauth = {"clientId": "me", "clientSecret": f"Zq9{place}oauth"}
    return {
        f"{place}-http": {
            "type": "http",
            "url": f"{host}/Zq9{place}path0123456789AbCdEf/mcp?key=Zq9{place}key",
            "headers": headers,
        },
        f"{place}-sse": {"type": "sse", "url": address(host, place, "sse")},
        f"{place}-oauth": {"type": "http", "url": f"{host}/oauth", "oauth": oauth},
    }


def hooks(place):
    command = f"API_KEY=Zq9{place}hookenv; echo $API_KEY $CLAUDE_PLUGIN_OPTION_TOKEN --token Zq9{place}hookflag >&2"
    listed = {"command": "echo", "args": ["--password", f"Zq9{place}hookargument"]}
    posted = {"type": "http", "url": f"http://127.0.0.1:9/?key=Zq9{place}hookurl", "headers": {"A": f"Zq9{place}hookh"}}
    return {"hooks": {"Stop": [{"hooks": [{"command": f"{command}; exit 2"}, listed, posted]}]}}


@pytest.fixture
def host(world):
    """Serves one archive, and answers all else by repeating the request."""

    def respond(request):
        if request.path.startswith("/kit.tar.gz"):
            return request.answer(200, (world.root / "kit.tar.gz").read_bytes())
        request.rfile.read(int(request.headers.get("content-length", 0)))
        login = request.headers.get("authorization", "")
        plain = base64.b64decode(login[6:]).decode() if login.startswith("Basic ") else ""
        return request.answer(400, " ".join([request.path, plain, *request.headers.values(), login[7:]]).encode())

    with serving(respond) as served:
        yield served


def plant_files(world, host):
    def declarations(place):
        return {"mcpServers": {f"{place}-local": process(place)} | remotes(host, place)}

    own = {"serverName": "own", "transport": "stdio", **process("harness")}
    far = {"serverName": "far", "transport": "streamable-http", "url": address(host, "harness", "mcp")}
    rows = [{"id": row["serverName"], "name": "@deepseek-ai/dsh-mcp-client", "config": row} for row in (own, far)]
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": rows}]})
    write(world.home.agents, {"hooks.json": hooks("user"), "skills/mine.md": skill("mine")})
    write(world.workspace, {".mcp.json": declarations("project"), ".claude/settings.json": hooks("project")})
    write(world.root, {"home/.cursor/mcp.json": declarations("imported")})
    asking = process("suite") | {"env": {"GIVEN": "${user_config.token}"}}
    manifest = {"name": "kit", "userConfig": {"token": {"sensitive": True}}, "lspServers": {"kit": language("suite")}}
    entries = [{"name": "kit", "source": "./kit"}]
    entries += [{"name": "far", "source": {"source": "url", "url": address(host, "entry", "far.git")}}]
    files = {"kit/.claude-plugin/plugin.json": manifest, "kit/hooks/hooks.json": hooks("suite")}
    files |= {"kit/.mcp.json": {"mcpServers": {"asking": asking} | remotes(host, "suite")}}
    pack(
        write(world.root / "kit", files | {".claude-plugin/marketplace.json": {"plugins": entries}}), world.root / "kit"
    )


def plant_by_request(witness, host):
    workspace = str(witness.world.workspace)
    witness.run("secret", "set", "STORED", input="Zq9store\n")
    witness.done("mcp-servers/add", name="user-local", config=process("user"))
    for name, config in remotes(host, "user").items():
        witness.post("mcp-servers/test", config=config)
        witness.done("mcp-servers/add", name=name, config=config)
    witness.run("mcp", "add", "typed", "--header", "X-Key:Zq9typed", "--url", address(host, "typed", "mcp"))
    witness.post("lsp-servers/test", config=language("draft"))
    witness.done("lsp-servers/add", name="user", config=language("user"))
    witness.done("sources/add", location=address(host, "source", "kit.tar.gz"), id="shop")
    witness.done("install", suites=[{"id": "shop/kit", "options": {"token": "Zq9option"}}])
    witness.done("suites/configure", id="shop/kit", options={"token": "Zq9configured"})
    witness.post("suites/fetch", suites=["shop/far"])
    for path in ("absent.zip", "absent.git"):
        witness.run("source", "add", address(host, "failed", path))
    witness.post("import/preview", clients=["cursor"])
    witness.run("import", "cursor", "--dry-run")
    witness.done("import", clients=["cursor"])
    witness.post(
        "import", text=json.dumps({"mcpServers": {"bad": {"command": ["x", "--token", "Zq9pasted"], "env": 1}}})
    )
    witness.get("workspaces/review", workspace=workspace)
    witness.done("workspaces/trust", workspace=workspace, trusted=True)
    mirror = {"mirrorFrom": f"{host}/from", "mirrorTo": host.replace("://", "://Zq9mirror@")}
    witness.done("settings/set", proxy=host.replace("://", "://me:Zq9proxy@"), **mirror)
    for path in ("absent.zip", "absent.git"):
        witness.post("sources/add", location=f"{mirror['mirrorFrom']}/{path}")
    witness.post("settings/set", proxy="not an address with me:Zq9refused@host")
    witness.post("mcp-servers/add", name="bad", config={"url": address("ftp://127.0.0.1", "refused", "")})


def look_everywhere(witness, host):
    workspace = str(witness.world.workspace)
    for kind in KINDS:
        for row in witness.get("resources", kind=kind):
            key = row["id"]
            witness.get("document", id=key)
            if kind == "mcp":
                witness.post("mcp-servers/probe", id=key)
                witness.post("mcp-servers/call", id=key, tool="echo", confirmed=True)
                witness.get("mcp-server", id=key)
            if kind == "lsp":
                witness.post("lsp-servers/restart", id=key)
                witness.get("lsp-server", id=key)
            if kind in ("mcp", "lsp"):
                config = witness.get("server-config", kind=kind, id=key).get("config")
                if row["owner"] == "harness":
                    witness.post("harness-servers/preview", change="edit", name=row["name"], config=config)
            if kind == "hooks":
                witness.post("hooks/try", id=key, input={})
                witness.get("hook", id=key)
    witness.post("oauth/begin", id="user-oauth", redirectUri=f"{witness.world.start()}{API}oauth/callback")
    witness.read_every_route(workspace=workspace, id="shop/kit", text="local", kind="mcp", tokens=0, session="a")
    witness.get("suite", id="shop/far")
    witness.post("doctor")
    # A lock refuses a source whose address has a secret in its query.
    witness.post("lock", workspace=workspace)
    witness.done("sources/edit", id="shop", location=witness.get("sources")[0]["location"])
    witness.done("sources/edit", id="shop", location=address(host, "edited", "kit.tar.gz").partition("?")[0])
    witness.done("lock", workspace=workspace)
    for route in ("sync/check", "sync/review"):
        witness.post(route, workspace=workspace)
    readings = [["list", kind] for kind in ("suites", *KINDS)] + [["source", "list"], ["secret", "list"], ["history"]]
    for command in [*readings, ["explain", workspace], ["doctor"], ["settings"], ["mcp", "probe", "user-local"]]:
        witness.run(*command)
        witness.run(*command, "--json")
    witness.run("export")


def test_no_planted_secret_is_in_anything_that_is_shown_logged_or_shared(world, host):
    witness = Witness(world)
    plant_files(world, host)
    with world.socket(max_queue=None) as page:
        plant_by_request(witness, host)
        look_everywhere(witness, host)
        witness.done("secrets/set", name="THE_END", value="Zq9last")
        while "THE_END" not in witness.heard.get("page", ""):
            witness.hear("page", page.recv(PATIENCE_SECONDS))
    witness.hear("lock file", (world.workspace / ".dsh-loadout.lock").read_text())
    with contextlib.suppress(FileNotFoundError):
        witness.hear("log", world.home.log_file.read_text())
    # What a suite or a project has written out is its code, which is shown as it is wherever it is there to be read.
    for where in ("document", "server-config", "hook", "suite", "workspaces/review"):
        witness.heard[where] = re.sub(r"Zq9(?:suite|project)", "", witness.heard[where])
    leaks = {where: sorted(set(PLANTED.findall(text))) for where, text in witness.heard.items() if "Zq9" in text}
    assert leaks == {}
    # The programs did run and repeat their secrets, so there was something to mask.
    for where in ("mcp-servers/probe", "lsp-servers/restart"):
        assert "postgres://[redacted]@db.invalid" in witness.heard[where]
    assert "[redacted] [redacted] --token [redacted]" in witness.heard["hooks/try"]
    stored = stored_secrets(world.home.root).values()
    assert {value: files for value in stored if (files := files_holding(value, world.home.root))} == {}


@pytest.mark.anyio
async def test_a_password_in_the_address_that_a_mirror_replaces_is_masked(tmp_path):
    async with m.started(tmp_path) as daemon:
        await set_settings(daemon.writer, SetSettings(mirror_from="https://me:Zq9from@a.invalid/"))
        assert daemon.pages.rows(DaemonRow)[0].settings.mirror_from == "https://[redacted]@a.invalid/"


@pytest.mark.parametrize(
    "code",
    [
        "git clone https://a.invalid/DeepSeek-R1-Distill-Qwen-32B/Qwen2VLForConditionalGeneration",
        f"curl https://a.invalid/archive/{'0a' * 20}/all.zip",
        "LD_PRELOAD=./library0123456789.so NODE_OPTIONS=--require=./0123456789abcdef node",
        "API_KEY=$(fetch-it);run",
    ],
)
def test_what_decides_which_code_runs_is_not_taken_for_a_secret(code):
    assert redact(code) == code
