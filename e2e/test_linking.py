"""The real harness boots with, and follows, what we write into its patch file."""

from tests.rig.files import skill, write
from tests.rig.harness import Web, headless
from tests.rig.waiting import eventually
from tests.rig.world import end

PATCH = """\
# My own settings
- id: skill-filesystem
  config:
    customSkillDirs:
      - !!js process.env.HOME + '/custom' # evaluated by the harness
"""


def up(world, model):
    return Web(world, model, launcher=[world.program, "up", "--no-open", "--"])


def test_linking_leaves_the_users_rows_working_and_unlinking_restores_the_file(world, model):
    write(world.root, {"home/custom/own/SKILL.md": skill("own")})
    write(world.home.dsh, {"cordis.patch.yml": PATCH})
    world.install("site-kit")
    world.cli("link")
    request, stderr = headless(world, model)
    assert set(request.skills) == {"own", "deploy"}
    assert stderr == ""
    world.cli("unlink")
    assert world.home.patch_file.read_text() == PATCH
    assert set(headless(world, model)[0].skills) == {"own"}


def test_a_running_harness_gains_and_loses_the_bridge_with_its_sessions_open(world, model):
    write(world.home.agents, {"skills/mine.md": skill("mine")})
    world.install("site-kit")
    world.switch("skills", "mine", False)
    session = Web(world, model).session()
    assert set(session.say().skills) == {"mine"}
    world.cli("link")
    eventually(lambda: world.get("harnesses"))
    assert set(session.say().skills) == {"deploy"}
    world.cli("unlink")
    eventually(lambda: not world.get("harnesses"))
    eventually(lambda: set(session.say().skills) == {"mine"})


def test_up_reuses_a_linked_bridge_and_mends_one_that_has_moved(world, model):
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [{"id": "dsh-loadout", "name": "/moved/away/index.js"}]}]})
    world.install("site-kit")
    for _ in range(2):
        web = up(world, model)
        assert set(web.session().say().skills) == {"deploy"}
        assert len(world.get("harnesses")) == 1
        end(web.process)
    assert [row["action"] for row in world.get("operations")].count("link") == 1


def test_linking_while_up_runs_leaves_one_bridge_in_the_harness(world, model):
    world.install("site-kit")
    web = up(world, model)
    world.cli("link")
    # A row after ours shows when the harness has read the file again.
    marker = write(world.root, {"marker.mjs": 'export function apply() { console.log("marker: loaded"); }'})
    with world.home.patch_file.open("a") as file:
        file.write(f"- insert: [{{id: marker, name: {marker}/marker.mjs}}]\n")
    web.printed("marker: ")
    assert set(web.session().say().skills) == {"deploy"}
    assert len(world.get("harnesses")) == 1
    assert web.http.get(f"{web.origin}/loadout/api/agent-plugins/daemon").json()["linked"]
