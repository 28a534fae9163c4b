"""Changes from several clients at the same time."""

import asyncio
import json
import socket
import threading

import httpx2
import pytest
from websockets.asyncio.client import connect

from dsh_loadout.operations import installs, sources
from dsh_loadout.operations.checkouts import Fetcher
from dsh_loadout.web.lifetime import Lifetime
from dsh_loadout.web.server import serve
from dsh_loadout.wire import requests
from dsh_loadout.wire.base import API
from dsh_loadout.wire.problems import Fault, Refusal
from tests.faults import machine as m
from tests.rig.files import copy_market, pack, skill, write
from tests.rig.waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.anyio

CLIENTS = range(6)


@pytest.fixture
async def client(world):
    """Of a daemon that runs in this process."""
    write(world.home.agents, {f"skills/{kind}{n}.md": skill(f"{kind}{n}") for n in CLIENTS for kind in "gw"})
    headers, lifetime = {"authorization": f"Bearer {world.token}"}, Lifetime()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}{API}"
        daemon = asyncio.create_task(serve(world.home, listener, lifetime, None, lambda: None))
        async with httpx2.AsyncClient(
            base_url=url, headers=headers, trust_env=False, verify=False, timeout=PATIENCE_SECONDS
        ) as made:
            yield made
        lifetime.end(on_purpose=True)
        await daemon


async def test_no_switch_edit_or_refresh_is_lost_and_a_page_ends_up_right(world, client):
    async def post(route, **body):
        response = await client.post(route, json=body)
        assert response.is_success, response.text

    async def work(n):
        market = copy_market(world.root / f"market{n}")
        await post("sources/add", location=str(pack(market, market) if n % 2 else market), id=f"s{n}")
        write(market, {"plugins/site-kit/skills/added/SKILL.md": skill("added")})
        pack(market, market)
        await asyncio.gather(
            post("sources/refresh", id=f"s{n}"),
            post("set-enabled", kind="skills", names=[f"g{n}"], enabled=False),
            post("set-enabled", kind="skills", names=[f"w{n}"], enabled=False, workspace=str(world.workspace)),
            post("mcp-servers/add", name=f"m{n}", config=m.SERVER),
            post("hooks/save", event="Stop", matcher="", command=f"echo {n}"),
            post("documents/save", kind="commands", name=f"c{n}", text=skill(f"c{n}")),
            post("resources/refresh"),
            post("sources/refresh", id=f"s{n}"),
        )
        await post("install", suites=[{"id": f"s{n}/site-kit"}])

    async def rows(kind):
        return (await client.get("resources", params={"kind": kind})).json()

    write(world.workspace, {".dsh-scope.json": {"default": {"mode": "blacklist"}}})
    address = str(client.base_url).replace("http", "ws") + "live?tables=resources"
    async with connect(address, subprotocols=["loadout", f"bearer.{world.token}"], proxy=None) as page:
        await asyncio.gather(*map(work, CLIENTS))
        found = {kind: await rows(kind) for kind in ("skills", "commands", "mcp", "hooks")}
        expected, shown = {row["id"]: row for listed in found.values() for row in listed}, {}
        while shown != expected:
            changes = json.loads(await asyncio.wait_for(page.recv(), PATIENCE_SECONDS))
            gone = {key["id"] for key in changes["drop"]}
            shown = {key: row for key, row in shown.items() if key not in gone} | {r["id"]: r for r in changes["put"]}
    loadout = (await client.get("explain", params={"workspace": str(world.workspace)})).json()
    assert {row["name"] for row in found["skills"] if not row["enabled"]} == {f"g{n}" for n in CLIENTS}
    assert [name for name in loadout["skills"] if name[0] in "gw"] == []
    made = {key for n in CLIENTS for key in (f"mcp:@user/m{n}", f"commands:@user/c{n}", f"skills:s{n}/site-kit/added")}
    assert made - expected.keys() == set()
    assert len(found["hooks"]) == len(CLIENTS)


@pytest.fixture
async def daemon(tmp_path):
    async with m.started(m.furnish(tmp_path.resolve())) as made:
        await m.add_source(made)
        yield made


async def test_two_options_that_are_set_at_once_are_both_kept(daemon):
    await m.install(daemon)
    await asyncio.gather(m.configure(daemon, a="1"), m.configure(daemon, b="2"))
    assert daemon.inventory.state.installs["shop/kit"].options == {"a": "1", "b": "2"}


async def test_a_refresh_that_was_under_way_does_not_take_back_an_edit(daemon, monkeypatch):
    edited, fetch = asyncio.Event(), Fetcher.fetch_source

    async def slow_refresh(fetcher, source):
        # Only the edit pins the source.
        if source.sha256 is None:
            await edited.wait()
        return await fetch(fetcher, source)

    monkeypatch.setattr(Fetcher, "fetch_source", slow_refresh)
    refresh = asyncio.create_task(sources.refresh_source(daemon.writer, requests.RefreshSource("shop")))
    pin = daemon.inventory.state.sources["shop"].revision
    await sources.edit_source(daemon.writer, requests.EditSource(id="shop", sha256=pin))
    edited.set()
    with pytest.raises(Refusal) as caught:
        await refresh
    assert caught.value.problem.code == Fault.SOURCE_CHANGED
    assert daemon.inventory.state.sources["shop"].sha256 == pin


async def test_a_refresh_survives_another_change_while_it_fetches_entries(daemon, monkeypatch):
    fetch = sources._fetch_installed

    async def with_an_install_meanwhile(*arguments):
        fetched = await fetch(*arguments)
        await m.install(daemon)
        return fetched

    monkeypatch.setattr(sources, "_fetch_installed", with_an_install_meanwhile)
    root = daemon.home.dsh.parent
    pack(write(root / "kit", {"skills/later/SKILL.md": skill("later")}), root / "kit")
    await sources.refresh_source(daemon.writer, requests.RefreshSource("shop"))
    assert daemon.inventory.has_update("shop/kit")


async def test_undo_takes_the_operation_that_ended_last_also_after_a_restart(daemon, monkeypatch):
    switched, copy = threading.Event(), installs.copy_shares
    monkeypatch.setattr(installs, "copy_shares", lambda *given: switched.wait(PATIENCE_SECONDS) and copy(*given))
    install = asyncio.create_task(m.install(daemon))
    await asyncio.sleep(0)
    await m.switch(daemon)
    switched.set()
    await install
    async with m.started(daemon.home.dsh.parent) as restarted:
        assert (await m.undo(restarted)).operation.action == "install"
