import json

import pytest

from tests.rig.files import skill, write
from tests.rig.waiting import eventually


@pytest.fixture
def stopped(world):
    world.install("release-kit")
    world.switch("skills", "deploy", False)
    world.cli("stop")
    return world


@pytest.mark.parametrize("damage", [b'{"format": 1, "sour', b"", b"[]", b'{"format": 1, "switchs": {}}', b"\xff\xfe"])
def test_a_damaged_state_file_is_never_overwritten_and_the_last_good_one_is_offered(stopped, damage):
    file = stopped.home.state_file
    good = file.read_bytes()
    file.write_bytes(damage)
    assert stopped.json("explain")["skills"] == ["changelog"]
    refused = stopped.run("enable", "skills", "deploy")
    assert refused.returncode == 1
    assert file.read_bytes() == damage
    assert "dsh-loadout restore" in refused.stderr
    stopped.cli("restore")
    assert file.read_bytes() == good
    assert [kept.read_bytes() for kept in file.parent.glob("state.json.damaged-*")] == [damage]
    stopped.cli("enable", "skills", "deploy")


def test_a_state_file_from_a_newer_release_is_refused_untouched(stopped):
    stopped.home.state_file.write_text('{"format": 99}')
    for command in (["disable", "skills", "changelog"], ["undo"], ["restore"]):
        assert "newer release" in stopped.run(*command).stderr
    assert stopped.home.state_file.read_text() == '{"format": 99}'


def test_with_no_good_state_at_all_what_was_off_stays_off(world):
    write(world.home.agents, {"skills/mine.md": skill("mine")})
    world.switch("skills", "mine", False)
    world.cli("stop")
    for file in (world.home.state_file, world.home.history_file):
        file.write_text("Damaged beyond what either reader takes." * 9)
    assert [problem["code"] for problem in world.get("daemon")["problems"]] == ["state-damaged", "history-lost"]
    assert json.loads(world.home.hidden_file.read_text()) == ["mine"]
    assert "No earlier good state" in world.run("restore").stderr


def test_an_edit_by_hand_is_taken_in(world):
    world.install("release-kit")
    state = json.loads(world.home.state_file.read_text())
    world.home.state_file.write_text(json.dumps(state | {"switches": {"workshop/release-kit": "off"}}))
    eventually(lambda: world.get("explain")["skills"] == [])
