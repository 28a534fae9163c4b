import pytest

from dsh_loadout.formats.ids import holder_of, kind_key, make_id, parse_id, subject_of, tool_key


@pytest.mark.parametrize(
    "parts",
    [
        ("skills", "shop/kit", "deploy"),
        ("skills", "shop/@skills", "deploy"),
        ("mcp", "shop/kit", "@acme/tool#2"),
        ("mcp", "@user", "io.acme/tool"),
        ("hooks", "@project:/home/a b/c:d", "1f2e"),
    ],
)
def test_an_id_and_the_keys_of_its_switches_give_back_their_parts(parts):
    key = make_id(*parts)
    assert parse_id(key) == parts
    assert {(subject_of(switch), holder_of(switch)) for switch in (key, tool_key(key, "a#b:c/d"))} == {(key, parts[1])}


def test_a_suites_switches_belong_to_it():
    assert {holder_of(switch) for switch in ("shop/kit", kind_key("shop/kit", "mcp"))} == {"shop/kit"}
