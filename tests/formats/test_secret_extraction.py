import pytest

from dsh_loadout.formats.secret_extraction import SecretExtractor, proposed, values_of
from dsh_loadout.formats.values import with_texts
from dsh_loadout.formats.variables import REFERENCE
from dsh_loadout.wire.problems import Refusal

EVERY_PLACE = {
    "args": ["-y", "word", "--team", "blue", "--team=red", "-pSECRET", "NAME=value", "-u", "admin:pw"],
    "env": {"WORD": "$ecret", "DASHED": "-word", "CONN": "Host=a;Pwd=b;", "ADDRESS": "postgres://me:pw@db/shop"},
    "url": "https://me:pw@host.invalid/team/mcp?a=b&a=c&token=d",
    "headers": {"Authorization": "Bearer word", "X-Team": "blue"},
    "oauth": {"clientId": "public", "clientSecret": "word"},
}


def test_each_value_has_an_id_of_its_own():
    assert [value.id for value in values_of(EVERY_PLACE)] == [
        *("args.2", "args.--team", "args.--team#2", "args.-p", "args.NAME", "args.9"),
        *("env.WORD", "env.DASHED", "env.CONN", "env.ADDRESS"),
        *("url.login", "url.2", "url.a", "url.a#2", "url.token"),
        *("headers.Authorization", "headers.X-Team", "oauth.clientSecret"),
    ]


def test_with_every_value_moved_the_store_fills_the_declaration_in_as_it_was():
    extractor = SecretExtractor({})
    moved = extractor.extract("one", EVERY_PLACE, {value.id: "secret" for value in values_of(EVERY_PLACE)})
    assert values_of(moved) == []
    assert with_texts(moved, lambda text: REFERENCE.sub(lambda at: extractor.extracted[at[1]], text)) == EVERY_PLACE


def test_a_name_that_holds_another_value_or_that_something_refers_to_is_not_used():
    extractor = SecretExtractor({"ONE_KEY": "other"}, ["ONE_KEY_2"])
    assert extractor.extract("one", {"env": {"KEY": "word"}}, {"env.KEY": "secret"}) == {"env": {"KEY": "${ONE_KEY_3}"}}


def test_a_value_that_has_a_reference_inside_is_neither_proposed_nor_moved():
    config = {"env": {"API_KEY": "a${B}c"}}
    assert proposed(config) == {}
    with pytest.raises(Refusal):
        SecretExtractor({}).extract("one", config, {"env.API_KEY": "secret"})
