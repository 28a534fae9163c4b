"""Writes a preset as text that can be copied."""

import json

from dsh_loadout.formats.selection import with_selection
from dsh_loadout.formats.stored_state import State
from dsh_loadout.state.lookup import find_preset


def preset_text(state: State, name: str) -> str:
    """Writes a preset as a scope file with a name, so that any scope file can be pasted in its place."""
    preset = state.presets[find_preset(state, name)]
    document = with_selection({"name": preset.name}, preset.selection)
    hooks = {"hooksOff": preset.selection.hooks_off} if preset.selection.hooks_off else {}
    return json.dumps(document | hooks, indent=2, ensure_ascii=False)
