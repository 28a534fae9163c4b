"""A request that follows an edit at once acts on the new content. A watch would report the edit only later."""

import json

import pytest

from tests.rig.files import copy_market, skill, write
from tests.rig.mcp import fake


def test_a_server_that_was_just_added_by_hand_can_be_probed(world):
    write(world.home.agents, {"mcp.json": {"mcpServers": {}}})
    world.start()
    write(world.home.agents, {"mcp.json": {"mcpServers": {"new": fake()}}})
    assert world.post("mcp-servers/probe", id="new")["diagnosis"] is None
    write(world.home.agents, {"mcp.json": {"mcpServers": {"new": fake("crash")}}})
    assert world.post("mcp-servers/probe", id="new")["diagnosis"]["problem"]["code"] == "crashed"


def test_a_skill_is_listed_as_it_is_from_before_its_folder_exists_until_it_is_deleted(world):
    world.start()
    for description in ("First.", "Other."):
        write(world.home.agents, {"skills/mine/SKILL.md": skill("mine", description)})
        assert world.rows("skills")["mine"]["description"] == description
    (world.home.agents / "skills/mine/SKILL.md").unlink()
    assert world.rows("skills") == {}


def test_a_suite_that_was_just_added_to_a_folder_source_can_be_installed(world):
    market = copy_market(world.root / "market")
    world.install(source=market)
    write(market, {"plugins/late/.claude-plugin/plugin.json": {}, "plugins/late/skills/late/SKILL.md": skill("late")})
    world.install("late")
    assert list(world.rows("skills")) == ["late"]


def test_a_workspaces_new_server_is_listed(world):
    world.post("workspaces/add", workspace=str(world.workspace))
    write(world.workspace, {".mcp.json": {"mcpServers": {"ours": fake()}}})
    assert list(world.rows("mcp")) == ["ours"]


def test_a_switch_in_the_state_file_and_a_row_in_the_patch_file_are_listed(world):
    write(world.home.agents, {"skills/mine.md": skill("mine")})
    world.switch("skills", "mine", False)
    world.home.state_file.write_text(json.dumps({"format": 1}))
    assert world.rows("skills")["mine"]["enabled"]
    config = {"serverName": "theirs", "transport": "stdio", "command": "none"}
    row = {"id": "theirs", "name": "@deepseek-ai/dsh-mcp-client", "config": config}
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [row]}]})
    assert list(world.rows("mcp")) == ["theirs"]


@pytest.mark.parametrize("owner", ["project", "suite"])
def test_a_hook_whose_script_was_just_edited_is_listed_as_unapproved(world, owner):
    hooks = {"hooks": {"Stop": [{"command": "sh ./check.sh"}]}}
    if owner == "project":
        folder = write(world.workspace, {".agents/hooks.json": hooks, "check.sh": "true"})
        world.post("workspaces/trust", workspace=str(folder), trusted=True)
    else:
        folder = write(world.root / "kit", {".claude-plugin/plugin.json": {}, "hooks.json": hooks, "check.sh": "true"})
        world.install("kit", source=folder)
    assert world.rows("hooks")["Stop"]["standing"] == "on"
    write(folder, {"check.sh": "false"})
    assert world.rows("hooks")["Stop"]["standing"] == "unapproved"
