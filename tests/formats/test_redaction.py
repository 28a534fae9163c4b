import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.redaction import redact, redact_declaration, unredact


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
    assert masked["env"]["PIN"] == "[redacted]"
    assert masked["env"]["FROM"] == "${NAME}"
    assert masked["oauth"]["clientId"] == "public"


@pytest.mark.parametrize("key", ["3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b", "rk_live_51Hb8xQ2mZ0pL7vTn4cY9dKe"])
@pytest.mark.parametrize("before", ["", "--account=", "WORKSPACE="])
def test_an_argument_that_looks_like_a_key_is_masked_whatever_it_follows(before, key):
    plain = ["-y", "@acme/server-postgres2@1.20.3", f"/srv/{key}", "a-long-name-with-1-digit-in-it", "sse"]
    original = {"args": [*plain, before + key]}
    assert redact_declaration(original) == {"args": [*plain, f"{before}[redacted]"]}
    assert unredact({"args": [*plain, f"{before}[redacted]", "-v"]}, original) == {"args": [*original["args"], "-v"]}


secrets = st.text("abcdefgh", min_size=1, max_size=8).map(lambda text: f"Zq9{text}X")
prose = st.text("ab =:/-\n", max_size=12)
PLACES = ["https://u:{}@h/", "https://h/?a=b&k={}", "Authorization: Bearer {}", "Cookie: a=b; c={}", "--my-token {}"]
PLACES += ["--secret={}", "eyJ{0}.{0}.{0}", "X_PASSWORD={}", '"apiKey": "{}"']


@given(prose, st.sampled_from(PLACES), secrets, prose)
def test_a_secret_in_a_known_position_is_masked_whatever_stands_around_it(before, place, secret, after):
    assert secret not in redact(f"{before} {place.format(secret)} {after}")


@given(
    st.lists(st.text('Zq9 "\\/%é\n', min_size=4).map(lambda text: f"Zq9Q{text}"), min_size=1, max_size=3),
    prose,
    st.data(),
)
def test_a_known_value_is_masked_anywhere_and_in_any_usual_encoding(values, around, data):
    encode = data.draw(st.sampled_from([str, json.dumps, lambda value: quote(value, safe="")]))
    assert "Zq9Q" not in redact(around.join(["", *map(encode, values), ""]), values)


@given(st.lists(st.sampled_from(["--token", "-v", "path"]) | secrets), st.dictionaries(st.sampled_from("AB"), secrets))
def test_masks_that_are_left_alone_give_back_exactly_what_they_hid(args, env):
    original = {"args": args, "env": env}
    shown = redact_declaration(original)
    edited = {"args": ["first", "--flag", *shown["args"]], "env": shown["env"] | {"C": "new"}}
    assert unredact(edited, original) == {"args": ["first", "--flag", *args], "env": env | {"C": "new"}}
