"""Records how the harness treats skills and commands, as far as our names depend on it."""

import os
from pathlib import Path

# The stock commands. Some belong to an agent preset, where they shadow ours without an error.
BUILT_IN_COMMANDS = frozenset({"compact", "export", "feedback", "goal", "permission", "plan"})
# The bridge's own command.
MCP_COMMAND = "mcp"
# The harness's words for the two skill folders that we read ourselves.
SCANNED_SOURCES = frozenset({"user-agents", "user-dsh"})
# The only skills of the harness's that the user's own outrank.
BUNDLED_SOURCE = "bundled"


def project_root(folder: str) -> Path:
    place = folder
    while not os.path.exists(os.path.join(place, ".git")):
        if (parent := os.path.dirname(place)) == place:
            return Path(folder)
        place = parent
    return Path(place)
