import asyncio
import contextlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_loadout.daemon.wiring import Daemon
from dsh_loadout.formats.stored_state import State
from dsh_loadout.operations import bridge_link, journal, sources, suites, switches
from dsh_loadout.operations.undo import undo_operation
from dsh_loadout.operations.writer import Change
from dsh_loadout.state import history
from dsh_loadout.state.state_file import StateFile
from dsh_loadout.system.home import Home
from dsh_loadout.wire import requests
from dsh_loadout.wire.problems import Fault, Refusal
from tests.rig.files import MARKET, skill, write

pytestmark = pytest.mark.anyio

PATCH = b"# Mine\n- id: theirs\n  disabled: !!js process.env.OFF\n"


@contextlib.asynccontextmanager
async def opened(root):
    home = Home(root / "dsh", root / "agents")
    home.create()
    daemon = Daemon(home)
    async with daemon.opened():
        yield daemon


@pytest.fixture
async def daemon(tmp_path):
    write(tmp_path, {"agents/skills/mine.md": skill("mine"), "dsh/cordis.patch.yml": PATCH})
    async with opened(tmp_path) as made:
        yield made


def add(daemon):
    return sources.add_source(daemon.writer, requests.AddSource(location=str(MARKET)))


def install(daemon, name="release-kit"):
    return suites.install(daemon.writer, requests.Install([requests.Reviewed(name)]))


def remove(daemon):
    return sources.remove_source(daemon.writer, requests.Named("workshop"))


def uninstall(daemon, name):
    return suites.uninstall(daemon.writer, requests.AboutSuites([name]))


def switch(daemon, name, enabled, kind="skills"):
    return switches.set_enabled(
        daemon.writer, daemon.views, requests.SetEnabled(kind=kind, names=[name], enabled=enabled)
    )


def link(daemon, linked=True):
    return bridge_link.set_linked(daemon.writer, requests.SetLinked(linked))


def undo(daemon, outcome=None):
    return undo_operation(daemon.writer, requests.Undo(outcome and outcome.operation.id))


suite_names = st.sampled_from(["release-kit", "site-kit"])
steps = st.one_of(
    st.just((add,)),
    st.just((remove,)),
    st.tuples(st.just(install), suite_names),
    st.tuples(st.just(uninstall), suite_names),
    st.tuples(st.just(switch), st.sampled_from(["mine", "deploy", "changelog"]), st.booleans()),
    st.tuples(st.just(switch), suite_names, st.booleans(), st.just("suites")),
    st.tuples(st.just(link), st.booleans()),
)


@settings(max_examples=40)
@given(st.lists(steps, min_size=4, max_size=14))
def test_any_operations_undone_in_turn_restore_every_file_and_row_on_the_way(sequence):
    def snapshot(daemon):
        shown = [daemon.pages.tables[name] for name in ("sources", "suites", "resources")]
        return (
            daemon.home.state_file.read_bytes(),
            daemon.home.patch_file.read_bytes(),
            shown,
            daemon.shared_plan.tables | {"epoch": None},
        )

    async def run(root):
        async with opened(
            write(root, {"agents/skills/mine.md": skill("mine"), "dsh/cordis.patch.yml": PATCH})
        ) as daemon:
            await add(daemon)
            earlier = []
            for operation, *arguments in sequence:
                before = snapshot(daemon)
                with contextlib.suppress(Refusal):
                    if (await operation(daemon, *arguments)).operation:
                        earlier.append(before)
                # Rows that were patched in place must be what working everything out afresh gives.
                patched = snapshot(daemon)
                daemon.inventory.rebuild()
                assert snapshot(daemon) == patched
            for before in reversed(earlier):
                await undo(daemon)
                assert snapshot(daemon) == before

    with tempfile.TemporaryDirectory() as root:
        asyncio.run(run(Path(root)))


async def test_an_old_operation_is_undone_while_later_ones_stay(daemon):
    first = await switch(daemon, "mine", False)
    await add(daemon)
    await undo(daemon, first)
    assert daemon.inventory.state.switches == {}
    assert list(daemon.inventory.state.sources) == ["workshop"]


async def test_undo_is_refused_when_what_it_changed_has_changed_since(daemon):
    added, linked, off = await add(daemon), await link(daemon), await switch(daemon, "mine", False)
    await install(daemon)
    await switch(daemon, "mine", True)
    edited = daemon.home.patch_file.read_bytes() + b"- id: later\n"
    daemon.home.patch_file.write_bytes(edited)
    state = daemon.inventory.state
    for outcome in (added, linked, off):
        with pytest.raises(Refusal) as caught:
            await undo(daemon, outcome)
        assert caught.value.problem.code is Fault.UNDO_CONFLICT
    assert daemon.inventory.state == state
    assert daemon.home.patch_file.read_bytes() == edited


async def test_the_history_is_bounded(daemon, monkeypatch, tmp_path):
    monkeypatch.setattr(history, "KEPT_OPERATIONS", 3)
    for turn in range(6):
        await switch(daemon, "mine", bool(turn % 2))
    async with opened(tmp_path) as reopened:
        assert list(reopened.activity.rows()) == ["4", "5", "6"]


class Killed(BaseException):
    pass


async def link_and_switch(daemon):
    """One operation that spans two files."""
    edit = history.FileEdit(str(daemon.home.patch_file), PATCH, b"[]\n")
    change = Change(State(format=1, switches={"skills:@user/mine": "off"}), (edit,))
    return await daemon.writer.commit(daemon.activity.begin("link"), lambda state: change)


@pytest.mark.parametrize(
    ("owner", "step", "is_done"),
    [(journal, "write_atomically", False), (StateFile, "write", False), (history.History, "settle", True)],
)
async def test_after_a_crash_an_operation_is_all_there_or_not_at_all(daemon, tmp_path, owner, step, is_done):
    def die(*arguments, **options):
        raise Killed

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, step, die)
        with pytest.raises(Killed):
            await link_and_switch(daemon)
    async with opened(tmp_path) as reopened:
        (row,) = reopened.activity.rows().values()
        found = row.phase, bool(reopened.inventory.state.switches), reopened.home.patch_file.read_bytes()
    assert found == (("done", True, b"[]\n") if is_done else ("failed", False, PATCH))


async def test_a_write_that_fails_takes_back_the_files_before_it(daemon, monkeypatch):
    def full(file, state):
        raise Fault.UNWRITABLE.refusal(file.path, reason="No space left on device")

    monkeypatch.setattr(StateFile, "write", full)
    with pytest.raises(Refusal):
        await link_and_switch(daemon)
    assert daemon.home.patch_file.read_bytes() == PATCH
    assert daemon.inventory.state.switches == {}
    assert daemon.activity.rows() == {}
