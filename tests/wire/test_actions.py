from typing import get_args

from dsh_loadout.wire.actions import ACTIONS, EFFECTS, Note
from dsh_loadout.wire.replies import Effect
from dsh_loadout.wire.rows import Action


def test_every_action_effect_and_note_has_its_words():
    assert set(ACTIONS) == set(get_args(Action))
    assert set(EFFECTS) >= {*get_args(Effect), *get_args(Note)}
