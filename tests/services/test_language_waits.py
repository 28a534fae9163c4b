"""A language server that we know nothing about is waited for, within bounds, and told of changes."""

import threading

import pytest

from dsh_loadout.services.lsp import client, dialects, file_changes
from dsh_loadout.wire.problems import Refusal
from tests.rig.files import write
from tests.rig.language_clients import PYRIGHT, asking, fake_language_server

pytestmark = pytest.mark.anyio
UNCHANGED = "Nothing has changed."


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(dialects, "QUIET_SECONDS", 0)
    return write(tmp_path / "project", {"a.txt": "text", "b.txt": "text", "c.txt": "text"})


def hover(ask):
    return ask("hover", "a.txt", line=1, character=1)


async def test_a_server_is_told_once_of_each_change(root):
    async with asking(fake_language_server(), root) as ask:
        assert await hover(ask) == UNCHANGED
        write(root, {"b.txt": "other text", "sub/d.txt": ""})
        (root / "c.txt").unlink()
        assert [await hover(ask), await hover(ask)] == ["1 d.txt, 2 b.txt, 3 c.txt"] * 2


async def test_an_answer_that_was_given_during_indexing_is_asked_for_again(root):
    async with asking(fake_language_server("indexes-when-asked"), root) as ask:
        assert await hover(ask) == UNCHANGED


async def test_indexing_without_end_is_not_waited_for_and_the_answer_says_so(root, monkeypatch):
    monkeypatch.setattr(dialects, "INDEXING_SECONDS", 0.05)
    async with asking(fake_language_server("never-finishes"), root) as ask:
        assert await hover(ask) == f"{UNCHANGED}\nThis may be incomplete: {dialects.STILL_INDEXING}"


async def test_pyright_with_its_log_silenced_still_answers_and_says_that_it_may_be_early(root, monkeypatch):
    monkeypatch.setattr(dialects, "INDEXING_SECONDS", 0.05)
    quiet = PYRIGHT | {"settings": {"python": {"analysis": {"logLevel": "Error"}}}}
    async with asking(quiet, write(root, {"main.py": "name = 1\n"})) as ask:
        assert (await ask("references", "main.py", line=1, symbol="name")).endswith(dialects.STILL_INDEXING)


async def test_an_answer_about_a_project_that_is_too_large_to_survey_says_so(root, monkeypatch):
    monkeypatch.setattr(file_changes, "MOST_ENTRIES", 2)
    async with asking(fake_language_server(), root) as ask:
        assert "This may be incomplete: the project is too large" in await hover(ask)


async def test_the_project_is_never_surveyed_on_the_event_loop(root, monkeypatch):
    threads = []

    def survey(*arguments):
        threads.append(threading.current_thread())
        return file_changes.survey(*arguments)

    monkeypatch.setattr(client, "survey", survey)
    async with asking(fake_language_server(), root) as ask:
        await hover(ask)
    assert [thread is threading.current_thread() for thread in threads] == [False, False]


async def test_diagnostics_are_pulled_from_a_server_that_registers_for_it_after_the_handshake(root):
    async with asking(fake_language_server("registers-pulling"), root) as ask:
        assert await ask("diagnostics", "a.txt") == "a.txt:1:1: error: It was pulled."


async def test_a_server_that_is_silent_after_an_edit_is_made_to_publish(root):
    async with asking(fake_language_server("publishes-on-opening"), root) as ask:
        await ask("diagnostics", "a.txt")
        write(root, {"a.txt": "more text"})
        assert await ask("diagnostics", "a.txt") == "Nothing was found."
        write(root, {"a.txt": "wrong text"})
        assert await ask("diagnostics", "a.txt") == "a.txt:1:1: error: It is wrong."


async def test_a_file_that_the_server_says_nothing_about_is_not_called_clean(root, monkeypatch):
    monkeypatch.setattr(dialects, "DIAGNOSTICS_SECONDS", 0.05)
    async with asking(fake_language_server(), root) as ask:
        assert "has said nothing about this file" in await ask("diagnostics", "a.txt")


async def test_a_server_that_ends_while_it_is_waited_for_fails_the_question(root):
    async with asking(fake_language_server("never-finishes", "exits-on-opening"), root) as ask:
        with pytest.raises(Refusal, match="code 3"):
            await hover(ask)


@pytest.mark.parametrize(("config", "problem"), [({"command": "cat", "args": []}, "server-failed"), ({}, None)])
def test_test_passes_a_language_server_and_not_a_program_that_echoes(world, config, problem):
    diagnosis = world.post("lsp-servers/test", config=fake_language_server() | config)["diagnosis"]
    assert (diagnosis and diagnosis["problem"]["code"]) == problem
