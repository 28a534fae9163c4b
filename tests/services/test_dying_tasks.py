"""A task that dies is logged and fails its waiters at once, and the next attempt works."""

import asyncio
import logging
import os
import sys
from unittest.mock import Mock

import pytest

from dsh_loadout.daemon import chores
from dsh_loadout.formats.language_servers import parse_language_server
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.services.lsp import client as lsp
from dsh_loadout.services.mcp import sdk, stdio
from dsh_loadout.services.mcp.connection import Connection
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.services.mcp.oauth import Grants
from dsh_loadout.state.search_index import Searchable
from dsh_loadout.state.semantic_index import SemanticIndex
from dsh_loadout.system import waiting
from dsh_loadout.wire.problems import Fault, Refusal
from tests.faults.machine import started
from tests.rig.mcp import fake
from tests.rig.waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.anyio


@pytest.fixture
def launch(tmp_path):
    config = fake()
    return Launch(
        name="one",
        key="one",
        declaration=Declaration(transport="stdio", command=config["command"], args=config["args"], cwd=str(tmp_path)),
        environment={"PATH": os.environ["PATH"]},
        secrets=["planted-value"],
        startup_seconds=PATIENCE_SECONDS,
    )


@pytest.fixture
def language_client(launch, tmp_path):
    server = parse_language_server({"command": "any", "extensionToLanguage": {".txt": "text"}}, "one")
    return lambda ended: lsp.LanguageClient(server, launch, lsp.Site(str(tmp_path)), ended)


def fail(*arguments):
    raise ZeroDivisionError("about planted-value")


async def die(*arguments):
    fail()


async def test_a_failed_import_of_the_sdk_is_refused_and_tried_again(monkeypatch, caplog):
    monkeypatch.setattr(sdk, "_loaded", False)
    with monkeypatch.context() as broken:
        broken.setitem(sys.modules, "dsh_loadout.services.mcp.connection", None)
        with pytest.raises(Refusal, match="ModuleNotFoundError"):
            await sdk.loaded()
    await sdk.loaded()
    assert caplog.text.count("Traceback") == 1


@pytest.mark.parametrize("task", ["_read_messages", "_write_messages", "follow_stderr"])
async def test_a_connection_ends_with_any_of_its_tasks(launch, tmp_path, monkeypatch, caplog, task):
    monkeypatch.setattr(stdio, task, die)
    diagnosis = await Connection(launch, Grants(tmp_path), None, print).run()
    assert diagnosis.problem.code is Fault.INTERNAL
    assert "ZeroDivisionError: about [redacted]" in caplog.text


async def test_a_connection_whose_listing_cannot_be_taken_in_says_so(launch, tmp_path):
    assert (await Connection(launch, Grants(tmp_path), None, fail).run()).problem.code is Fault.INTERNAL


async def test_a_language_server_whose_task_dies_fails_its_callers(language_client, monkeypatch, caplog):
    monkeypatch.setattr(lsp, "read_message", die)
    endings = []
    with pytest.raises(Refusal, match="ZeroDivisionError"):
        await language_client(endings.append).ready()
    assert [ending.problem.code for ending in endings] == [Fault.INTERNAL]
    assert "ZeroDivisionError: about [redacted]" in caplog.text


async def test_a_language_server_that_is_stopped_before_it_starts_fails_its_callers(language_client):
    client = language_client(print)
    client.task.cancel()
    with pytest.raises(Refusal, match="connection was lost"):
        await client.ready()


async def test_a_search_does_not_wait_for_meanings_that_could_not_be_read(tmp_path, caplog):
    index = SemanticIndex(Mock(embed=fail), tmp_path, [Searchable("one", "one", "", "")])
    assert await asyncio.to_thread(index.settled.wait, PATIENCE_SECONDS)
    assert not index.is_ready
    assert "ZeroDivisionError" in caplog.text


async def test_a_chore_that_fails_leaves_the_others_to_be_done(tmp_path, monkeypatch, caplog):
    pruned = asyncio.Event()
    monkeypatch.setattr(chores, "delete_unused_folders", die)
    monkeypatch.setattr(chores, "prune_stores", lambda *_: pruned.set())
    async with started(tmp_path) as daemon:
        task = asyncio.create_task(chores.do_chores(daemon))
        await pruned.wait()
        task.cancel()
    assert "deleting unused folders failed" in caplog.text


async def test_lasting_work_is_started_again_after_its_death(monkeypatch):
    monkeypatch.setattr(waiting, "RESTART_SECONDS", 0)
    work = Mock(side_effect=[ZeroDivisionError, asyncio.CancelledError])
    with pytest.raises(asyncio.CancelledError):
        await waiting.keep_running("work", work)
    assert work.call_count == 2


async def test_the_death_of_work_in_the_background_is_logged(caplog):
    waiting.in_background(die())
    while not caplog.records:  # noqa: ASYNC110
        await asyncio.sleep(0)
    assert caplog.records[0].levelno == logging.ERROR
