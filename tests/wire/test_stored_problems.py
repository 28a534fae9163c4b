"""Problems were once stored without `phrases` and `cause`. The fixtures are bytes that commit febe705 wrote."""

from pathlib import Path

import msgspec
import pytest

from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.state.history import Record
from dsh_loadout.state.scan_cache import Scans
from dsh_loadout.state.server_cache import CachedServer
from dsh_loadout.state.session_store import SessionRecord

STORED = Path(__file__).parents[1] / "fixtures/stored_problems"


def problems_in(value):
    if isinstance(value, dict) and "facts" in value:
        return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return [problem for part in parts for problem in problems_in(part)]


@pytest.mark.parametrize(
    ("name", "codec", "shape"),
    [
        ("operation.json", msgspec.json, Record),
        ("session.json", msgspec.json, SessionRecord),
        ("listing.json", msgspec.json, CachedServer),
        ("scans.cache", msgspec.msgpack, Scans),
    ],
)
def test_a_problem_that_an_earlier_release_stored_opens_whole(name, codec, shape):
    content = (STORED / name).read_bytes()
    stored = problems_in(codec.decode(content))
    assert stored
    assert problems_in(codec.decode(codec.encode(codec.decode(content, type=shape)))) == stored


def test_a_stored_problem_that_quotes_another_is_redacted_without_loss():
    problem = msgspec.json.decode((STORED / "session.json").read_bytes(), type=SessionRecord).problem
    assert redact_problem(problem) == problem
