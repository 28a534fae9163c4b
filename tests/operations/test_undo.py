import asyncio
import contextlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_loadout.operations import bridge_link, sources, suites, switches, writer
from dsh_loadout.operations import undo as undos
from dsh_loadout.state import history
from dsh_loadout.state.console import Console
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
    console = Console(home)
    with contextlib.closing(console.history):
        writer.recover(console)
        await console.open()
        yield console


@pytest.fixture
async def console(tmp_path):
    write(tmp_path, {"agents/skills/mine.md": skill("mine"), "dsh/cordis.patch.yml": PATCH})
    async with opened(tmp_path) as made:
        yield made


def add(console):
    return sources.add_source(console, requests.AddSource(str(MARKET)))


def install(console, name="release-kit"):
    return suites.install(console, requests.Install([requests.Reviewed(name)]))


def switch(console, name, enabled, kind="skills"):
    return switches.set_enabled(console, requests.SetEnabled(kind, [name], enabled))


def link(console, linked=True):
    return bridge_link.set_linked(console, requests.SetLinked(linked))


def undo(console, outcome=None):
    return undos.undo(console, requests.Undo(outcome and outcome.operation.id))


suite_names = st.sampled_from(["release-kit", "site-kit"])
steps = st.one_of(
    st.just((add,)),
    st.just((sources.remove_source, requests.Named("workshop"))),
    st.tuples(st.just(install), suite_names),
    st.tuples(st.just(suites.uninstall), suite_names.map(lambda name: requests.AboutSuites([name]))),
    st.tuples(st.just(switch), st.sampled_from(["mine", "deploy", "changelog"]), st.booleans()),
    st.tuples(st.just(switch), suite_names, st.booleans(), st.just("suites")),
    st.tuples(st.just(link), st.booleans()),
)


@settings(max_examples=40)
@given(st.lists(steps, min_size=4, max_size=14))
def test_any_operations_undone_in_turn_restore_every_file_and_row_on_the_way(sequence):
    def snapshot(console):
        shown = [console.pages.tables[name] for name in ("sources", "suites", "resources")]
        return (
            console.home.state_file.read_bytes(),
            console.home.patch_file.read_bytes(),
            shown,
            console.plans.tables | {"epoch": None},
        )

    async def run(root):
        async with opened(
            write(root, {"agents/skills/mine.md": skill("mine"), "dsh/cordis.patch.yml": PATCH})
        ) as console:
            await add(console)
            earlier = []
            for operation, *arguments in sequence:
                before = snapshot(console)
                with contextlib.suppress(Refusal):
                    if (await operation(console, *arguments)).operation:
                        earlier.append(before)
                # Rows that were patched in place must be what working everything out afresh gives.
                patched = snapshot(console)
                console.publish_catalog()
                assert snapshot(console) == patched
            for before in reversed(earlier):
                await undo(console)
                assert snapshot(console) == before

    with tempfile.TemporaryDirectory() as root:
        asyncio.run(run(Path(root)))


async def test_an_old_operation_is_undone_while_later_ones_stay(console):
    first = await switch(console, "mine", False)
    await add(console)
    await undo(console, first)
    assert (console.state.switches, list(console.state.sources)) == ({}, ["workshop"])


async def test_undo_is_refused_when_what_it_changed_has_changed_since(console):
    added, linked, off = await add(console), await link(console), await switch(console, "mine", False)
    await install(console)
    await switch(console, "mine", True)
    edited = console.home.patch_file.read_bytes() + b"- id: later\n"
    console.home.patch_file.write_bytes(edited)
    state = console.state
    for outcome in (added, linked, off):
        with pytest.raises(Refusal) as caught:
            await undo(console, outcome)
        assert caught.value.problem.code is Fault.UNDO_CONFLICT
    assert (console.state, console.home.patch_file.read_bytes()) == (state, edited)


async def test_the_history_is_bounded(console, monkeypatch, tmp_path):
    monkeypatch.setattr(history, "KEPT_OPERATIONS", 3)
    for turn in range(6):
        await switch(console, "mine", bool(turn % 2))
    async with opened(tmp_path) as reopened:
        assert list(reopened.activity.rows()) == ["4", "5", "6"]


class Killed(BaseException):
    pass


async def link_and_switch(console):
    """One operation that spans two files."""
    edit = history.FileEdit(str(console.home.patch_file), PATCH, b"[]\n")
    change = writer.Change(type(console.state)(1, switches={"skills:@user/mine": "off"}), (edit,))
    return await writer.commit(console, console.activity.begin("link"), lambda state: change)


@pytest.mark.parametrize(
    ("owner", "step", "is_done"),
    [(writer, "write_atomically", False), (StateFile, "write", False), (history.History, "settle", True)],
)
async def test_after_a_crash_an_operation_is_all_there_or_not_at_all(console, tmp_path, owner, step, is_done):
    def die(*arguments, **options):
        raise Killed

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, step, die)
        with pytest.raises(Killed):
            await link_and_switch(console)
    async with opened(tmp_path) as reopened:
        (row,) = reopened.activity.rows().values()
        found = row.phase, bool(reopened.state.switches), reopened.home.patch_file.read_bytes()
    assert found == (("done", True, b"[]\n") if is_done else ("failed", False, PATCH))


async def test_a_write_that_fails_takes_back_the_files_before_it(console, monkeypatch):
    def full(file, state):
        raise Fault.UNWRITABLE.refusal(file.path, reason="No space left on device")

    monkeypatch.setattr(StateFile, "write", full)
    with pytest.raises(Refusal):
        await link_and_switch(console)
    assert (console.home.patch_file.read_bytes(), console.state.switches, console.activity.rows()) == (PATCH, {}, {})
