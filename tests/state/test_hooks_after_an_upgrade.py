"""A suite that was installed by a release that did not read all its hooks."""

import json

import msgspec
from msgspec.structs import replace

from dsh_loadout.state.scan_cache import Scans
from tests.rig.files import pack, write
from tests.rig.waiting import eventually


def stop(command):
    return {"hooks": {"Stop": [{"command": command}]}}


def standings(world):
    return {row["description"]: row["standing"] for row in world.rows("hooks").values()}


def test_a_hook_that_comes_to_light_is_listed_and_waits_for_approval(world):
    files = {".claude-plugin/plugin.json": {"name": "kit", **stop("true")}, "hooks/hooks.json": stop("false")}
    world.start()
    world.post("sources/add", location=str(pack(write(world.root / "kit", files), world.root / "packed")))
    world.install("kit")
    hidden, cache = world.rows("hooks")["Stop-2"]["id"], world.home.scans_file
    eventually(lambda: cache.exists() and b"installed" in cache.read_bytes())
    world.kill_daemon()

    state = json.loads(world.home.state_file.read_text())
    del state["approvals"][hidden]
    world.home.state_file.write_text(json.dumps(state))
    scans = msgspec.msgpack.decode(cache.read_bytes(), type=Scans)
    for _, suite in scans.copies.values():
        suite.resources.pop()
    cache.write_bytes(msgspec.msgpack.encode(replace(scans, version="")))

    assert standings(world) == {"true": "on", "false": "unapproved"}
    world.cli("update", "--yes")
    assert standings(world) == {"true": "on", "false": "on"}
