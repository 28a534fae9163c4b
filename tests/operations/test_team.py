"""A lock file written on one machine, and a sync from it on another."""

import json
import shutil

import pytest

from tests.rig.files import commit, copy_market, pack, skill, snapshot, write
from tests.rig.languages import PYTHON
from tests.rig.mcp import fake

LOCK = ".dsh-loadout.lock"


@pytest.fixture
def teammate(tmp_path, new_world):
    with new_world(tmp_path / "teammate") as made:
        yield made


def clone(world, teammate):
    shutil.copytree(world.workspace, teammate.workspace, dirs_exist_ok=True)


def loadout(world):
    world.settled("mine")
    explained = world.json("explain")
    keep = ("skills", "commands", "tools", "cost")
    return {key: explained[key] for key in keep} | {
        key: [item["id"] for item in explained[key]] for key in ("included", "onDemand")
    }


@pytest.mark.parametrize("kind", ["git", "archive", "folder"])
def test_a_sync_into_an_empty_home_gives_the_same_loadout(world, teammate, kind):
    market = copy_market(world.workspace / "tools" if kind == "folder" else world.root / "shop")
    if kind == "git":
        commit(market)
    world.install(
        "site-kit",
        source={"git": market.as_uri(), "archive": pack(market, world.root / "packed"), "folder": market}[kind],
    )
    world.install("release-kit")
    world.add_server(
        "mine",
        fake(env={"API_KEY": "planted", "DATA": f"{world.root}/home/data"}, cwd=str(world.workspace)),
        policy={"toolCallTimeoutMs": 900},
    )
    world.add_server("private", fake("paged"))
    world.post("lsp-servers/add", name="py", config=PYTHON)
    world.cli("disable", "mcp", "private", "--workspace", world.workspace)
    world.cli("disable", "tools", "mcp__mine__die")
    world.cli("on-demand", "skills", "changelog")
    world.cli("lock")
    text = (world.workspace / LOCK).read_text()
    assert [word for word in ("planted", str(world.workspace), f"{world.root}/home", "private") if word in text] == []
    assert "Nothing to change" in world.cli("lock")
    assert world.cli("sync", "--check") == "This machine is as the lock file says.\n"
    if kind == "git":
        commit(write(market, {"plugins/release-kit/skills/later/SKILL.md": skill("later")}))

    clone(world, teammate)
    assert teammate.run("sync", "--check").returncode == 1
    assert "Pass --yes" in teammate.run("sync").stderr
    assert teammate.get("sources") == []
    assert snapshot(teammate.home.agents) == {}
    said = teammate.cli("sync", "--yes")
    assert "stdio_server.py" in said
    assert "Missing secrets: MINE_API_KEY" in said
    teammate.post("secrets/set", name="MINE_API_KEY", value="their own")
    assert loadout(teammate) == loadout(world)
    assert teammate.run("sync", "--check").returncode == 0
    teammate.cli("lock")
    assert (teammate.workspace / LOCK).read_text() == text

    teammate.cli("enable", "tools", "mcp__mine__die")
    teammate.cli("uninstall", "site-kit", "--yes")
    assert [item["kind"] for item in json.loads(teammate.run("sync", "--check", "--json").stdout)["differences"]] == [
        "suites",
        "switch",
    ]


def test_a_lock_that_does_not_match_or_changes_after_its_review_installs_nothing(world, teammate):
    market = copy_market(world.root / "shop")
    commit(market)
    world.install("site-kit", "release-kit", source=market.as_uri())
    world.add_server("mine", fake())
    world.cli("lock", "--all")
    clone(world, teammate)
    folder, lock = str(teammate.workspace), json.loads((world.workspace / LOCK).read_text())
    review = teammate.post("sync/review", workspace=folder)
    list(lock["suites"].values())[-1]["content"] = "0" * 32
    write(teammate.workspace, {LOCK: lock})
    assert (
        teammate.request("POST", "sync", json={"workspace": folder, "fingerprint": review["fingerprint"]}).json()[
            "code"
        ]
        == "source-changed"
    )
    assert "is not what the lock says" in teammate.run("sync", "--yes").stderr
    write(teammate.workspace, {LOCK: lock | {"format": 2}})
    assert "not a lock file that this release can read" in teammate.run("sync", "--yes").stderr
    assert teammate.get("sources") == []
    assert teammate.rows("mcp") == {}
    assert snapshot(teammate.home.installed) == {}


def test_an_entry_that_lives_elsewhere_is_pinned_too(world, teammate):
    far = write(world.root / "far", {"skills/far/SKILL.md": skill("far", "As locked.")})
    commit(far)
    entry = {"name": "far", "source": {"source": "url", "url": far.as_uri()}}
    commit(write(world.root / "shop", {".claude-plugin/marketplace.json": {"name": "shop", "plugins": [entry]}}))
    world.install("far", source=(world.root / "shop").as_uri())
    world.cli("lock")
    commit(write(far, {"skills/far/SKILL.md": skill("far", "Changed since.")}))
    clone(world, teammate)
    teammate.cli("sync", "--yes")
    assert teammate.rows("skills")["far"]["description"] == "As locked."
    teammate.cli("undo")
    assert teammate.get("sources") == []
