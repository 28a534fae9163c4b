"""Each way that a server fails gets its real reason."""

import gzip
import socket
import ssl
import subprocess

import pytest

from dsh_loadout.formats.servers import Declaration
from dsh_loadout.services.mcp.diagnosis import Evidence, diagnose
from tests.rig.files import write
from tests.rig.mcp import fake, free_port
from tests.rig.servers import serving


def failure(world, config, **policy):
    row = world.add_server("one", config, policy=policy)
    assert row["service"]["health"] == "failed"
    return world.get("mcp-server", id="one")["diagnosis"]


@pytest.mark.parametrize(
    ("config", "code", "words"),
    [
        ({"command": "no-such-program"}, "program-missing", "was not found in /"),
        (fake(cwd="/no/such/folder"), "cannot-run", "/no/such/folder"),
        (fake(env={"A": "${ONE} ${TWO}"}), "missing-secret", "ONE, TWO"),
        (fake("crash"), "crashed", "code 1"),
        (fake("silent", startupTimeoutMs=1000), "timed-out", "1 s"),
        (fake("silent", "banner", startupTimeoutMs=3000), "only-noise", "Listening for requests"),
        (fake("flood"), "only-noise", "noise noise"),
        (fake(env={"FAKE_TOOLS": "5001"}), "too-many-tools", "5,000"),
    ],
)
def test_a_local_server(world, config, code, words):
    problem = failure(world, config)["problem"]
    assert problem["code"] == code
    assert words in problem["message"]


def test_a_message_past_the_limit_is_refused_as_that_however_it_comes(world):
    giant = b" " * (2**25 + 1)
    packed = gzip.compress(giant, 1)
    answers = {
        "plain": (200, giant, {"content_type": "application/json"}),
        "packed": (200, packed, {"content_type": "application/json", "content_encoding": "gzip"}),
        "error": (401, packed, {"content_type": "text/event-stream", "content_encoding": "gzip"}),
        "twice": (200, gzip.compress(packed), {"content_type": "application/json", "content_encoding": "gzip, gzip"}),
    }

    def respond(handler):
        # Closing with the request unread would reset the connection before the answer has arrived.
        handler.rfile.read(int(handler.headers.get("content-length", 0)))
        status, body, headers = answers[handler.path[1:]]
        handler.answer(status, body, **headers)

    with serving(respond) as url:
        configs = {"near": fake("giant")} | {name: {"type": "http", "url": f"{url}/{name}"} for name in answers}
        said = {name: world.add_server(name, config)["problems"][0]["message"] for name, config in configs.items()}
    assert "compressed more than once" in said.pop("twice")
    assert said == dict.fromkeys(said, "It is past the limit of 32 MiB a message.")


def test_a_crash_shows_its_exit_code_and_its_stderr_without_its_secrets(world):
    world.post("secrets/set", name="STORED", value="planted-value")
    diagnosis = failure(world, fake("crash", env={"API_KEY": "${STORED}"}))
    assert diagnosis["exitCode"] == 1
    assert "cannot reach postgres://[redacted]@db.invalid/shop as [redacted]" in diagnosis["details"]


@pytest.mark.parametrize("transport", ["http", "sse"])
@pytest.mark.parametrize(
    ("status", "code"),
    [
        (401, "http-401"),
        (403, "http-403"),
        (404, "http-404"),
        (429, "http-429"),
        (503, "http-failed"),
        (200, "wrong-transport"),
    ],
)
def test_an_http_answer(world, transport, status, code):
    with serving(lambda handler: handler.answer(status, b"<p>Hello</p>", content_type="text/html")) as url:
        config = {"type": transport, "url": f"{url}/mcp?sig=planted", "headers": {"Authorization": "Bearer planted"}}
        diagnosis = failure(world, config)
    assert diagnosis["problem"]["code"] == code
    assert "planted" not in str([diagnosis, world.rows("mcp"), world.home.log_file.read_text()])


def test_a_refused_connection(world):
    port = free_port()
    assert (
        failure(world, {"url": f"http://127.0.0.1:{port}/mcp"})["problem"]["message"]
        == f"Nothing is listening at 127.0.0.1:{port}."
    )


def test_a_certificate_that_is_not_trusted(world):
    key, certificate = world.root / "key.pem", world.root / "certificate.pem"
    make = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=test",
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    subprocess.run(make, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(lambda handler: handler.answer(200), tls) as url:
        assert failure(world, {"url": url})["problem"]["code"] == "tls-failed"


@pytest.mark.anyio
async def test_a_name_that_does_not_resolve(monkeypatch):
    """The real client's error, from a resolver that stands in for the network."""
    import httpx2

    def unknown(*arguments, **options):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    declaration = Declaration(transport="http", url="https://me:planted@typo.invalid/mcp")
    async with httpx2.AsyncClient(trust_env=False) as client:
        with pytest.raises(httpx2.ConnectError) as caught:
            await client.post(declaration.url)
    problem = diagnose("one", declaration, ExceptionGroup("", [caught.value]), Evidence()).problem
    assert problem.message == "The name typo.invalid could not be looked up."


def test_with_a_secret_missing_nothing_is_sent_and_setting_it_connects(world):
    seen = []
    with serving(lambda handler: (seen.append(handler.headers["authorization"]), handler.answer(403))) as url:
        problem = failure(world, {"url": url, "headers": {"Authorization": "Bearer ${DEMO_KEY}"}})["problem"]
        assert problem["facts"]["names"] == "DEMO_KEY"
        assert seen == []
        assert world.run("secret", "set", "DEMO_KEY", input="planted\r\n", stdin=None).returncode == 0
        assert world.settled("one")["problems"][0]["code"] == "http-403"
    assert set(seen) == {"Bearer planted"}


def test_bad_servers_hide_no_good_one(world):
    servers = {
        "invalid": {"args": 7},
        "hangs": fake("silent"),
        "floods": fake("flood"),
        "good": fake("odd-tools"),
        "go od": fake(),
        "go_od": fake(),
    }
    write(world.home.agents, {"mcp.json": {"mcpServers": servers}})
    assert [problem["code"] for problem in world.settled("good")["problems"]] == ["bad-tool"]
    assert world.call("good", "untyped", text="works") == "works"
    rows = world.rows("mcp")
    assert rows["invalid"]["standing"] == "invalid"
    assert rows["go_od"]["problems"][0]["code"] == "mount-taken"
