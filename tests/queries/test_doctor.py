"""The check of everything, and the limits in Settings."""

import json

from tests.rig.files import write
from tests.rig.mcp import fake


def codes(world):
    checks = json.loads(world.run("doctor", "--json").stdout)["checks"]
    return {check["topic"]: [problem["code"] for problem in check["problems"]] for check in checks if check["problems"]}


def test_each_sort_of_trouble_is_named_in_a_report_that_has_no_secret(world):
    world.cli("link")
    assert "harness: 0.2.1" in world.cli("doctor")
    assert codes(world) == {}
    world.install("release-kit", "site-kit")
    world.add_server("crashing", fake("crash", env={"API_KEY": "planted"}))
    world.add_server("absent", {"command": "no-such-program", "args": ["--token", "planted"]})
    world.add_server("needy", fake(env={"KEY": "${UNSET_KEY}"}))
    gone = write(world.root / "gone", {"file": ""})
    world.cli("workspace", "defaults", gone, "--agent-preset", "ptc")
    gone.rename(world.root / "moved")
    world.cli("unlink")
    write(world.home.dsh, {"cordis.patch.yml": "- insert: [{id: panel, name: dsh-mcp-panel}]\n- set: {id: a}\n"})
    assert codes(world) == {
        "bridge": ["unlinked"],
        "patches": ["idle-operation"],
        "programs": ["needs-program"],
        "secrets": ["missing-secret"],
        "servers": ["crashed"],
        "names": ["renamed", "renamed"],
        "rules": ["stale-rule"],
        "plugins": ["still-active"],
    }
    done = world.run("doctor")
    assert done.returncode == 1
    assert "planted" not in done.stdout
    assert "UNSET_KEY" in done.stdout


def test_probes_and_trials_keep_to_their_limits_until_the_default_is_restored(world):
    world.add_server("one", fake())
    world.cli("settings", "trialTimeoutMs=300", "probeTimeoutMs=300", "trialCharacters=100")
    assert world.call("one", "hang") == "timed-out"
    assert world.post("mcp-servers/test", config=fake("silent"))["diagnosis"]["problem"]["facts"] == {"seconds": "0.3"}
    world.cli("settings", "trialTimeoutMs=default")
    assert len(world.post("mcp-servers/call", id="one", tool="echo", arguments={"text": "x" * 500})["raw"]) == 101
    assert world.get("daemon")["changedSettings"] == ["probeTimeoutMs", "trialCharacters"]
    assert "unknown field" in world.run("settings", "nope=1").stderr


def test_a_harness_that_would_skip_the_bridge_is_an_error(world):
    world.cli("link")
    programs = write(world.root / "programs", {"dsh": "#!/bin/sh\necho 0.2.2-rc.5\n"})
    (programs / "dsh").chmod(0o755)
    world.environment["PATH"] = f"{programs}:{world.environment['PATH']}"
    done = world.run("doctor")
    assert done.returncode == 1
    assert "The bridge does not load in dsh 0.2.2-rc.5" in done.stdout
