"""Edits made outside reach the daemon by themselves."""

import shutil

from tests.rig.files import copy_market, skill, write
from tests.rig.waiting import eventually


def described(world, kind="skills"):
    return {name: row["description"] for name, row in world.rows(kind).items()}


def test_an_agents_folder_is_followed_from_before_it_exists_until_after_it_is_replaced(world):
    world.start()
    for _ in range(2):
        write(world.home.agents, {"skills/mine/SKILL.md": skill("mine", "First.")})
        eventually(lambda: described(world) == {"mine": "First."})
        write(world.home.agents, {"skills/mine/SKILL.md": skill("mine", "Second.")})
        eventually(lambda: described(world) == {"mine": "Second."})
        shutil.rmtree(world.home.agents)
        eventually(lambda: described(world) == {})


def test_files_and_folders_that_are_links_into_dotfiles_are_followed(world):
    dotfiles = write(world.root / "dotfiles", {"one/SKILL.md": skill("one", "Old."), "go.md": "Old.", "mcp.json": {}})
    write(world.home.agents, {"skills/.keep": "", "commands/.keep": ""})
    world.start()
    for link, target in {"skills/one": "one", "commands/go.md": "go.md", "mcp.json": "mcp.json"}.items():
        (world.home.agents / link).symlink_to(dotfiles / target)
    eventually(lambda: described(world) and described(world, "commands"))
    for name, content, kind in [
        ("one/SKILL.md", skill("one", "New."), "skills"),
        ("go.md", "New.", "commands"),
        ("mcp.json", {"mcpServers": {"one": {"command": "New."}}}, "mcp"),
    ]:
        write(dotfiles, {name: content})
        eventually(lambda kind=kind: list(described(world, kind).values()) == ["New."])


def test_a_file_that_stops_parsing_keeps_its_last_good_content_and_says_where(world):
    write(world.home.agents, {"mcp.json": {"mcpServers": {"one": {"command": "server"}}}})
    world.start()
    write(world.home.agents, {"mcp.json": '{\n"mcpServers": oops'})
    (problem,) = eventually(lambda: world.get("daemon")["problems"])
    assert problem["location"] == str(world.home.agents / "mcp.json")
    assert problem["facts"]["line"] == "2"
    assert described(world, "mcp") == {"one": "server"}


def test_a_folder_source_is_read_live_and_survives_a_manifest_that_is_mid_edit(world):
    market = copy_market(world.root / "market")
    world.install("site-kit", source=market)
    write(market, {"plugins/site-kit/skills/new/SKILL.md": skill("new")})
    eventually(lambda: "new" in described(world))
    write(market, {"plugins/site-kit/.claude-plugin/plugin.json": '{"name": '})
    eventually(lambda: world.get("suite", id="site-kit")["row"]["problems"])
    assert set(described(world)) == {"deploy", "new"}
    shutil.rmtree(market)
    eventually(lambda: described(world) == {})
    assert world.get("sources")[0]["problems"][0]["code"] == "unreadable"
