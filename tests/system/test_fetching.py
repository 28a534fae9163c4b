"""Downloads and git, against servers that misbehave."""

import gzip
import os
import socket

import pytest

from dsh_loadout.system import download, git
from dsh_loadout.system.progress import unreported
from dsh_loadout.wire.problems import Refusal
from tests.rig.servers import serving

pytestmark = pytest.mark.anyio


@pytest.fixture
def silent():
    """The system takes connections for it, and nobody ever answers them."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def address_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}/a"


async def test_a_download_gives_up_on_a_silent_server(tmp_path, monkeypatch, silent):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.05)
    with pytest.raises(Refusal, match="no answer"):
        await download.download(address_of(silent), tmp_path / "file", 1, {}, unreported)


async def test_git_gives_up_on_a_silent_server(tmp_path, monkeypatch, silent):
    monkeypatch.setattr(git, "SILENCE_SECONDS", 0.2)
    with pytest.raises(Refusal, match="no answer"):
        await git.fetch(address_of(silent), None, tmp_path, {"PATH": os.environ["PATH"]}, unreported)


async def test_a_download_reads_no_redirects_body_and_expands_nothing(tmp_path):
    packed = gzip.compress(bytes(100_000))

    def respond(handler):
        if handler.path == "/file":
            handler.answer(200, packed, content_encoding="gzip")
        else:
            handler.answer(302, b"Reading this would fail.", location="/file", content_encoding="gzip")

    with serving(respond) as url:
        await download.download(url, tmp_path / "file", len(packed), {}, unreported)
        assert (tmp_path / "file").read_bytes() == packed
        with pytest.raises(Refusal, match="past the limit"):
            await download.download(url, tmp_path / "file", len(packed) - 1, {}, unreported)
