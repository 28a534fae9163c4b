"""Inputs that broke other tools, followed to the result that a user sees. More are beside the code that reads them."""

import json

from dsh_loadout.catalog.documents import document_text
from dsh_loadout.catalog.market import read_market
from dsh_loadout.catalog.personas import persona_settings
from dsh_loadout.formats.frontmatter import split
from dsh_loadout.formats.names import tool_name
from dsh_loadout.formats.schemas import as_object
from tests.rig.files import MARKET, skill, write
from tests.rig.harness import headless
from tests.rig.mcp import fake, is_alive
from tests.rig.model import Model
from tests.rig.servers import serving
from tests.rig.waiting import eventually


def test_the_harness_boots_after_a_row_is_added_to_a_patch_file_of_comments_and_an_empty_list(world):
    write(world.home.dsh, {"cordis.patch.yml": "# Mine\n[]\n# Also mine\n"})
    world.install("site-kit")
    world.cli("link")
    lines = world.home.patch_file.read_text().splitlines()
    assert [line for line in lines if not line.startswith(" ")] == ["# Mine", "- insert:", "# Also mine"]
    request, stderr = headless(world, Model(world))
    assert list(request.skills) == ["deploy"]
    assert stderr == ""


def test_a_command_whose_hint_is_two_bracketed_flags_is_listed_with_it(tmp_path):
    command = "---\ndescription: Ships\nargument-hint: [--a] [--b]\n---\nShip."
    write(tmp_path, {"plugin.json": {"name": "kit"}, "commands/ship.md": command})
    (found,) = read_market(str(tmp_path), "").suites["kit"].resources
    assert found.name == "ship"
    assert found.hint == "[--a] [--b]"
    assert found.problems == []


def test_a_persona_with_a_colour_and_its_tools_in_one_string_gets_those_tools():
    (found,) = (
        item for item in read_market(str(MARKET), "").suites["release-kit"].resources if item.kind == "personas"
    )
    written = split(document_text(found))[0]
    assert "tools: Read, Grep\ncolor: blue" in written
    assert found.problems == []
    assert persona_settings(found).allow == ["read", "read_image", "grep"]


def test_a_name_of_sixty_five_characters_is_shortened_the_same_way_in_every_release():
    assert tool_name("one", "x" * 54) == f"mcp__one__{'x' * 54}"
    assert tool_name("one", "x" * 55) == f"mcp__one__{'x' * 41}_d95974557913"


def test_a_tool_whose_parameters_lack_a_type_is_sent_as_an_object():
    assert as_object({"properties": {"a": {}}}) == {"type": "object", "properties": {"a": {}}}
    assert as_object(None) == {"type": "object"}
    assert as_object({"type": "string"}) is None


def test_a_skills_folder_that_links_to_another_stays_a_link_and_its_files_stay_as_they_were(world):
    theirs = write(world.root, {"dotfiles/deploy/SKILL.md": skill("deploy", "Mine.")}) / "dotfiles"
    links = [world.home.agents / "skills", world.home.dsh / "skills"]
    for link in links:
        link.parent.mkdir()
        link.symlink_to(theirs)
    world.install("site-kit")
    assert sorted(row["name"] for row in world.get("resources", kind="skills")) == ["deploy", "site-kit-deploy"]
    world.switch("skills", "deploy", False)
    world.post("uninstall", suites=["site-kit"])
    assert [link.readlink() for link in links] == [theirs, theirs]
    assert [path.read_text() for path in theirs.rglob("*.md")] == [skill("deploy", "Mine.")]


def test_a_token_in_an_address_and_a_key_in_an_environment_are_masked_in_rows_and_errors(world):
    with serving(lambda handler: handler.answer(500, f"cannot serve {handler.path}".encode())) as url:
        servers = {
            "far": {"url": f"{url}/mcp?access_token=planted-token"},
            "near": fake("crash", env={"API_KEY": "planted-key"}),
        }
        write(world.home.agents, {"mcp.json": {"mcpServers": servers}})
        rows = [world.settled(name) for name in servers]
        details = [world.get("mcp-server", id=name) for name in servers]
    editors = [world.get("server-config", kind="mcp", id=name) for name in servers]
    assert [row["problems"][0]["code"] for row in rows] == ["http-failed", "crashed"]
    shown = json.dumps([rows, details, editors, world.get("operations"), world.home.log_file.read_text()])
    assert "planted" not in shown
    assert "access_token=[redacted]" in shown
    assert "as [redacted]" in shown


def test_a_server_behind_a_launcher_shows_its_stray_line_and_ends_with_the_launcher(world):
    server = fake("banner")
    # As `npx` does, it stays as the server's parent and passes no signal on.
    launcher = {"command": "sh", "args": ["-c", '"$@"; exit', "sh", server["command"], *server["args"]]}
    (warning,) = world.add_server("one", launcher)["problems"]
    assert warning["severity"] == "warning"
    assert warning["facts"]["line"] == "Listening for requests"
    pids = [world.call("one", "pid"), world.call("one", "spawn")]
    assert all(map(is_alive, pids))
    world.switch("mcp", "one", False)
    eventually(lambda: not any(map(is_alive, pids)))
