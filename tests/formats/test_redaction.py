import json

import pytest

from dsh_loadout.formats.redaction import redact, redact_declaration


@pytest.mark.parametrize(
    "text",
    [
        "https://user:planted@host.invalid/repository.git",
        "https://user:pl@planted@host.invalid/",
        "https://planted@host.invalid/",
        "https://host.invalid/mcp?a=1&access_token=planted",
        "curl -H 'Authorization: Bearer planted' there",
        "curl -H 'X-Api-Key: planted'",
        "server --api-key planted",
        "server --password='two planted words'",
        "API_KEY=planted server",
        '{"clientSecret": "planted"}',
        "ghp_plantedplantedplanted",
        "eyJplanted.planted.planted",
    ],
)
def test_a_secret_is_masked_wherever_it_stands(text):
    assert "planted" not in redact(text)
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "server --port 8080 --path /srv --author me",
        "ssh://git@host.invalid/repository.git",
        "https://host.invalid/mcp?key=${DEMO_KEY}",
        "Authorization: Bearer ${DEMO_KEY}",
        "/srv/keyboard/monkeys.json",
    ],
)
def test_what_is_not_a_secret_stays_readable(text):
    assert redact(text) == text


def test_a_declaration_keeps_its_shape_and_references_and_loses_its_secrets():
    declaration = {
        "command": "server",
        "args": ["--token", "planted", "--port", 8080],
        "env": {"ANY_NAME": "planted", "PIN": 1234, "FROM": "${NAME}", "DEFAULTED": "${NAME:-planted}"},
        "oauth": {"clientId": "public", "clientSecret": "planted"},
    }
    masked = redact_declaration(declaration)
    assert "planted" not in json.dumps(masked)
    assert masked["args"] == ["--token", "[redacted]", "--port", "8080"]
    assert (masked["env"]["PIN"], masked["env"]["FROM"], masked["oauth"]["clientId"]) == (
        "[redacted]",
        "${NAME}",
        "public",
    )
