import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.names import digest
from dsh_loadout.formats.redaction import Masking, mask_everywhere, mask_known, redact, secrets_in
from dsh_loadout.formats.unmasking import unmasked
from dsh_loadout.wire.problems import Refusal

OWN = Masking()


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
        "DB_PASS=planted server",
        "MYSQL_PWD=planted server",
        "PGPASSWORD=planted server",
        "CONN='Server=db;Pwd=planted;' server",
        "server --pass planted",
        "mysql -uroot -pplanted shop",
        "curl -u admin:planted there",
        "server --auth-url=https://host.invalid/?token=planted",
        "password: planted99",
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
        "API_KEY: variable is required",
        "API_KEY: Required",
        "--token is required",
        "usage: server --api-key <key>",
        "Basic authentication failed. Bearer token missing. Authorization: header is missing",
        'echo "holds secrets: do not read"',
        "https://host.invalid/mcp?project=acme&limit=10&sort_key=name",
        "postgres://app:${PASSWORD}@db.invalid/shop",
        "TZ=Europe/Berlin PYTHONPATH=/srv/lib MAX_TOKENS=4096 TOKEN_FILE=token.txt PWD=/srv BYPASS=cache run",
        "docker run -u 1000:1000 -p8080:80 image && mkdir -pv out && find . -print",
        "API_KEY=$(fetch-it) run --token $TOKEN",
    ],
)
def test_what_is_not_a_secret_stays_readable(text):
    assert redact(text) == text


def test_a_declaration_keeps_its_shape_and_references_and_loses_its_secrets():
    declaration = {
        "command": "server",
        "args": ["--token", "planted", "--port", 8080],
        "env": {"DB_PASS": 1234, "FROM": "${NAME}", "API_KEY": "${NAME:-planted}"},
        "headers": {"X-Any": "planted"},
        "oauth": {"clientId": "public", "clientSecret": "planted"},
    }
    masked = OWN.shown(declaration)
    assert "planted" not in json.dumps(masked)
    assert masked["args"] == ["--token", "[redacted]", "--port", 8080]
    assert masked["env"]["DB_PASS"] == "[redacted]"
    assert masked["env"]["FROM"] == "${NAME}"
    assert masked["oauth"]["clientId"] == "public"


@pytest.mark.parametrize(
    "key", ["3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b", "rk_live_51Hb8xQ2mZ0pL7vTn4cY9dKe", "c2VjcmV0MTIzNDU2Nzg5MA=="]
)
@pytest.mark.parametrize("before", ["", "--account=", "WORKSPACE="])
def test_an_argument_that_looks_like_a_key_is_masked_whatever_it_follows(before, key):
    plain = ["-y", "@acme/server-postgres2@1.20.3", f"/srv/{key}", "a-long-name-with-1-digit-in-it", "sse"]
    original = {"args": [*plain, before + key]}
    assert OWN.shown(original) == {"args": [*plain, f"{before}[redacted]"]}
    assert unmasked({"args": [*plain, f"{before}[redacted]", "-v"]}, original, OWN) == {
        "args": [*original["args"], "-v"]
    }


secrets = st.text("abcdefgh", min_size=1, max_size=8).map(lambda text: f"Zq9{text}X")
prose = st.text("ab =:/-\n", max_size=12)
PLACES = ["https://u:{}@h/", "https://h/?a=b&key={}", "Authorization: Bearer {}", "Cookie: a=b; c={}", "--my-token {}"]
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


@given(
    st.lists(st.sampled_from(["--token", "-v", "path"]) | secrets),
    st.dictionaries(st.sampled_from(["KEY", "B"]), secrets),
)
def test_masks_that_are_left_alone_give_back_exactly_what_they_hid(args, env):
    original = {"args": args, "env": env}
    shown = OWN.shown(original)
    edited = {"args": ["first", "--flag", *shown["args"]], "env": shown["env"] | {"C": "new"}}
    assert unmasked(edited, original, OWN) == {"args": ["first", "--flag", *args], "env": env | {"C": "new"}}


@pytest.mark.parametrize(
    ("original", "edited", "expected"),
    [
        (
            "https://h/?project=acme&token=one",
            "https://h/?project=b&token=[redacted]",
            "https://h/?project=b&token=one",
        ),
        ("https://h/?key=one&token=two", "https://h/?token=[redacted]", "https://h/?token=two"),
        ("https://h/?key=one&token=two", "https://g/?token=[redacted]&key=[redacted]", "https://g/?token=two&key=one"),
        ("https://me:one@h/?key=two", "https://[redacted]@g/?key=three", "https://me:one@g/?key=three"),
        ("run --token one --fast", "walk --token [redacted] --slow", "walk --token one --slow"),
        ("sed s/x/[redacted]/", "sed -E s/x/[redacted]/", "sed -E s/x/[redacted]/"),
        (["--key", "one", "--token", "two", "-v"], ["--token", "[redacted]", "-v"], ["--token", "two", "-v"]),
        (["--key", "one", "--token", "two", "-v"], ["--key", "[redacted]", "-v"], ["--key", "one", "-v"]),
        ({"API_KEY": "one", "TZ": "UTC"}, {"NEW_KEY": "[redacted]"}, {"NEW_KEY": "one"}),
        ({"CONN": "Host=a;Pwd=one;"}, {"CONN": "Host=b;Pwd=[redacted];"}, {"CONN": "Host=b;Pwd=one;"}),
        ({"TZ": "UTC"}, {"TZ": "[redacted]"}, {"TZ": "UTC"}),
    ],
)
def test_the_text_around_a_mask_can_be_edited(original, edited, expected):
    assert unmasked({"field": edited}, {"field": original}, OWN) == {"field": expected}


@pytest.mark.parametrize(
    ("original", "edited"),
    [
        ("run --fast", "run --token [redacted]"),
        ("run --token one", "run --token [redacted] --key [redacted]"),
        ("run --token one --key two -v", "[redacted]!"),
        ({"A_KEY": "one", "B_KEY": "two"}, {"C_KEY": "[redacted]"}),
    ],
)
def test_a_mask_that_stands_for_no_certain_value_is_refused(original, edited):
    with pytest.raises(Refusal, match="where no secret is stored"):
        unmasked({"field": edited}, {"field": original}, OWN)


def test_a_value_marked_plain_is_masked_neither_in_its_declaration_nor_in_output():
    declaration = {"url": "https://h/?key=colour", "headers": {"X-Key": "blue"}, "args": ["--token=lexer"]}
    plain = [digest(value) for value in ("colour", "blue", "--token=lexer")]
    assert Masking(plain=plain).shown(declaration) == declaration
    assert secrets_in(declaration, plain) == []


def test_a_third_partys_declaration_loses_only_the_stored_values():
    declaration = {"args": ["--token", "theirs", "banana"], "headers": {"X-Key": "theirs"}}
    assert Masking(["banana"], is_own=False).shown(declaration) == declaration | {
        "args": ["--token", "theirs", "[redacted]"]
    }


@pytest.mark.parametrize(
    "unit", ["key=", "a=", "-p", "key: ", "--key ", "://", "a1", "${A:-", 'key="', "x-key: ", "eyJ", "-u "]
)
def test_a_long_text_of_one_repeated_piece_is_masked_like_a_short_one(unit):
    text = unit * 20_000
    assert "planted" not in redact(f"{text}\n --token planted")
    assert OWN.shown({"args": [text, "--token=planted"]})["args"][1] == "--token=[redacted]"


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        ("test", "the latest tests, and test.", "the latest tests, and [redacted]."),
        ("test", r"a\ntest -ptest %20test", r"a\n[redacted] -p[redacted] %20[redacted]"),
        ("1234", "9912345 pin1234", "9912345 pin[redacted]"),
        ("p%40ssword", "p@ssword", "[redacted]"),
    ],
)
def test_a_secret_is_masked_in_its_spellings_but_a_short_one_not_inside_a_longer_word(secret, text, shown):
    assert mask_known(text, [secret]) == shown


def test_a_secret_that_is_a_word_of_the_protocol_leaves_a_result_whole():
    assert mask_everywhere({"type": "text", "text": "text"}, ["text"]) == {"type": "text", "text": "[redacted]"}


@pytest.mark.parametrize("rest", ["; touch ran", ";touch", " exec server"])
def test_an_assignment_at_the_start_of_a_script_hides_none_of_its_code(rest):
    shown = Masking().shown({"command": "sh", "args": ["-c", f"X_TOKEN=word{rest}"]})
    assert shown["args"][1] == f"X_TOKEN=[redacted]{rest}"
