"""The encrypted store: what it leaves in our files, whom it gives a secret to, and what an earlier release stored."""

import json
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from dsh_loadout.state.history import History
from tests.fakes.oauth_server import Guarded
from tests.rig.files import write
from tests.rig.mcp import fake
from tests.rig.secrets import files_holding, stored_secrets
from tests.rig.waiting import eventually
from tests.services.test_oauth import begin, way_back

RELEASED = Path(__file__).parents[1] / "fixtures/released/secrets"
WORDS = "marmalade sandwich"


def kit(folder, name="kit", **option):
    manifest = {"name": name, "userConfig": {"token": {"sensitive": True, **option}}}
    servers = {"one": fake(env={"SEEN": "<${user_config.token}>"})}
    return write(folder, {".claude-plugin/plugin.json": manifest, ".mcp.json": servers})


def test_a_literal_that_is_moved_to_the_store_leaves_our_files_and_undo_still_puts_it_back(world):
    world.add_server("db", fake(env={"DB_WORDS": WORDS}))
    assert files_holding(WORDS, world.home.root) != []
    world.post("secrets/set", name="DB_PASS", value=WORDS)
    world.post("server-config/save", kind="mcp", id="db", config=fake(env={"DB_WORDS": "${DB_PASS}"}))
    assert files_holding(WORDS, world.home.dsh, world.home.agents) == []
    world.cli("stop")
    world.cli("undo")
    assert WORDS in (world.home.agents / "mcp.json").read_text()
    assert files_holding(WORDS, world.home.root) == []


def test_a_backup_of_the_harnesss_patch_file_loses_a_value_that_is_stored(world):
    write(world.home.backups, {"cordis.patch.yml.1": f"- env: {{DB_PASS: {WORDS}}}\n"})
    world.post("secrets/set", name="DB_PASS", value=WORDS)
    assert (world.home.backups / "cordis.patch.yml.1").read_text() == "- env: {DB_PASS: [redacted]}\n"


def test_a_server_is_masked_only_for_the_secrets_that_it_was_given(world):
    world.post("secrets/set", name="GIVEN", value="marmalade")
    world.post("secrets/set", name="OTHER", value="sandwich")
    world.add_server("one", fake(env={"A": "${GIVEN}"}))
    with world.socket("bridge") as bridge:
        hello = {"type": "hello", "protocol": 1, "profile": "sdk", "version": "0", "pid": 1}
        bridge.send(json.dumps(hello | {"environment": world.environment}))
        params = {"name": "echo", "arguments": {"text": WORDS}}
        question = {"type": "forward", "call": 1, "session": None, "cwd": None, "id": "one", "method": "tools/call"}
        bridge.send(json.dumps(question | {"params": params}))
        answer = next(message for message in map(json.loads, bridge) if message["type"] == "answer")
    assert answer["value"]["content"][0]["text"] == "[redacted] sandwich"


@pytest.mark.parametrize("required", [True, False])
def test_another_repository_with_the_same_names_is_not_given_the_old_token(world, required):
    world.cli("source", "add", kit(world.root / "first" / "kit", required=required))
    world.cli("install", "kit", "--option", "token=paddington", "--yes")
    assert world.call("one", "env", text="SEEN") == "<[redacted]>"
    world.cli("source", "remove", "kit", "--yes", "--keep-secrets")
    world.cli("source", "add", kit(world.root / "second" / "kit", required=required))
    assert world.get("suite", id="kit")["options"][0]["value"] is None
    assert world.run("install", "kit", "--yes").returncode == required
    assert required or world.call("one", "env", text="SEEN") == "<>"

    world.cli("source", "remove", "kit", "--yes")
    world.cli("source", "add", world.root / "first" / "kit")
    world.cli("install", "kit", "--yes")
    assert world.call("one", "env", text="SEEN") == "<[redacted]>"


def test_a_suites_answer_that_is_replaced_by_its_name_still_belongs_to_its_source(world):
    world.cli("source", "add", kit(world.root / "kit"))
    world.cli("install", "kit", "--option", "token=paddington", "--yes")
    (name,) = stored_secrets(world.home.root)
    world.post("secrets/set", name=name, value="another")
    assert world.json("secret", "list")[0]["givenFor"] == str(world.root / "kit")


def test_removing_a_source_offers_to_remove_its_secrets_but_not_one_that_was_set_by_name(world):
    folder = kit(world.root / "kit")
    write(folder, {".mcp.json": {"one": fake(env={"A": "${user_config.token}", "B": "${MINE}"})}})
    world.post("secrets/set", name="MINE", value="my own")
    world.cli("source", "add", folder)
    world.cli("install", "kit", "--option", "token=paddington", "--yes")
    assert len(world.get("credentials/of", kind="source", id="kit")["secrets"]) == 2
    assert "The secret MINE is still stored" in world.run("source", "remove", "kit", "--yes").stderr
    assert stored_secrets(world.home.root) == {"MINE": "my own"}


def test_a_secret_that_came_with_a_remote_server_is_not_sent_to_another_address(world):
    headers = {"Authorization": "Bearer 0123456789abcdefghijklmn"}
    first, second = Guarded(world), Guarded(world)
    write(world.root, {"old.json": {"mcpServers": {"one": first.config | {"headers": headers}}}})
    world.cli("import", world.root / "old.json", "--yes")
    (name,) = stored_secrets(world.home.root)
    second.valid.add(headers["Authorization"])
    config = second.config | {"headers": {"Authorization": f"Bearer ${{{name}}}"}}
    assert world.add_server("two", config)["problems"][0]["code"] == "secret-elsewhere"
    world.post("secrets/set", name=name, value="0123456789abcdefghijklmn")
    assert world.settled("two")["problems"] == []


def test_a_sign_in_is_encrypted_and_outlives_its_server_only_until_the_user_signs_out(world):
    guarded = Guarded(world)
    world.add_server("one", guarded.config)
    assert not world.home.key_file.exists()
    httpx2.get(way_back(begin(world)["url"]), trust_env=False)
    assert world.settled("one")["problems"] == []
    assert files_holding("planted-refresh", world.home.root) == []
    assert world.get("credentials/of", kind="server", id="one")["signIns"][0]["address"] == guarded.config["url"]
    world.cli("secret", "sign-out", "one")
    assert world.get("credentials")["signIns"] == []
    assert world.settled("one")["problems"][0]["code"] == "sign-in-needed"


def test_a_key_file_that_is_gone_is_not_replaced_and_the_store_is_kept(world):
    world.post("secrets/set", name="GIVEN", value=WORDS)
    world.add_server("one", fake(env={"A": "${GIVEN}"}))
    assert "No keychain was found" in world.run("doctor").stdout
    world.cli("stop")
    key, store = world.home.key_file.read_bytes(), world.home.secrets_file.read_bytes()
    world.home.key_file.unlink()
    assert world.call("one", "echo") == "key-lost"
    assert world.request("POST", "secrets/set", json={"name": "B", "value": "b"}).json()["code"] == "key-lost"
    assert world.home.secrets_file.read_bytes() == store
    world.home.key_file.write_bytes(key)
    assert world.call("one", "env", text="A") == "[redacted]"


@pytest.mark.real_program
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has /proc.")
def test_the_daemons_environment_cannot_be_read_from_outside_and_still_serves_the_page(world):
    world.environment |= {"SOME_TOKEN": "paddington", "MYSQL_PWD": WORDS}
    world.add_server("one", fake(env={"A": "${MYSQL_PWD}"}))
    assert files_holding("paddington", world.home.root) == []
    outside = Path(f"/proc/{world.daemon.pid}/environ").read_bytes()
    assert b"SOME_TOKEN=" in outside
    assert b"paddington" not in outside
    assert WORDS.encode() not in outside
    assert world.get("mcp-server", id="one")["credentials"][0]["source"] == "environment"


def put_in_history(world, records):
    world.home.create()
    History(world.home.history_file).close()
    with closing(sqlite3.connect(world.home.history_file)) as history, history:
        for record in json.loads(records):
            record["row"]["at"] = time.time()
            history.execute(
                "INSERT INTO operations VALUES (?, ?, ?)", (record["row"]["id"], time.time(), json.dumps(record))
            )


@pytest.fixture
def upgraded(world):
    """Has the files that commit febe705 wrote.

    It signed in to `remote`, moved a literal of `db` to the store by hand, and installed two suites with a token each.
    The source of the second was then removed.
    """

    def read(name):
        return (RELEASED / name).read_text().replace("@ROOT@", str(world.root))

    write(world.home.root, {"secrets.json": read("secrets.json"), "grants/oauth.sqlite3": ""})
    # Nothing of this test's listens at the address that was signed in to.
    write(world.home.root, {"state.json": json.loads(read("state.json")) | {"switches": {"mcp:@user/remote": "off"}}})
    write(world.home.agents, {"mcp.json": read("mcp.json")})
    for name in ("kept", "gone"):
        kit(world.root / name, name, required=True)
    with closing(sqlite3.connect(world.home.clear_grants / "oauth.sqlite3")) as grants:
        grants.executescript(read("oauth.sql").replace(",Inf)", ",1e999)"))
    put_in_history(world, read("operations.json"))
    return world


def test_what_an_earlier_release_kept_in_clear_is_encrypted_whole_and_leaves_no_copy(upgraded):
    home, before = upgraded.home, json.loads((RELEASED / "secrets.json").read_text())
    assert "history.sqlite" in files_holding(WORDS, home.root)
    upgraded.start()
    assert stored_secrets(home.root) == before
    for secret in (*before.values(), "planted-refresh"):
        assert files_holding(secret, home.root) == []
    assert upgraded.get("mcp-server", id="remote")["signedIn"]
    edit = next(row for row in upgraded.get("operations") if row["action"] == "edit-server")
    upgraded.post("undo", id=edit["id"])
    assert WORDS in (home.agents / "mcp.json").read_text()


def test_an_earlier_releases_answer_goes_to_its_source_and_to_nobody_if_that_was_removed(upgraded):
    assert upgraded.get("suite", id="kept")["options"][0]["value"] == "[redacted]"
    upgraded.cli("source", "add", upgraded.root / "gone")
    assert upgraded.get("suite", id="gone")["options"][0]["value"] is None


def test_a_credential_that_was_never_stored_is_not_left_in_the_history_and_undo_restores_it(world):
    write(world.home.agents, {"mcp.json": {"mcpServers": {"db": fake(env={"API_KEY": "marmalade"})}}})
    world.cli("mcp", "remove", "db")
    world.cli("settings", "proxy=http://me:gooseberry@127.0.0.1:9")
    world.cli("settings", "proxy=default")
    assert [files_holding(word, world.home.root) for word in ("marmalade", "gooseberry")] == [[], []]
    world.cli("stop")
    world.cli("undo", world.json("history")[-1]["id"])
    assert "marmalade" in (world.home.agents / "mcp.json").read_text()
    assert files_holding("marmalade", world.home.root) == []


def test_a_credential_that_is_only_in_the_history_of_the_first_release_is_sealed(world):
    put_in_history(world, (RELEASED / "never-stored.json").read_text())
    assert files_holding("sk-ant-marmalade0123456789", world.home.root) != []
    world.start()
    eventually(lambda: files_holding("sk-ant-marmalade0123456789", world.home.root) == [])
    assert [row["action"] for row in world.json("history")] == ["remove-server", "add-server"]


def test_a_secret_that_a_server_repeats_in_its_schema_is_masked(world):
    world.post("secrets/set", name="WORD", value="marmalade")
    world.add_server("one", fake(env={"FAKE_DEFAULT": "${WORD}"}))
    assert '"default":"[redacted]"' in world.cli("mcp", "tools", "one", "--json").replace(" ", "")
    assert files_holding("marmalade", world.home.root) == []


def test_an_access_token_that_a_server_repeats_in_its_listing_is_masked(world):
    world.add_server("one", Guarded(world).config)
    httpx2.get(way_back(begin(world)["url"]), trust_env=False)
    assert "Bearer [redacted]" in eventually(lambda: world.run("mcp", "tools", "one").stdout)
