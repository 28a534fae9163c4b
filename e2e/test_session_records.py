"""Our record of a session lasts as long as the harness could resume it."""

import contextlib
import math
import shutil

from dsh_loadout.state.session_store import SessionStore
from tests.rig.files import skill, write
from tests.rig.harness import headless


def test_the_records_of_a_session_and_its_child_go_only_after_the_harnesss_logs(world, model):
    write(world.home.agents, {"agents/checker.md": skill("checker")})
    world.cli("link")
    model.will_call("persona", persona="checker", prompt="Check it.")
    headless(world, model)
    world.cli("stop")
    sessions = {request.session for request in model.requests}
    assert len(sessions) == 2
    with contextlib.closing(SessionStore(world.home)) as store:
        store.prune((), math.inf)
        assert all(map(store.get, sessions))
        shutil.rmtree(world.home.dsh / "sessions")
        store.prune((), math.inf)
        assert not any(map(store.get, sessions))
    assert list(world.home.narrowed.iterdir()) == []
