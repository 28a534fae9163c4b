from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.estimates import SKILL_CATALOG_TOKENS
from dsh_loadout.formats.selection import Selection, SelectionFilter
from dsh_loadout.loadout.costs import Ledger
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import judge


def entry(name, holder, tokens):
    owner, root = ("user", None) if holder.startswith("@") else ("suite", holder)
    return Entry(
        f"skills:{holder}/{name}",
        name,
        owner,
        holder,
        holder,
        Resource("skills", name, "", None),
        [],
        True,
        tokens,
        root,
        False,
        False,
    )


# Each sum of these costs can come about in one way only.
SHARED = [
    entry(name, holder, 2**at)
    for at, (name, holder) in enumerate(zip("abcde", ["@user", "s/x", "s/x", "s/y", "@user"], strict=True))
]
OWN = [replace(entry(name, "@project", 2**at), owner="project", project="/") for at, name in enumerate("bf", 5)]


def some(items):
    return st.lists(st.sampled_from(items))


@given(
    st.builds(
        Selection,
        st.sampled_from(["default", "whitelist", "blacklist"]),
        st.fixed_dictionaries({}, optional={"skills": some("abcdef"), "suites": some(["s/x", "s/y", "s/z"])}),
        on_demand=st.fixed_dictionaries({"skills": some("abcdef")}),
    ),
    st.dictionaries(st.sampled_from([each.id for each in SHARED + OWN]), st.sampled_from(["off", "on-demand"])),
    st.lists(st.sampled_from(OWN), unique_by=id),
)
def test_the_ledger_prices_exactly_what_the_resolver_sends(selection, switches, own):
    verdicts = list(judge(SHARED, own, switches, SelectionFilter(selection)))
    sent = sum(each.tokens for each, standing in verdicts if standing == "on")
    cost = Ledger(SHARED, switches, None).bill(own, SelectionFilter(selection)).cost
    assert cost.skills == (sent and sent + SKILL_CATALOG_TOKENS)
    assert bool(cost.on_demand) == any(standing == "on-demand" for _, standing in verdicts)
