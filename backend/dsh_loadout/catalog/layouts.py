"""Where each client keeps a suite's parts. To read another client's suites, add its row."""

from msgspec import Struct

from dsh_loadout.wire.base import Kind


class Place(Struct, frozen=True):
    """A kind's `defaults` are read unless the manifest declares that kind and its declaration `replaces` them."""

    defaults: tuple[str, ...]
    first_only: bool = False
    replaces: bool = True


class Layout(Struct, frozen=True):
    id: str
    manifests: tuple[str, ...]
    catalogs: tuple[str, ...]
    places: dict[Kind, Place]


# What a manifest or a catalog entry calls each kind.
MANIFEST_KEYS: dict[Kind, str] = {
    "skills": "skills",
    "commands": "commands",
    "personas": "agents",
    "mcp": "mcpServers",
    "lsp": "lspServers",
    "hooks": "hooks",
}

_USUAL: dict[Kind, Place] = {
    "skills": Place(("SKILL.md", "skills")),
    "commands": Place(("commands",)),
    "personas": Place(("agents",)),
    "mcp": Place(("mcp.json", ".mcp.json"), first_only=True),
    "lsp": Place((".lsp.json", "lsp.json"), first_only=True),
    "hooks": Place(("hooks/hooks.json", "hooks.json"), first_only=True),
}

CLAUDE_CODE = Layout(
    "claude-code",
    manifests=(".claude-plugin/plugin.json",),
    catalogs=(".claude-plugin/marketplace.json",),
    places=_USUAL
    | {
        "skills": Place(("SKILL.md", "skills"), replaces=False),
        "mcp": Place((".mcp.json", "mcp.json"), first_only=True, replaces=False),
    },
)
SKILL_COLLECTION = Layout("skill-collection", manifests=(), catalogs=("marketplace.json",), places=_USUAL)

# In order of precedence. The last one needs no manifest.
LAYOUTS = (CLAUDE_CODE, SKILL_COLLECTION)

# The folders that are read where they stand, and belong to no suite.
AGENTS_FOLDER: dict[Kind, Place] = _USUAL | {
    "skills": Place(("skills",)),
    "mcp": Place(("mcp.json",)),
    "lsp": Place(("lsp.json",)),
    "hooks": Place(("hooks/hooks.json", "hooks.json")),
}
HARNESS_FOLDER: dict[Kind, Place] = {"skills": Place(("skills",))}
