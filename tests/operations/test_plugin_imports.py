"""Importing from the plugins that we replace."""

import json

from tests.rig.files import commit, copy_market, skill, snapshot, write
from tests.rig.mcp import fake


def test_the_markets_sources_installs_overrides_and_presets_import_offline_as_one_step(world):
    old = world.home.dsh / "agent-plugins"
    revision = commit(copy_market(old / ".sources" / "Shop"))
    write(world.home.agents, {"mcp.json": {"mcpServers": {"mine": fake()}}})
    state = {
        "version": 1,
        "sources": [
            {"id": "Shop", "url": "http://127.0.0.1:9/shop.git"},
            {"id": "gone", "url": "/no/such", "local": True},
            None,
        ],
        "installed": {
            "Shop/release-kit": {"enabled": True, "surfaces": {"agents": False}},
            "Shop/services": {"enabled": False},
            "Shop/withdrawn": {"enabled": True},
        },
    }
    ids = [
        'skills:["Shop","release-kit","skills","deploy"]',
        "mcp:plugin:@user-mcp/user-mcp/mine",
        "hooks:Shop/services/Stop/0",
    ]
    server = next(
        iter(json.loads(next((old / ".sources/Shop").glob("*/services/.mcp.json")).read_text())["mcpServers"])
    )
    files = {
        "state.json": state,
        "data/overrides/Shop_services.json": {
            server: {"config": fake(env={"API_KEY": "planted"}), "toolCallTimeoutMs": 700}
        },
        "data/overrides/_user-mcp_user-mcp.json": {"mine": {"disabledTools": ["die"]}},
        "data/extension-presets/a.json": {"version": 1, "presets": [{"id": "1", "name": "Lean", "enabledIds": ids}]},
    }
    write(old, files)
    write(
        world.home.dsh, {"profiles/web/package.json": {"dsh": {"profile": {"bundles": ["dsh-agent-plugins-market"]}}}}
    )
    before = snapshot(old)

    said = world.run("import", "market", "--yes").stderr
    assert [
        word
        for word in ("/no/such", "shop/withdrawn", "would be there twice", "hooks:Shop/services/Stop/0")
        if word not in said
    ] == []
    assert [(row["id"], row["location"], row["revision"]) for row in world.get("sources")] == [
        ("shop", "http://127.0.0.1:9/shop.git", revision)
    ]
    assert {row["name"]: (row["enabled"], row["kindsOff"]) for row in world.get("suites") if row["installed"]} == {
        "release-kit": (True, ["personas"]),
        "services": (False, []),
    }
    config = world.get("server-config", kind="mcp", id=f"mcp:shop/services/{server}")
    assert config["overridden"] is True
    assert config["policy"]["toolCallTimeoutMs"]["user"] == 700
    assert "planted" not in world.home.state_file.read_text()
    world.settled("mine")
    lean = world.json("explain", "--preset", "Lean")
    assert lean["skills"] == ["deploy"]
    assert "mcp__mine__echo" in lean["tools"]
    assert "mcp__mine__die" not in lean["tools"]
    assert [
        item["name"] for item in world.json("import", "market", "--dry-run")["items"] if item["status"] != "same"
    ] == ["shop/withdrawn"]
    world.cli("undo")
    assert world.get("sources") == []
    assert world.get("secrets") == []
    assert world.json("preset", "list") == []
    assert snapshot(old) == before


def test_the_panels_export_and_the_workspace_rules_import(world):
    rows = [
        {
            "entryId": "mcp-a",
            "config": {
                "serverName": "a",
                "transport": "streamable-http",
                "url": "http://127.0.0.1:9/",
                "reconnect": {"enabled": True},
            },
        },
        {"entryId": "mcp-b", "config": None, "reason": "expression"},
    ]
    export = (
        write(world.root, {"panel.json": {"schema": "dsh-mcp-panel/mcp-config@v1", "servers": rows}}) / "panel.json"
    )
    said = world.run("import", export, "--yes").stderr
    assert list(world.rows("mcp")) == ["a"]
    assert "reconnect" in said
    assert "mcp-b" in said

    settings = f"""other: !!js process.env.X
workspace-tools:
  rules:
    - {{ workspaceId: old, path: '{world.workspace}/', title: Shop, agentPreset: ptc, permissionPreset: '' }}
    - {{ path: '{world.workspace}', permissionPreset: danger-full-access }}
    - {{ title: Nowhere, agentPreset: ptc }}
"""
    write(world.home.dsh, {"settings.yaml": settings})
    assert "“path” is missing" in world.run("import", "workspace-tools", "--yes").stderr
    assert [
        (view["path"], view["rule"]["agentPreset"], view["rule"]["permissionPreset"])
        for view in world.json("workspace", "list")
    ] == [(str(world.workspace), "ptc", None)]


def test_what_the_market_switched_off_or_routed_by_editing_its_checkout_comes_along(world):
    old = world.home.dsh / "agent-plugins"
    files = {"skills/one/SKILL.md": skill("one"), "skills/two/SKILL.md": skill("two"), "commands/go.md": skill("go")}
    files |= {
        "agents/poet.md": skill("poet", more="model: large\n"),
        "agents/critic.md": skill("critic", more="model: large\n"),
    }
    commit(checkout := write(old / ".sources/kit", files | {".claude-plugin/plugin.json": {"name": "kit"}}))
    edits = {
        "skills/one/SKILL.md": skill("one", more="disable-model-invocation: true\nuser-invocable: false\n"),
        "commands/go.md": skill("go", more="disabled: true\n"),
        "agents/poet.md": skill("poet", more="model: small\n"),
    }
    write(checkout, edits)
    write(
        old,
        {
            "state.json": {
                "sources": [{"id": "kit", "url": "https://kit.invalid/kit.git"}],
                "installed": {"kit/kit": {"enabled": True}},
            }
        },
    )
    world.cli("import", "market", "--yes")
    rows = world.rows("skills") | world.rows("commands")
    assert {name: row["standing"] for name, row in rows.items()} == {"one": "off", "two": "on", "go": "off"}
    personas = [world.get("persona", id=name) for name in ("poet", "critic")]
    assert [(each["terms"]["route"]["model"], each["overridden"]) for each in personas] == [
        ("small", True),
        ("large", False),
    ]
