"""Another program takes the daemon's port while a tab is open."""

import contextlib
import json
import threading
from http.server import ThreadingHTTPServer

import httpx2
from playwright.sync_api import expect

from dsh_loadout.system.daemon_discovery import port_of
from dsh_loadout.wire.base import API
from tests.rig.browser import ANY_ROUTE, button, card
from tests.rig.files import MARKET
from tests.rig.servers import Handler
from tests.rig.waiting import eventually

LOST = "The connection to dsh-loadout is lost"


@contextlib.contextmanager
def stand_in(port, answer):
    """Listens on a port, and yields all that it is sent that could be a token. `answer` gives a status and a run."""
    heard = []

    def respond(request):
        body = request.rfile.read(int(request.headers.get("content-length", 0)))
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        offered = request.headers.get("sec-websocket-protocol", "").partition("bearer.")[2]
        status, challenge = answer(request, body)
        heard.extend(filter(None, [bearer, offered, *json.loads(body or "{}").values()]))
        request.answer(status, b'{"code": "unauthorized"}', www_authenticate=challenge)

    with ThreadingHTTPServer(("127.0.0.1", port), type("", (Handler,), {"do_GET": respond, "do_POST": respond})) as it:
        threading.Thread(target=it.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield heard
        finally:
            it.shutdown()


def wait_for_signatures(heard):
    eventually(lambda: sum("." in each for each in heard) >= 2)


def accepted(world, heard):
    def status(bearer):
        body = {"token": "0" * 32, "purpose": "page"}
        return world.request("POST", "tokens/register", {"authorization": f"Bearer {bearer}"}, json=body).status_code

    return [each for each in set(heard) if status(each) != 401]


def test_nothing_sent_to_a_stand_in_works_later_and_both_tabs_recover_with_their_drafts(world, page, provoked):
    provoked += [ANY_ROUTE]
    second = page.context.new_page()
    second.goto(world.start())
    expect(second.get_by_text("No sources yet")).to_be_visible()
    page.get_by_role("button", name="Add source").first.click()
    page.get_by_label("Location").fill(str(MARKET))
    port = port_of(world.daemon)
    run = world.request("GET", "daemon", {"authorization": None}).headers["www-authenticate"]
    world.kill_daemon()
    with stand_in(port, lambda *_: (401, run)) as heard:
        wait_for_signatures(heard)
        expect(page.get_by_text(LOST)).to_be_visible()
    world.start()
    assert port_of(world.daemon) == port
    expect(page.get_by_text(LOST)).to_be_hidden()
    button(page, "Add").click()
    expect(card(second, "release-kit")).to_be_visible()
    assert accepted(world, heard) == []
    second.reload()
    expect(card(second, "release-kit")).to_be_visible()


def test_a_tab_that_opens_before_the_other_has_a_new_token_gets_in_once_it_has(world, page, provoked):
    provoked += [ANY_ROUTE]
    page.route("**/tokens/register", lambda route: route.abort())
    world.kill_daemon()
    second = page.context.new_page()
    second.goto(world.start())
    expect(second.get_by_text("This page needs a fresh address")).to_be_visible()
    page.unroute("**/tokens/register")
    expect(second.get_by_text("No sources yet")).to_be_visible()


def test_a_stand_in_that_relays_to_the_daemon_on_another_port_is_never_let_in(world, page, provoked):
    provoked += [ANY_ROUTE]
    port, statuses = port_of(world.daemon), []

    def relay(request, body):
        if not (daemon := world.daemon):
            return 502, ""
        headers = {name: request.headers.get(name, "") for name in ("authorization", "content-type")}
        answer = httpx2.request(
            request.command, daemon.url + request.path, headers=headers, content=body, trust_env=False
        )
        statuses.append((request.path.removeprefix(API), answer.status_code))
        return answer.status_code, answer.headers.get("www-authenticate", "")

    world.kill_daemon()
    with stand_in(port, relay) as heard:
        world.start()
        assert port_of(world.daemon) != port
        wait_for_signatures(heard)
    assert ("tokens/register", 401) in statuses
    assert {status for _, status in statuses} == {401}
    assert accepted(world, heard) == []
    world.cli("stop")
    world.spawn([world.program, "serve", "--no-open", "--port", str(port)]).stdout.readline()
    expect(page.get_by_text(LOST)).to_be_hidden()
    assert accepted(world, heard) == []
