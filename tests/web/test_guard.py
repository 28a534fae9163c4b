import hashlib
import os

import httpx2
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from websockets.exceptions import InvalidStatus

from dsh_loadout.system import tokens
from dsh_loadout.web.app import ROUTES
from dsh_loadout.wire.base import API

FOREIGN = [
    {"origin": "https://evil.invalid"},
    {"origin": "http://127.0.0.1:1"},
    {"origin": "null"},
    {"host": "evil.invalid"},
]


def test_every_route_refuses_a_foreign_sender_and_a_missing_token(world):
    for route in ROUTES:
        path, (method,) = min(route.paths), route.http_methods
        for headers, status in [*((sent, 403) for sent in FOREIGN), ({"authorization": None}, 401)]:
            response = world.request(method, path.lstrip("/"), headers, json={})
            assert response.status_code == status, (path, headers)
            assert response.json()["ok"] is False, (path, headers)


@pytest.mark.parametrize("route", ["live", "bridge"])
def test_a_websocket_refuses_a_foreign_sender_and_a_missing_token(world, route):
    with world.socket(route):
        pass
    for options in ({"origin": "https://evil.invalid"}, {"subprotocols": None}, {"subprotocols": ["bearer.wrong"]}):
        with pytest.raises(InvalidStatus, match="403"), world.socket(route, **options):
            pass
    upgrade = {"connection": "upgrade", "upgrade": "websocket", "sec-websocket-version": "13"}
    upgrade |= {"sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA=="}
    assert world.request("GET", route, upgrade | {"host": "evil.invalid"}).status_code == 403
    assert world.request("GET", route, upgrade).status_code == 101


def test_a_body_that_a_form_could_send_runs_nothing(world):
    response = world.request("POST", "set-linked", {"content-type": "text/plain"}, content='{"linked": true}')
    assert response.status_code == 415
    assert not world.home.patch_file.exists()


def test_a_token_is_refused_when_it_is_spent_expired_or_meant_for_another_daemon(world):
    def status(token):
        return world.request("GET", "daemon", {"authorization": f"Bearer {token}"}).status_code

    once = tokens.issue(world.home, 60, once=True)
    assert status(once) == 200
    assert status(once) == 401
    assert status(tokens.issue(world.home, -1)) == 401
    assert status(tokens.issue(world.home, 60, pid=os.getpid())) == 401
    assert status(hashlib.sha256(world.token.encode()).hexdigest()) == 401


def test_the_page_needs_no_token_but_no_other_file_is_served_and_no_other_site_may_frame_it(world):
    with httpx2.Client(base_url=world.start(), trust_env=False) as client:
        page = client.get("/")
        assert page.status_code == 200
        assert page.headers["content-encoding"] == "gzip"
        assert "frame-ancestors 'self'" in page.headers["content-security-policy"]
        assert client.get("/", headers={"host": "evil.invalid"}).status_code == 403
        for path in ("/%2e%2e/bridge/index.js", f"/{API}sources", f"/x/%2e%2e{API}sources", API.upper() + "sources"):
            assert client.get(world.start() + path).status_code == 404


class Tab:
    """Does what the page does to outlive a daemon."""

    def __init__(self, world):
        self.world, self.private = world, ec.generate_private_key(ec.SECP256R1())
        self.key = self.private.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint).hex()
        self.token = os.urandom(32).hex()

    def register(self):
        self.world.post("tokens/register", token=self.token, purpose="page", key=self.key)
        return self

    def run_id(self):
        return self.world.request("GET", "daemon", {"authorization": None}).headers["www-authenticate"].split('"')[1]

    def signed(self, origin, run):
        r, s = decode_dss_signature(self.private.sign(f"{origin} {run}".encode(), ec.ECDSA(SHA256())))
        return f"{self.key}.{r:064x}{s:064x}"

    def status(self, bearer, route="tokens/register"):
        body = {"token": os.urandom(32).hex(), "purpose": "page"}
        return self.world.request("POST", route, {"authorization": f"Bearer {bearer}"}, json=body).status_code


def test_a_pages_token_and_a_printed_code_end_with_their_daemon_and_a_scripts_token_does_not(world):
    tab, scripts = Tab(world).register(), world.cli("token").strip()
    code, run = world.cli("serve", "--no-open").strip().rpartition("=")[2], tab.run_id()
    assert tab.status(tab.token) == 200
    world.kill_daemon()
    assert [tab.status(each) for each in (tab.token, f"{tab.token}.{run}", code, scripts)] == [401, 401, 401, 200]


def test_a_signature_counts_only_from_a_known_key_for_this_run_and_this_origin_and_only_to_renew(world):
    tab, stranger = Tab(world).register(), Tab(world)
    earlier = tab.run_id()
    world.kill_daemon()
    origin, run = world.start(), tab.run_id()
    assert tab.status(tab.signed(origin, run)) == 200
    assert tab.status(tab.signed(origin, earlier)) == 401
    assert tab.status(tab.signed("http://127.0.0.1:1", run)) == 401
    assert tab.status(stranger.signed(origin, run)) == 401
    assert tab.status(tab.signed(origin, run), "doctor") == 401
    assert [tab.status(each) for each in (tab.key, f"{tab.key}.key", f"{tab.key}.{'0' * 128}")] == [401] * 3
