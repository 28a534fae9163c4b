"""Changes to the harness's own rows, with no harness running."""

import pytest

from tests.rig.files import write

ROWS = """\
# Mine
- insert:
    - id: '@acme/tool'
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: acme
        transport: stdio
        command: acme-server
        env: {LITERAL_KEY: planted, FROM: !!js process.env.FROM, WORKED_OUT_KEY: !!js "'planted' + 1"}
        reconnect: {maxAttempts: 2}
"""


@pytest.fixture(autouse=True)
def rows(world):
    write(world.home.dsh, {"cordis.patch.yml": ROWS})


def patch(world, change, name="acme", **more):
    body = {"change": change, "name": name, **more}
    shown = world.request("POST", "harness-servers/preview", json=body).json()
    return shown, world.request(
        "POST", "harness-servers/write", json=body | {"fragment": shown.get("fragment", "")}
    ).json()


def test_disabling_appends_one_quoted_override_after_a_backup_and_the_file_does_not_grow(world):
    for change in ("disable", "enable", "disable"):
        shown, outcome = patch(world, change)
    assert shown["fragment"] == '- id: "@acme/tool"\n  disabled: true'
    assert outcome["effect"] == "saved"
    assert world.home.patch_file.read_text() == f"{ROWS}{shown['fragment']}\n"
    assert min(world.home.backups.iterdir()).read_text() == ROWS
    assert world.rows("mcp")["acme"]["standing"] == "file-off"


def test_an_edit_keeps_untouched_secrets_and_expressions_and_shows_neither(world):
    config = world.get("server-config", kind="mcp", id="acme")["config"]
    config["env"] |= {"NEW": "x${NEW}`", "LOOK_ALIKE": "!!js process.exit()"}
    shown, _ = patch(world, "edit", config=config)
    assert "planted" not in str([config, shown])
    assert '!!js "process.env.FROM"' in shown["fragment"]
    written = world.home.patch_file.read_text().removeprefix(ROWS)
    for line in (
        'LITERAL_KEY: "planted"',
        "WORKED_OUT_KEY: !!js \"'planted' + 1\"",
        "maxAttempts: 2",
        'LOOK_ALIKE: "!!js',
    ):
        assert line in written
    assert r'NEW: !!js "`x${process.env.NEW}\\``"' in written


def test_nothing_is_written_unconfirmed_against_the_setting_or_through_the_ordinary_routes(world):
    def code(route, **body):
        return world.request("POST", route, json=body).json()["code"]

    assert code("harness-servers/write", change="disable", name="acme") == "unconfirmed"
    assert code("server-config/save", kind="mcp", id="acme", config={"command": "x"}) == "harness-owned"
    assert code("set-mcp-server-tool", suiteId="@harness", serverKey="acme", tool="x", enabled=False) == "harness-owned"
    assert code("mcp-servers/add", name="acme", config={"command": "x"}) == "name-taken"
    assert patch(world, "manage")[1]["code"] == "has-expression"
    world.post("settings/set", profileWrites=False)
    shown, refused = patch(world, "disable")
    assert shown["writable"] is False
    assert refused["code"] == "writes-forbidden"
    assert world.home.patch_file.read_text() == ROWS
