"""Importing other clients' servers and documents, and exporting ours."""

import json
import shutil

import pytest

from tests.rig.files import MARKET, skill, snapshot, write
from tests.rig.mcp import fake
from tests.rig.secrets import files_holding, stored_secrets

CLIENTS = MARKET.parent / "clients"
URL = "http://127.0.0.1:9/mcp"
# For each client: its servers as we export them, what has no equivalent, and the codes of what cannot be imported.
EXPECTED = {
    "claude-code": (
        {
            "tracker": {"type": "http", "url": URL, "headers": {"Authorization": "Bearer ${TRACKER_AUTHORIZATION}"}},
            "db": {"command": "db-server", "args": ["postgres://app:${DB_PASSWORD}@db.invalid/shop"], "disabled": True},
        },
        [],
        ["missing-field"],
    ),
    "claude-desktop": (
        {
            "files": {
                "command": "files-server",
                "args": ["--api-key", "${FILES_API_KEY}", "/data"],
                "env": {"LOG_LEVEL": "debug"},
            }
        },
        [],
        [],
    ),
    "cursor": (
        {
            "notes": {
                "command": "notes-server",
                "args": ["${HOME}/notes", "${workspaceFolder}"],
                "env": {"TOKEN": "${NOTES_TOKEN}"},
            },
            "wiki": {
                "type": "http",
                "url": URL + "?format=json&key=${WIKI_KEY}",
                "oauth": {"clientId": "me", "clientSecret": "${WIKI_CLIENTSECRET}", "scope": "read write"},
            },
        },
        ["envFile"],
        [],
    ),
    "vscode": (
        {
            "io-example-search": {
                "command": "search-server",
                "env": {"PORT": "8080", "API_KEY": "${SEARCH_KEY}", "REGION": "${REGION:-eu}"},
            }
        },
        ["dev"],
        [],
    ),
    "codex": (
        {
            "shell": {
                "command": "shell-server",
                "env": {"LANG": "${LANG:-}", "SHELL_TOKEN": "${SHELL_TOKEN}"},
                "startupTimeoutMs": 2500,
                "toolCallTimeoutMs": 90000,
                "enabledTools": ["run", "kill"],
                "disabledTools": ["kill"],
                "disabled": True,
            },
            "docs": {
                "type": "http",
                "url": URL,
                "headers": {"X-Team": "${TEAM}", "Authorization": "Bearer ${DOCS_TOKEN}"},
            },
        },
        [],
        [],
    ),
    "gemini": (
        {
            "events": {"type": "sse", "url": "http://127.0.0.1:9/sse", "disabled": True},
            "maps": {
                "type": "http",
                "url": URL,
                "headers": {"X-Key": "${MAPS_KEY}"},
                "toolCallTimeoutMs": 5000,
                "disabledTools": ["erase"],
            },
        },
        ["trust"],
        [],
    ),
    "copilot": (
        {
            "all": {"command": "all-server"},
            "some": {"command": "some-server", "env": {"MODE": "${MODE:-fast}"}, "enabledTools": ["read"]},
        },
        [],
        [],
    ),
    "windsurf": (
        {
            "design": {
                "type": "http",
                "url": "http://127.0.0.1:9/s/${DESIGN_SECRET}/mcp",
                "disabled": True,
                "disabledTools": ["export"],
            }
        },
        [],
        [],
    ),
    "zed": ({"old": {"command": "old-server", "args": ["serve"], "env": {"A": "b"}}}, [], ["missing-field"]),
    "opencode": (
        {
            "local": {
                "command": "local-server",
                "args": ["--stdio"],
                "env": {"KEY": "${LOCAL_KEY}"},
                "startupTimeoutMs": 9000,
            },
            "remote": {"type": "http", "url": URL, "oauth": {"enabled": False}, "disabled": True},
        },
        [],
        [],
    ),
}


def exported(world):
    return json.loads(world.cli("export"))["mcpServers"]


@pytest.mark.parametrize("client", EXPECTED)
def test_each_clients_servers_import_from_their_place_a_file_or_text_and_undo_leaves_nothing(world, client):
    servers, lost, refused = EXPECTED[client]
    home = shutil.copytree(CLIENTS / client, world.root / "home", dirs_exist_ok=True)
    before = snapshot(home)
    preview = world.post("import/preview")
    assert [
        note["facts"]["field"] for item in preview["items"] for note in item["notes"] if note["code"] == "no-equivalent"
    ] == lost
    assert [problem["code"] for problem in preview["problems"]] == refused
    assert world.rows("mcp") == {}

    ((path, content),) = before.items()
    as_saved = write(world.root, {path.name: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")}) / path.name
    for request in ({"clients": [client]}, {"file": str(as_saved)}, {"text": as_saved.read_text()}):
        world.post("import", **request)
        values = [each for item in world.post("export/preview")["items"] for each in item["values"]]
        whole = world.post("export/preview", plain={each["id"]: True for each in values})
        assert json.loads(whole["text"])["mcpServers"] == servers
        assert {item["status"] for item in world.post("import/preview")["items"]} == {"same"}
        assert files_holding("planted", world.home.dsh, world.home.agents) == []
        assert ("planted" in str(stored_secrets(world.home.root))) == (b"planted" in content)
        assert "planted" not in json.dumps(preview)
        world.post("undo", id=next(row["id"] for row in world.get("operations") if row["undoable"]))
        assert world.get("secrets") == []
        assert snapshot(world.home.agents) == {}
        assert snapshot(home) == before


def test_duplicates_merge_clashes_are_asked_about_and_a_lifted_secret_reaches_only_its_server(world):
    world.add_server("one", fake(env={"LEAK": "${ONE_2_API_KEY:-nothing}"}))
    theirs = fake(env={"API_KEY": "planted"})
    files = {
        ".cursor/mcp.json": {"mcpServers": {"one": theirs, "mine": fake(env={"LEAK": "${ONE_2_API_KEY:-nothing}"})}},
        ".gemini/settings.json": {"mcpServers": {"twin": theirs | {"excludeTools": ["die"]}}},
    }
    write(world.root / "home", files)
    preview = world.json("import", "--dry-run")
    assert [(item["name"], item["status"], item["origins"]) for item in preview["items"]] == [
        ("one", "clash", ["Cursor", "Gemini CLI"]),
        ("mine", "same", ["Cursor"]),
    ]
    assert "Pass --yes" in world.run("import").stderr
    world.cli("import", "--yes")
    assert world.call("one-2", "env", text="API_KEY") == "[redacted]"
    assert world.call("one", "env", text="LEAK") == "nothing"
    assert world.call("one-2", "die") == "tool-denied"
    world.cli("undo")
    world.cli("import", "cursor", "--on-clash", "replace", "--yes")
    assert exported(world) == {"one": fake(env={"API_KEY": "${ONE_API_KEY}"})}

    write(world.root / "home", {".gemini/settings.json": {"mcpServers": {"new": {"command": "unseen"}}}})
    assert (
        world.request("POST", "import", json={"fingerprint": preview["fingerprint"]}).json()["code"] == "source-changed"
    )


def test_claude_codes_documents_are_copied_with_their_attachments(world):
    files = {
        "skills/pdf/SKILL.md": skill("pdf", body="Theirs."),
        "skills/pdf/scripts/fill.sh": "echo filled",
        "skills/bare/SKILL.md": b"\xff",
        "commands/git/ship.md": "Ship it.",
        "agents/auditor.md": skill("auditor"),
    }
    write(world.root / "home" / ".claude", files)
    write(world.home.agents, {"skills/pdf/SKILL.md": skill("pdf", body="Mine.")})
    before = snapshot(world.home.agents)
    assert "not UTF-8" in world.run("import", "claude-code", "--yes").stderr
    assert [set(world.rows(kind)) for kind in ("skills", "commands", "personas")] == [
        {"pdf", "pdf-2"},
        {"git-ship"},
        {"auditor"},
    ]
    assert (world.home.agents / "skills/pdf-2/scripts/fill.sh").read_text() == "echo filled"
    assert "0 items to import" in world.cli("import", "claude-code")
    world.cli("undo")
    assert snapshot(world.home.agents) == before
    assert not (world.home.agents / "skills/pdf-2").exists()
    world.cli("import", "--on-clash", "replace", "--yes")
    assert "Theirs." in world.get("document", id="skills:@user/pdf")["body"]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ('"one": {"command": "x"},', ["one"]),
        ('{"command": "x"}', ["server"]),
        ('{"mcp": {"servers": {"v2": {"type": "local", "command": ["x"], "disabled": true}}}}', ["v2"]),
        ('{"mcpServers": {"a": null, "b": {"command": {"x": 1}}, "c": {"command": "x", "oauth": 5}}}', ["c"]),
        ('{"theme": "dark"}', "no-servers"),
        ("[1]", "bad-field"),
        ("[mcp_servers.a]\ncommand =", "bad-syntax"),
    ],
)
def test_pasted_text_is_understood_or_refused_with_its_cause(world, text, outcome):
    reply = world.request("POST", "import/preview", json={"text": text}).json()
    assert (reply.get("code") or [item["name"] for item in reply["items"]]) == outcome


def test_an_export_has_no_secret_wherever_it_was_written(world):
    config = {
        "command": "x",
        "description": "Basic tools",
        "args": [
            "--token=planted-one",
            "--header",
            "Authorization: Bearer planted-two",
            "mysql://me:planted-three@host/db",
            "--port",
            "80",
        ],
        "env": {
            "INNOCENT": "planted-four-long",
            "PASSWORD": 1234,
            "WITH_DEFAULT_KEY": "${KEY:-planted-five}",
            "DIR": "/var/lib/some/data",
        },
    }
    world.add_server("a", config)
    done = world.run("export")
    assert "planted" not in done.stdout
    assert "1234" not in done.stdout
    assert "A_INNOCENT" in done.stderr
    assert exported(world)["a"]["args"][2:] == [
        "Authorization: Bearer ${A_AUTHORIZATION}",
        "mysql://${A_USER}:${A_PASSWORD}@host/db",
        "--port",
        "80",
    ]
    assert exported(world)["a"]["description"] == "${A_DESCRIPTION}"
