"""A release is chosen from a registry's document in another process."""

import pytest

from dsh_loadout.system import npm
from dsh_loadout.system.npm_releases import MOST_VERSIONS
from dsh_loadout.wire.problems import Refusal
from tests.rig.files import write

pytestmark = pytest.mark.anyio


def document(folder, count):
    versions = {f"1.0.{number}": {"dist": {"tarball": f"包-{number}"}} for number in range(count)}
    return write(folder, {"document": {"dist-tags": {"latest": "1.0.1"}, "versions": versions}}) / "document"


@pytest.mark.parametrize(("wanted", "tarball"), [("", "包-1"), ("1.0.0", "包-0"), ("^1.0.0", "包-2")])
async def test_a_tag_a_version_and_a_range_each_choose_their_release(tmp_path, wanted, tarball):
    assert (await npm.choose_release(document(tmp_path, 3), wanted, "kit")).tarball == tarball


@pytest.mark.parametrize(("count", "words"), [(3, r"\^2"), (MOST_VERSIONS + 1, "50,000 versions")])
async def test_a_document_that_gives_no_release_is_refused_with_the_reason(tmp_path, count, words):
    with pytest.raises(Refusal, match=words):
        await npm.choose_release(document(tmp_path, count), "^2", "kit")


async def test_a_reading_that_does_not_end_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(npm, "READING_SECONDS", 0)
    with pytest.raises(Refusal, match="could not be read"):
        await npm.choose_release(document(tmp_path, 3), "", "kit")
