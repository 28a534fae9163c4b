import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.rig.files import MARKET, commit, copy_market, git, pack, skill, write
from tests.rig.servers import serving
from tests.rig.waiting import eventually

CHANGELOG = "plugins/release-kit/skills/changelog/SKILL.md"


def add(world, location, **more):
    return world.request("POST", "sources/add", json={"location": str(location), **more}).json()


def offered(world):
    return world.get("suite", id="release-kit")["contents"][0]["description"]


@pytest.fixture
def repository(world):
    made = copy_market(world.root / "repository")
    commit(made)
    return made


@pytest.fixture
def stalled():
    """A server that takes a request and says nothing. Yields its address, and an event set by each request."""
    asked, over = threading.Event(), threading.Event()
    with serving(lambda handler: (asked.set(), over.wait())) as url:
        yield url, asked
        over.set()


def test_a_refresh_follows_a_force_push_and_leaves_the_installed_suite_as_it_was(world, repository):
    world.install("release-kit", source=repository.as_uri())
    before = world.rows("skills")["changelog"]
    write(repository, {CHANGELOG: skill("changelog", "Rewritten.")})
    head = commit(repository, "--amend")
    world.post("sources/refresh", id="workshop")
    assert world.get("sources")[0]["revision"] == head
    world.cli("stop")
    assert world.rows("skills")["changelog"] == before
    world.post("uninstall", suites=["release-kit"])
    assert offered(world) == "Rewritten."
    assert world.post("sources/refresh", id="workshop")["effect"] == "unchanged"


def test_a_branch_can_be_chosen(world, repository):
    git(repository, "checkout", "-b", "next")
    write(repository, {CHANGELOG: skill("changelog", "Next.")})
    commit(repository)
    git(repository, "checkout", "main")
    add(world, repository, branch="next")
    assert offered(world) == "Next."


def test_an_install_is_refused_when_the_source_moved_after_the_review(world, repository):
    world.install(source=repository.as_uri())
    reviewed = world.get("suite", id="release-kit")
    commit(repository, "--allow-empty")
    world.post("sources/refresh", id="workshop")
    body = {"suites": [{"id": reviewed["row"]["id"], "fingerprint": reviewed["fingerprint"]}]}
    assert world.request("POST", "install", json=body).json()["code"] == "source-changed"


def test_git_is_never_left_to_prompt_and_its_reason_is_shown(world):
    with serving(lambda handler: handler.answer(401, www_authenticate='Basic realm="private"')) as url:
        write(world.root, {"home/.gitconfig": f'[url "{url}/"]\ninsteadOf = https://github.com/\n'})
        failure = add(world, "owner/repo")
    assert failure["code"] == "git-failed"
    assert failure["fields"][0]["field"] == "location"
    assert "terminal prompts disabled" in failure["error"]
    assert world.get("sources") == []
    assert os.listdir(world.home.scratch) == []


def test_git_runs_with_the_callers_variables_and_not_the_daemons(world):
    world.start()
    done = world.run("source", "add", "file:///nowhere", env=world.environment | {"PATH": "/callers/path"})
    assert "“git” was not found in /callers/path" in done.stderr


@pytest.mark.parametrize("kind", ["gztar", "zip"])
def test_an_archive_is_downloaded_and_no_secret_in_its_address_is_ever_shown(world, kind):
    content = pack(MARKET, world.root / "market", kind).read_bytes()
    with serving(
        lambda handler: handler.answer(200, content) if "market" in handler.path else handler.answer(404)
    ) as url:
        shown = [
            add(world, f"{url.replace('//', '//me:planted@')}/{name}.zip?sig=planted")
            for name in ("market", "absent", "market")
        ]
    assert [reply.get("code") for reply in shown] == [None, "download-failed", "source-exists"]
    assert "planted" not in str([shown, world.get("sources"), world.get("operations"), world.home.log_file.read_text()])
    world.install("release-kit")
    assert "changelog" in world.rows("skills")


@pytest.mark.parametrize("path", ["repository.git", "archive.zip"])
def test_a_fetch_shows_its_progress_and_can_be_cancelled(world, stalled, path):
    url, asked = stalled
    world.start()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(add, world, f"{url}/{path}")
        eventually(asked.is_set)
        (running,) = world.get("operations")
        assert running["phase"] == "running"
        assert running["progress"]["step"] == "connecting"
        world.post("operations/cancel", id=running["id"])
        assert answer.result()["code"] == "cancelled"
    assert [row["phase"] for row in world.get("operations")] == ["cancelled"]
    assert world.get("sources") == []


def test_git_does_not_outlive_a_daemon_that_is_killed(world, stalled):
    url, asked = stalled

    def gits():
        processes = subprocess.check_output(["ps", "-Aww", "-o", "args"], text=True).splitlines()
        return [line for line in processes if url in line and "dsh-loadout" not in line]

    world.spawn([world.program, "source", "add", f"{url}/repository.git"])
    eventually(asked.is_set)
    assert gits()
    world.kill_daemon()
    eventually(lambda: not gits())


def test_a_second_source_with_the_same_name_gets_another(world):
    for folder in ("a/market", "b/market", "c/market"):
        add(world, copy_market(world.root / folder))
    assert [row["id"] for row in world.get("sources")] == ["workshop", "market", "workshop-2"]
    failure = world.request("POST", "install", json={"suites": [{"id": "site-kit"}]}).json()
    assert failure["code"] == "ambiguous"
    assert "market/site-kit" in failure["hint"]


def test_removing_a_source_uninstalls_its_suites_and_deletes_nothing_of_the_users(world):
    market = copy_market(world.root / "market")
    world.install("release-kit", source=market)
    world.post("sources/remove", id="workshop")
    assert world.get("suites") == []
    assert world.rows("skills") == {}
    assert (market / CHANGELOG).exists()


def test_copies_are_kept_while_an_undo_needs_them_and_no_longer(world):
    world.install("release-kit", source=pack(MARKET, world.root / "market"))
    world.post("sources/remove", id="workshop")
    world.cli("stop")
    world.post("undo")
    assert "Group the changes" in world.get("document", id=world.rows("skills")["changelog"]["id"])["body"]
    world.post("undo")
    world.post("undo")
    world.cli("stop")
    world.start()
    eventually(lambda: os.listdir(world.home.installed) + os.listdir(world.home.checkouts) == [])
