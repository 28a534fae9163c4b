"""Verdicts, costs and the bridge's filters all say the same, for every kind, with no daemon."""

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.estimates import SKILL_CATALOG_TOKENS
from dsh_loadout.formats.selection import DEFERRABLE, PARTS, Selection
from dsh_loadout.formats.stored_state import ServerPolicy
from dsh_loadout.loadout.costs import PriceList
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.explanation import explain_verdicts
from dsh_loadout.loadout.narrowing import EntryIndex
from dsh_loadout.loadout.resolver import IN_SESSIONS, Resolver
from dsh_loadout.loadout.servers import PricedTool, ServerOffer, make_server
from dsh_loadout.wire.kinds import KINDS, TRAITS

SUITES = ["s/x", "s/y", "s/absent"]


def entry(kind, name, holder, tokens):
    owner = {"@user": "user", "@project": "project"}.get(holder, "suite")
    declaration = {"command": "none", "extensionToLanguage": {f".{name}": name}} if kind == "lsp" else None
    return Entry(
        id=f"{kind}:{holder}/{name}",
        name=name,
        owner=owner,
        holder=holder,
        origin=holder,
        resource=Resource(kind=kind, name=name, description="", path=None, declaration=declaration),
        problems=[],
        valid=True,
        tokens=tokens,
        root=holder if owner == "suite" else None,
        project="/" if owner == "project" else None,
        server=make_server(name, {"command": "none"}, ServerPolicy(), None, "") if kind == "mcp" else None,
    )


# Each sum of one kind's costs can come about in one way only.
HOLDERS = {"a": "@user", "b": "s/x", "c": "s/x", "d": "s/y", "e": "@user"}
SHARED = [entry(kind, name, HOLDERS[name], 2**at) for kind in KINDS for at, name in enumerate(HOLDERS)]
# Two suites may give a language server one name. A suite's MCP server loses a name that the user has.
SHARED += [entry("lsp", "b", "s/y", 0), replace(entry("mcp", "a", "s/y", 0), shadowed=True)]
IN_PROJECT = [entry(kind, name, "@project", 2**at) for kind in KINDS for at, name in enumerate("bf", 5)]
IDS = [each.id for each in SHARED + IN_PROJECT]


def offer_of(server):
    tools = {f"mcp__{server.name}__{n}": PricedTool(None, server.tokens * 1000**n) for n in range(2)}
    return ServerOffer(sent=tools, commands=[], withheld={}, instructions_tokens=0, has_resources=False, failure=None)


def some(items):
    return st.lists(st.sampled_from(items), unique_by=id, max_size=6)


selections = st.builds(
    Selection,
    mode=st.sampled_from(["default", "whitelist", "blacklist"]),
    names=st.fixed_dictionaries(
        {}, optional={part: some(SUITES if part == "suites" else list("abcdefg")) for part in PARTS}
    ),
    tools=st.fixed_dictionaries({}, optional={name: some([f"mcp__{name}__0", f"mcp__{name}__1"]) for name in "ab"}),
    hooks_off=some([key for key in IDS if key.startswith("hooks:")]),
    on_demand=st.fixed_dictionaries({}, optional={part: some(list("abcdef")) for part in DEFERRABLE}),
)
switches = st.dictionaries(st.sampled_from(IDS), st.sampled_from(["off", "on-demand"]), max_size=12)
cases = given(selections, switches, some(IN_PROJECT))


def expected_status(each, selection, switches, in_project):
    """Follows the manual's rules for one entry."""
    kind = each.resource.kind

    def admits(part, name):
        if selection.mode == "default" or part not in selection.names:
            return True
        return (name in selection.names[part]) == (selection.mode == "whitelist")

    if each.shadowed:
        return "shadowed"
    if switches.get(each.id) == "off":
        return "off"
    if kind == "hooks":
        return "left-out" if each.id in selection.hooks_off else "on"
    winners = [other.name for other in in_project if other.resource.kind == kind and switches.get(other.id) != "off"]
    if each.owner != "project" and each.name in winners:
        return "shadowed"
    if not admits(kind, each.name):
        return "left-out"
    if each.owner == "suite" and not admits("suites", each.holder):
        return "suite-left-out"
    is_asked = each.id in switches or each.name in selection.on_demand.get(kind, ())
    return "on-demand" if is_asked and TRAITS[kind].can_be_on_demand else "on"


@settings(max_examples=200)
@cases
def test_each_entry_has_the_status_that_the_manual_gives_it(selection, switches, in_project):
    verdicts = Resolver(EntryIndex(SHARED), in_project, switches, selection).judge()
    expected = {each.id: expected_status(each, selection, switches, in_project) for each in SHARED + in_project}
    assert {each.id: status for each, status in verdicts} == expected


@cases
def test_the_price_list_prices_exactly_what_is_sent(selection, switches, in_project):
    resolver = Resolver(EntryIndex(SHARED), in_project, switches, selection)
    included = explain_verdicts(resolver, offer_of, "scope").included
    sent = {kind: sum(each.tokens for each in included["on"] if each.kind == kind) for kind in KINDS}
    cost, tools = PriceList(SHARED, switches, offer_of).cost(resolver)
    no_shared = PriceList([], {}, offer_of).cost(
        Resolver(EntryIndex([]), [entry("personas", "p", "@project", 1)], {}, Selection())
    )
    assert cost.skills == (sent["skills"] and sent["skills"] + SKILL_CATALOG_TOKENS)
    assert cost.personas == (sent["personas"] and sent["personas"] + no_shared.cost.personas - 1)
    assert cost.mcp == sent["mcp"]
    assert ("lsp" in tools) == any(each.kind == "lsp" for each in included["on"])
    assert bool(cost.on_demand) == any(each.tokens for each in included["on-demand"])


@cases
def test_a_filter_by_name_admits_what_the_verdicts_give_a_session(selection, switches, in_project):
    resolver = Resolver(EntryIndex(SHARED), in_project, switches, selection)
    for each, status in resolver.judge():
        if each.resource.kind in ("skills", "commands", "mcp") and status not in ("off", "shadowed"):
            assert (each.name in resolver.admitted_names(each.resource.kind)) == (status in IN_SESSIONS), each.id


@cases
def test_a_name_that_only_the_harness_knows_goes_by_the_list(selection, switches, in_project):
    admitted = Resolver(EntryIndex(SHARED), in_project, switches, selection).admitted_names("skills")
    assert ("g" in admitted) == (expected_status(entry("skills", "g", "@user", 0), selection, {}, []) == "on")
