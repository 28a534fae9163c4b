import json
from concurrent.futures import ThreadPoolExecutor

from dsh_loadout.system.limits import REQUEST_BYTES
from dsh_loadout.wire.kinds import KINDS
from tests.rig.files import skill, write


def test_every_kind_of_bad_request_gets_the_one_error_shape(world):
    world.install("services")
    switch = {"kind": "skills", "names": ["x"], "enabled": True}
    for route, body, status, code, fields in [
        ("set-enabled", "{", 400, "bad-request", []),
        ("set-enabled", "[" * 100_000, 400, "too-deep", []),
        ("set-enabled", " " * (REQUEST_BYTES + 1), 413, "too-large", []),
        ("set-enabled", switch | {"kind": "spells"}, 400, "bad-request", ["kind"]),
        ("set-enabled", switch | {"enabld": True}, 400, "bad-request", ["enabld"]),
        ("set-enabled", switch, 404, "not-found", []),
        ("set-enabled", switch | {"kind": "suites", "names": ["site-kit"]}, 400, "not-installed", []),
        ("sources/add", {}, 400, "bad-request", ["location"]),
        ("sources/add", {"location": "/a\0b"}, 400, "bad-request", ["location"]),
        ("sources/add", {"location": str(world.workspace), "id": "中文"}, 400, "bad-name", ["id"]),
        ("sources/add", {"location": str(world.workspace)}, 400, "no-suites", ["location"]),
        ("sources/add", {"location": "http://archives.invalid/a.zip"}, 400, "insecure-url", ["location"]),
        ("rollback", {"suites": ["far-away"]}, 400, "not-installed", []),
        ("no/such/route", {}, 404, "not-found", []),
    ]:
        content = body if isinstance(body, str) else json.dumps(body)
        response = world.request("POST", route, {"content-type": "application/json"}, content=content)
        failure = response.json()
        assert response.status_code == status
        assert failure["code"] == code
        assert [item["field"] for item in failure["fields"]] == fields
        assert failure["ok"] is False
        assert failure["error"]
        assert failure["hint"]


def test_a_secret_that_a_suite_has_written_out_is_in_its_declaration_and_in_no_row(world):
    world.install("services")
    detail = world.get("suite", id="services")
    documents = [world.get("document", id=item["id"]) for item in detail["contents"]]
    with world.socket() as socket:
        shown = str([detail["contents"], socket.recv(), [world.cli("list", kind) for kind in KINDS]])
    assert "planted" not in shown
    assert "planted" in str(documents)
    assert "Bearer ${TRACKER_KEY}" in str(documents)


def test_a_page_gets_one_snapshot_and_then_only_the_rows_that_changed(world):
    world.install("release-kit")
    with world.socket("live?tables=resources,suites") as socket:
        first = json.loads(socket.recv())
        world.switch("skills", "deploy", False)
        second = json.loads(socket.recv())
    assert first["snapshot"] is True
    assert len(first["put"]) == 11
    assert second["snapshot"] is False
    assert [(row["name"], row["standing"]) for row in second["put"]] == [("deploy", "off")]


def test_twenty_switches_at_once_are_all_saved_with_no_rescan_and_every_page_agrees(world):
    names = [f"skill-{number}" for number in range(20)]
    write(world.home.agents, {f"skills/{name}.md": skill(name) for name in names})
    scans = world.get("daemon")["scans"]
    with world.socket() as first, world.socket() as second, ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda name: world.switch("skills", name, False), names))
        for socket in (first, second):
            off = set()
            while len(off) < len(names):
                off |= {row["id"] for row in json.loads(socket.recv())["put"] if row.get("standing") == "off"}
            assert off == set(json.loads(world.home.state_file.read_text())["switches"])
    assert world.get("daemon")["scans"] == scans
    assert len(world.get("operations")) == 20


def test_a_bridge_of_another_protocol_is_told_so(world):
    with world.socket("bridge") as socket:
        socket.send(
            json.dumps({"type": "hello", "protocol": 99, "profile": "web", "version": "9", "pid": 1, "environment": {}})
        )
        assert json.loads(socket.recv()) == {"type": "bye", "reason": "protocol"}


def test_a_change_is_not_called_active_until_the_harness_has_confirmed_it(world):
    world.install("release-kit")
    assert world.switch("skills", "deploy", False)["effect"] == "saved"
    with world.socket("bridge") as socket, ThreadPoolExecutor() as pool:
        socket.send(
            json.dumps({"type": "hello", "protocol": 1, "profile": "web", "version": "9", "pid": 1, "environment": {}})
        )
        socket.recv()
        socket.send("nonsense")
        assert world.switch("skills", "deploy", True)["effect"] == "pending"
        socket.recv()
        outcome = pool.submit(world.switch, "skills", "deploy", False)
        socket.send(json.dumps({"type": "applied", "revision": json.loads(socket.recv())["revision"]}))
        assert outcome.result()["effect"] == "active"


def test_a_change_says_which_sessions_it_reaches(world):
    world.install("release-kit")
    outcomes = [
        world.switch("skills", "deploy", False),
        world.post("settings/set", probeTool=True),
        world.post("set-enabled", kind="skills", names=["rollback"], enabled=False, workspace=str(world.workspace)),
        world.post("settings/set", refreshHours=6),
        world.post("presets/create", name="Quiet"),
    ]
    assert [outcome["sessions"] for outcome in outcomes] == ["all", "all", "new", "none", "none"]
