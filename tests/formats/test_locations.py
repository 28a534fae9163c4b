import pytest

from dsh_loadout.formats.locations import classify
from dsh_loadout.wire.problems import Refusal


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("owner/repo", ("git", "https://github.com/owner/repo.git")),
        (" git@host.invalid:owner/repo.git\n", ("git", "git@host.invalid:owner/repo.git")),
        ("https://host.invalid/owner/repo", ("git", "https://host.invalid/owner/repo")),
        ("https://host.invalid/a.tar.gz?v=1", ("archive", "https://host.invalid/a.tar.gz?v=1")),
    ],
)
def test_an_address_is_recognised(typed, expected):
    assert classify(typed) == expected


def test_a_path_may_be_quoted_or_start_at_home(tmp_path):
    (tmp_path / "home" / "my suites").mkdir(parents=True)
    assert classify('"~/my suites/"') == ("folder", str(tmp_path / "home" / "my suites"))


@pytest.mark.parametrize(
    "typed", ["--upload-pack=x", "ext::sh -c x", "../up", "/no/such/place", "dir/a.zip", "http://["]
)
def test_anything_else_is_refused_with_its_field(typed):
    with pytest.raises(Refusal) as caught:
        classify(typed)
    assert caught.value.field == "location"
