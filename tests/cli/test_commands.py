import os
import pty
import signal
import socket
import threading

import httpx2
import pytest

from dsh_loadout.wire.base import API
from tests.rig.files import MARKET, copy_market, pack, skill, write
from tests.rig.servers import serving


@pytest.mark.real_program
def test_the_main_job_from_a_shell(world):
    copy_market(world.workspace / "market")
    transcript = [
        world.cli(*line.split())
        for line in (
            "source add market --id shop",
            "install shop/release-kit --yes",
            "disable skills deploy changelog",
            "enable skills changelog",
            "enable skills changelog",
            "explain",
        )
    ]
    assert "".join(transcript).replace(str(world.workspace), "DIR") == (
        "Done: Add the source shop (operation 1)\n"
        "It offers 5 suites: see `dsh-loadout list suites`.\n"
        "shop/release-kit 1.2.0: about 53 tokens in each request\n"
        "  skills: changelog, deploy, rollback\n"
        "  commands: git-commit, ship\n"
        "  personas: release-checker\n"
        "Done: Install shop/release-kit (operation 2)\n"
        "Saved. It applies when a harness connects.\n"
        "Done: Switch off deploy, changelog (operation 3)\n"
        "Saved. It applies when a harness connects.\n"
        "Done: Switch on changelog (operation 4)\n"
        "Saved. It applies when a harness connects.\n"
        "Nothing to change.\n"
        "A session in DIR gets, for about 334 tokens in each request:\n"
        "  1 skill: changelog\n"
        "  2 commands: /git-commit, /ship\n"
        "  1 tool: persona\n"
        "  personas: release-checker\n"
        "\n"
        "LEFT OUT  KIND    WHY\n"
        "deploy    skills  It is switched off.\n"
        "rollback  skills  Only you can call it, by its name.\n"
    )
    assert world.cli("undo").startswith("Undone: Switch on changelog")
    assert [row["phase"] for row in world.json("history")] == ["undone", "done", "done", "done"]
    assert world.cli("source", "refresh") == "shop: up to date\n"
    world.cli("uninstall", "release-kit", "--yes")
    world.cli("source", "remove", "shop")
    assert world.json("source", "list") == []


def test_every_listing_has_the_documented_fields(world):
    world.install("release-kit", "services", "text-lsp")
    for kind in ("suites", "skills", "commands", "personas", "mcp", "lsp", "hooks"):
        assert world.json("list", kind)[0].keys() >= {"id", "name", "description", "owner", "enabled", "problems"}


def test_with_no_terminal_and_no_yes_nothing_is_approved(world):
    world.install("site-kit")
    for command in (["install", "release-kit"], ["uninstall", "site-kit"], ["source", "remove", "workshop"]):
        done = world.run(*command)
        assert done.returncode == 1
        assert "Pass --yes." in done.stderr
    assert len(world.get("operations")) == 2


@pytest.mark.parametrize(("answer", "is_installed"), [(b"y\n", True), (b"\n", False)])
@pytest.mark.real_program
def test_on_a_terminal_an_install_asks_first(world, answer, is_installed):
    world.install()
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    world.run("install", "site-kit", stdin=theirs)
    for end in (ours, theirs):
        os.close(end)
    assert bool(world.rows("skills")) == is_installed


@pytest.mark.real_program
def test_a_failure_prints_its_sentence_and_next_step_on_stderr_only(world):
    done = world.run("disable", "skills", "absent")
    assert done.returncode == 1
    assert done.stdout == ""
    assert done.stderr == "error: absent: Nothing is called “absent”.\n  Check the spelling against the list.\n"


def test_a_third_partys_text_cannot_drive_the_terminal(world):
    write(world.home.agents, {"skills/odd.md": skill("odd", r'"Clear\e]0;title\a\u202eflip"')})
    assert "Clear ]0;title  flip" in world.cli("list", "skills")


@pytest.mark.real_program
def test_a_variable_that_is_not_text_stops_no_command(world):
    write(world.home.agents, {"skills/mine.md": skill("mine")})
    done = world.run("disable", "skills", "mine", env=world.environment | {"LEGACY": b"caf\xe9"})
    assert done.stderr == ""
    assert world.rows("skills")["mine"]["enabled"] is False


@pytest.mark.real_program
def test_scan_reads_a_folder_and_its_archive_alike_and_leaves_no_trace(world):
    result = world.json("scan", MARKET)
    assert world.json("scan", pack(MARKET, world.root / "market")) == result
    counts = {"skills": 3, "commands": 2, "personas": 1, "mcp": 0, "lsp": 0, "hooks": 0}
    assert result["suites"][0] == {"name": "release-kit", "remote": False, "counts": counts, "problems": []}
    assert "(5 in all)   4       3         1         2    1    1" in world.cli("scan", MARKET)
    assert "No such file" in world.run("scan", "absent").stderr
    assert not world.home.dsh.exists()


@pytest.mark.real_program
def test_a_token_opens_the_api_and_is_written_nowhere(world):
    token = world.cli("token").strip()
    schema = httpx2.get(
        f"{world.daemon.url}{API}openapi.json", headers={"authorization": f"Bearer {token}"}, trust_env=False
    )
    assert f"{API}install" in schema.json()["paths"]
    assert not any(
        token in file.name or token.encode() in file.read_bytes() for file in world.root.rglob("*") if file.is_file()
    )


@pytest.mark.real_program
def test_serve_moves_the_daemon_to_the_port_asked_for_and_ends_on_stop(world):
    world.start()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in world.run("serve", "--no-open", "--port", port).stderr
    serve = world.spawn([world.program, "serve", "--no-open", "--port", str(port)])
    assert serve.stdout.readline().startswith(f"dsh-loadout: http://127.0.0.1:{port}/#code=")
    assert f":{port}/#code=" in world.cli("serve", "--no-open")
    assert world.cli("stop") == "Stopped.\n"
    assert serve.wait() == 0
    assert world.cli("stop") == "It was not running.\n"


@pytest.mark.real_program
def test_a_slow_fetch_shows_its_step_and_ctrl_c_cancels_it(world):
    over = threading.Event()
    with serving(lambda handler: over.wait()) as url:
        # A child goes on ignoring a signal that its parent ignores, as a shell's background job does this one.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            adding = world.spawn([world.program, "source", "add", f"{url}/slow.zip"])
        finally:
            signal.signal(signal.SIGINT, before)
        try:
            assert adding.stdout.readline() == "connecting...\n"
            adding.send_signal(signal.SIGINT)
            assert adding.wait() == 1
            assert "It was cancelled." in adding.stdout.read()
        finally:
            over.set()
    assert world.json("history")[0]["phase"] == "cancelled"
