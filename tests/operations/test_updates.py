"""Remote entries, updates, rollback, options and search."""

import base64
import hashlib
import json
import shutil
from pathlib import Path

import pytest

from dsh_loadout.formats.locations import is_on_this_machine
from tests.rig.files import commit, git, pack, skill, write
from tests.rig.mcp import fake
from tests.rig.servers import serving
from tests.rig.waiting import eventually

MANIFEST = {".claude-plugin/plugin.json": {"name": "kit", "version": "1.0.0"}}


def kit(folder, description="First."):
    return write(folder, MANIFEST | {"skills/one.md": skill("one", description)})


def catalog(folder, **sources):
    entries = [{"name": name, "source": source} for name, source in sources.items()]
    return write(folder, {".claude-plugin/marketplace.json": {"name": "shop", "plugins": entries}})


def described(world):
    return {row["origin"].partition("/")[2]: row["description"] for row in world.rows("skills").values()}


def updates(world):
    return [row["name"] for row in world.get("suites") if row["update"]]


@pytest.fixture
def served(world):
    """The files of an HTTP server, by path, and its address."""
    files = {}
    respond = lambda handler: handler.answer(200, files[handler.path]) if handler.path in files else handler.answer(404)  # noqa: E731
    return files, world.cleanup.enter_context(serving(respond))


def test_each_kind_of_remote_entry_installs_at_what_it_names_and_a_bad_one_is_refused_alone(world, served):
    files, address = served
    far = kit(world.root / "hub" / "acme" / "far.git")
    first = commit(far)
    git(far, "tag", "v1")
    git(far, "config", "uploadpack.allowFilter", "true")
    commit(write(kit(far, "Second."), {"deep/kit/skills/one.md": skill("one", "Deep."), "large.bin": "x"}))
    archive = files["/kit.zip"] = pack(kit(world.root / "zipped", "Zipped."), world.root / "kit", "zip").read_bytes()
    ran = world.root / "ran"
    package = write(
        kit(world.root / "package", "Packed."), {"package.json": {"scripts": {"postinstall": f"touch {ran}"}}}
    )
    tarball = files["/kit.tgz"] = pack(package, world.root / "npm").read_bytes()
    dist = {
        "tarball": f"{address}/kit.tgz",
        "integrity": f"sha512-{base64.b64encode(hashlib.sha512(tarball).digest()).decode()}",
    }
    versions = {"1.2.0": {"dist": dist}, "2.0.0": {"dist": dist | {"integrity": "sha512-AAAA"}}}
    files["/@acme%2Fkit"] = json.dumps({"dist-tags": {"latest": "2.0.0"}, "versions": versions}).encode()
    good = {
        "github": {"source": "github", "repo": "acme/far", "ref": "v1"},
        "url": {"source": "url", "url": far.as_uri(), "ref": "main", "sha": first},
        "head": far.as_uri(),
        "subdir": {"source": "git-subdir", "url": far.as_uri(), "path": "deep/kit"},
        "archive": {"source": "archive", "url": f"{address}/kit.zip", "sha256": hashlib.sha256(archive).hexdigest()},
        "npm": {"source": "npm", "package": "@acme/kit", "version": "^1.0.0"},
    }
    bad = {
        "would run": {"source": "command", "command": f"touch {ran}"},
        "should be 000": good["archive"] | {"sha256": "0" * 64},
        "should be AAAA": {"source": "npm", "package": "@acme/kit", "registry": address},
        "leads outside": good["archive"] | {"path": "../.."},
    }
    world.environment["npm_config_registry"] = address
    world.post("settings/set", mirrorFrom="https://github.com/", mirrorTo=f"{(world.root / 'hub').as_uri()}/")
    world.install(
        source=catalog(world.root / "shop", **good, **{f"bad{n}": entry for n, entry in enumerate(bad.values())})
    )
    for number, words in enumerate(bad):
        assert words in world.run("install", f"bad{number}", "--yes").stderr
    world.cli("install", *good, "--yes")
    world.cli("stop")
    assert described(world) == {
        "github": "First.",
        "url": "First.",
        "head": "Second.",
        "subdir": "Deep.",
        "archive": "Zipped.",
        "npm": "Packed.",
    }
    (sparse,) = world.home.checkouts.glob("*-*")
    assert [path.name for path in sparse.iterdir()] == ["deep"]
    assert not ran.exists()

    commit(kit(far, "Third."))
    del files["/kit.tgz"]
    assert "HTTP 404" in world.run("source", "refresh").stderr
    assert updates(world) == ["head"]
    assert described(world)["head"] == "Second."
    world.cli("update", "--yes")
    assert updates(world) == []
    assert described(world)["head"] == "Third."


def test_an_update_goes_by_content_shows_what_can_run_first_and_rolls_back_with_no_network(world):
    shop = catalog(world.root / "shop", kit="./kit", same="./same")
    write(kit(shop / "kit").parent, {"same/skills/two.md": skill("two")})
    commit(shop)
    world.install("kit", "same", source=shop.as_uri())
    write(Path(world.get("suite", id="kit")["folder"]), {"mine.md": "My notes"})
    commit(write(kit(shop / "kit", "Second."), {"tools/run.sh": "echo", ".mcp.json": {"db": fake()}}).parent)
    assert "shop/kit" in world.cli("source", "refresh")
    assert updates(world) == ["kit"]
    assert described(world)["kit"] == "First."
    assert world.rows("mcp") == {}

    review = world.get("suite/update", id="kit")
    assert [(item["path"], item["status"], item["executable"]) for item in review["files"]] == [
        (".mcp.json", "added", True),
        ("tools/run.sh", "added", True),
        ("mine.md", "removed", False),
        ("skills/one.md", "changed", False),
    ]
    assert "-description: First.\n+description: Second." in review["files"][3]["diff"]
    assert review["edited"] is True
    assert len(review["review"]["runs"]) == 1
    assert world.run("update").returncode == 1
    commit(kit(shop / "kit", "Third.").parent)
    world.cli("source", "refresh")
    stale = {"suites": [{"id": "shop/kit", "fingerprint": review["fingerprint"]}]}
    assert world.request("POST", "update", json=stale).json()["code"] == "source-changed"
    world.cli("update", "kit", "--yes")
    assert described(world)["kit"] == "Third."
    assert world.settled("db")["service"]["tools"] == 9

    shutil.rmtree(shop)
    world.cli("stop")
    world.home.history_file.unlink()
    world.cli("rollback", "kit")
    assert described(world)["kit"] == "First."
    assert world.rows("mcp") == {}
    assert updates(world) == ["kit"]
    assert (Path(world.get("suite", id="kit")["folder"]) / "mine.md").read_text() == "My notes"
    assert "no earlier copy" in world.run("rollback", "same").stderr


def test_a_folders_suite_is_live_but_a_changed_script_waits_for_approval(world):
    hooks = {"Stop": [{"command": "${CLAUDE_PLUGIN_ROOT}/check.sh"}]}
    folder = write(kit(world.root / "kit"), {"hooks.json": hooks, "check.sh": "true"})
    world.install("kit", source=folder)
    write(kit(folder, "Second."), {"check.sh": "false"})
    eventually(lambda: (described(world)["kit"], updates(world)) == ("Second.", ["kit"]))
    assert world.rows("hooks")["Stop"]["standing"] == "unapproved"
    assert "check.sh" in world.cli("update", "--yes")
    assert updates(world) == []
    assert world.rows("hooks")["Stop"]["problems"] == []


def test_options_are_asked_at_install_parts_are_left_out_and_each_kind_has_a_switch(world):
    asked = {
        "team": {"title": "Team", "required": True},
        "token": {"title": "Token", "sensitive": True},
        "depth": {"type": "number", "default": 3},
    }
    server = fake(env={name.upper(): f"${{user_config.{name}}}" for name in asked})
    files = {
        ".claude-plugin/plugin.json": {"name": "kit", "userConfig": asked},
        ".mcp.json": {"db": server, "unwanted": fake(env={"FAKE_LOG": str(world.root / "log")})},
    }
    world.install(source=write(kit(world.root / "kit"), files))
    assert "--option team=" in world.run("install", "kit", "--yes").stderr
    assert "number" in world.run("install", "kit", "--yes", "--option", "team=a", "--option", "depth=x").stderr
    world.cli(
        "install", "kit", "--yes", "--option", "team=blue", "--option", "token=planted", "--without", "mcp:unwanted"
    )
    assert [world.call("db", "env", text=name) for name in ("TEAM", "DEPTH", "TOKEN")] == ["blue", "3", "[redacted]"]
    assert "planted" not in world.home.state_file.read_text() + json.dumps(world.get("suite", id="kit"))
    assert not (world.root / "log").exists()
    world.cli("configure", "kit", "--option", "team=red")
    assert world.call("db", "env", text="TEAM") == "red"
    world.cli("disable", "suites", "kit", "--kind", "mcp")
    assert world.json("explain")["tools"] == []
    assert world.json("explain")["skills"] == ["one"]
    assert world.get("suites")[0]["kindsOff"] == ["mcp"]


def test_a_source_is_edited_checked_against_its_digest_and_refreshed_in_the_background(world, served):
    files, address = served
    files["/a.tar.gz"] = pack(kit(world.root / "kit"), world.root / "a").read_bytes()
    assert "should be" in world.run("source", "add", f"{address}/a.tar.gz", "--sha256", "f" * 64).stderr
    world.cli(
        "source", "add", f"{address}/a.tar.gz", "--sha256", hashlib.sha256(files["/a.tar.gz"]).hexdigest().upper()
    )
    world.install("kit")
    files["/b.tar.gz"] = files["/a.tar.gz"]
    world.cli("source", "edit", "kit", "--location", f"{address}/b.tar.gz", "--sha256", "")
    files["/b.tar.gz"] = pack(kit(world.root / "kit", "Second."), world.root / "b").read_bytes()
    world.post("settings/set", refreshHours=6)
    eventually(lambda: updates(world) == ["kit"])
    assert described(world) == {"kit": "First."}


def test_the_proxy_setting_carries_gits_requests_and_its_password_is_never_shown(world):
    asked = []
    proxy = world.cleanup.enter_context(serving(lambda handler: (asked.append(handler.path), handler.answer(404))))
    world.post("settings/set", proxy=proxy.replace("://", "://me:planted@"))
    assert world.run("source", "add", f"{proxy}/far.git").returncode == 1
    assert asked[0].startswith(f"{proxy}/far.git")
    assert "planted" not in json.dumps(world.get("daemon"))


@pytest.mark.parametrize(
    ("location", "is_local"),
    [
        ("file:///x", True),
        ("/x", True),
        ("http://127.0.0.1:1/x.zip", True),
        ("https://u@localhost/x", True),
        ("http://[::1]:2/x", True),
        ("git@host.invalid:a/b", False),
        ("https://host.invalid/a", False),
    ],
)
def test_a_place_on_this_machine_is_told_from_one_elsewhere(location, is_local):
    assert is_on_this_machine(location) == is_local


def test_search_finds_what_is_inside_suites_despite_typos_and_in_chinese(world):
    files = {
        "a/skills/x.md": skill("kubernetes-rollout", "Deploys containers."),
        "b/skills/y.md": skill("notes", "整理发布说明和会议记录"),
    }
    world.install(source=write(catalog(world.root / "shop", a="./a", b="./b"), files))
    for query, names in {
        "kuberentes": ["a"],
        "deploying contain": ["a"],
        "发布说明": ["b"],
        "议": ["b"],
        'notes" OR *': [],
        "zebra": [],
    }.items():
        assert [row["name"] for row in world.json("search", query)] == names, query
