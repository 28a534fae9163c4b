import itertools

import pytest

from dsh_loadout.formats.versions import is_older

IN_ORDER = ["", "0.1.0", "0.2.0-rc.2", "0.2.0-rc.10", "0.2.0", "0.10.0"]


@pytest.mark.parametrize(("older", "newer"), list(itertools.pairwise(IN_ORDER)))
def test_a_release_candidate_comes_before_its_release(older, newer):
    assert is_older(older, newer)
    assert not is_older(newer, older)
