from typing import get_args

import pytest

from dsh_loadout.wire.kinds import KINDS, TRAITS, Counts, DocumentKind, OnDemandKind, ServerKind
from dsh_loadout.wire.sharing import ImportKind


@pytest.mark.parametrize(
    ("trait", "kinds"), [("is_document", DocumentKind), ("is_server", ServerKind), ("can_be_on_demand", OnDemandKind)]
)
def test_a_type_that_names_some_kinds_names_those_with_its_trait(trait, kinds):
    assert {kind for kind in KINDS if getattr(TRAITS[kind], trait)} == set(get_args(kinds))


def test_a_suite_counts_every_kind():
    assert Counts.__struct_fields__ == KINDS


def test_the_kinds_that_the_page_offers_to_import_are_those_that_can_be():
    assert {kind for kind in KINDS if TRAITS[kind].is_importable} == set(KINDS) & set(get_args(ImportKind))
