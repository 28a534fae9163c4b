"""A bridge that finds a daemon of another version lets the start command decide whether to replace it."""

import json

import pytest

from dsh_loadout import __version__
from dsh_loadout.harness.link import bridge_row
from dsh_loadout.system.daemon_discovery import DAEMON_COMMAND
from tests.rig.files import write
from tests.rig.harness import Web
from tests.rig.waiting import eventually


def running_as(world, version):
    """Starts a real daemon with one suite, and makes its record claim `version`."""
    world.install("site-kit")
    record = json.loads(world.home.daemon_file.read_text())
    world.home.daemon_file.write_text(json.dumps(record | {"version": version}))
    return world.daemon


def link_with(world, start_command):
    write(world.home.dsh, {"cordis.patch.yml": [{"insert": [bridge_row() | {"config": {"daemon": start_command}}]}]})


def connected_harness(world, model):
    """Watches the harness alone, since a command of ours would replace an older daemon by itself."""
    web = Web(world, model)
    session = web.session()
    eventually(lambda: "deploy" in session.menu_skills())
    assert "deploy" in session.say().skills
    return web


@pytest.mark.parametrize(
    ("version", "is_replaced", "starts"),
    [("0.0.9", True, 1), (f"{__version__}-rc.1", True, 1), (__version__, False, 0), ("99.0.0-rc.1", False, 1)],
)
def test_a_bridge_replaces_only_an_older_daemon_and_asks_at_most_once(world, model, version, is_replaced, starts):
    before = running_as(world, version)
    runs = write(world.root, {"runs": ""}) / "runs"
    link_with(world, ["sh", "-c", 'echo run >> "$0"; exec "$@"', str(runs), *DAEMON_COMMAND])
    connected_harness(world, model)
    assert (world.daemon.pid != before.pid) == is_replaced
    assert world.daemon.version == (__version__ if is_replaced else version)
    assert runs.read_text().split() == ["run"] * starts


def test_a_bridge_whose_start_command_is_gone_uses_the_daemon_that_is_there_and_says_so(world, model):
    before = running_as(world, "99.0.0")
    link_with(world, [str(world.root / "removed" / "python")])
    web = connected_harness(world, model)
    assert world.daemon == before
    assert sum("the daemon of version 99.0.0" in line for line in web.lines) == 1
