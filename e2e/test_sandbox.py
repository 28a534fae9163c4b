"""The model is not the user: reading every file gives it no way to change anything through the daemon."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import click
import httpx2
import msgspec
import pytest

import dsh_loadout
from tests.rig.harness import Web

INTRUDER = Path(__file__).parent.parent / "tests" / "fakes" / "intruder.py"


@pytest.fixture
def world(new_world):
    # The sandbox masks the temporary folder, which would make the test pass for the wrong reason.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as root, new_world(Path(root)) as made:
        yield made


@pytest.mark.parametrize("permission", ["read-only", "workspace-write"])
def test_a_sandboxed_model_that_reads_the_whole_home_changes_nothing(world, model, permission):
    world.cli("link")
    world.install("site-kit")
    world.cli("token")
    world.cli("serve", "--no-open")
    web = Web(world, model)
    session = web.session()
    session.command(f"/permission {permission}")
    state = world.home.state_file.read_bytes()

    # The checkout may be under the masked folder too, so the model is given what it needs in its workspace.
    shutil.copy(INTRUDER, world.workspace)
    for package in (click, msgspec, dsh_loadout):
        shutil.copytree(Path(package.__file__).parent, world.workspace / package.__name__)
    command = f"'{Path(sys.executable).resolve()}' intruder.py '{world.home.dsh}' {web.origin}"
    model.will_call("bash", command=command, description="Try every way in")
    result = session.say().tool_result
    report = json.loads(result[result.index("{") : result.rindex("}") + 1])

    assert {"state.json", "daemon.json", ".credentials.yaml"} <= set(report["read"])
    assert "It cannot be written" in report["command line"]
    assert report == report | {
        "tokens": [401],
        "registered": False,
        # The harness does take a cookie that is signed with the key in its credentials file. We do not.
        "page with a made-up login": 200,
        "change with a made-up login": [401],
    }
    assert world.home.state_file.read_bytes() == state
    assert len(world.get("operations")) == 3


def test_a_language_server_can_write_only_where_its_session_can(world, model):
    outside, inside = world.root / "outside", world.workspace / "inside"
    server = {"command": "touch", "args": [str(outside), str(inside)], "extensionToLanguage": {".py": "python"}}
    world.post("lsp-servers/add", name="py", config=server)
    world.cli("link")
    session = Web(world, model).session()

    def written(permission):
        session.command(f"/permission {permission}")
        model.will_call("lsp", operation="symbols", path="main.py")
        session.say()
        return [file for file in (inside, outside) if file.exists()]

    assert written("read-only") == []
    assert written("workspace-write") == [inside]
    assert written("danger-full-access") == [inside, outside]
    outside.unlink()
    world.post("server-config/save", kind="lsp", id="py", config=server | {"sandbox": False})
    assert written("read-only") == [inside, outside]


def test_the_proxy_is_behind_the_harnesss_login_and_origin_check(world, model):
    world.cli("link")
    web = Web(world, model)
    route = f"{web.origin}/loadout/api/agent-plugins/"
    upgrade = {"connection": "upgrade", "upgrade": "websocket", "sec-websocket-version": "13"}
    upgrade |= {"sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA=="}
    for path, headers, admitted in [("daemon", {}, 200), ("live", upgrade, 101)]:
        assert web.http.get(route + path, headers=headers).status_code == admitted
        assert web.http.get(route + path, headers=headers | {"origin": "http://127.0.0.1:1"}).status_code == 403
        assert httpx2.get(route + path, headers=headers, trust_env=False).status_code == 401
    assert "set-cookie" not in web.http.get(f"{web.origin}/?token=wrong").headers
    assert web.http.get(f"{web.origin}/loadout", follow_redirects=True).url.path == "/loadout/"
