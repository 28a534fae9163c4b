"""Lists where each client keeps a suite's parts. To read another client's suites, add its row."""

from msgspec import Struct

from dsh_loadout.wire.kinds import KINDS, TRAITS, Kind


class KindPaths(Struct, frozen=True):
    """Holds a kind's default paths.

    The `defaults` are read unless the manifest declares that kind and `replaces` is set.
    """

    defaults: tuple[str, ...]
    first_only: bool = False
    replaces: bool = True


class Dialect(Struct, frozen=True):
    """Holds the reading rules that differ by client.

    `skill_depth` is 2 where skills may be grouped in categories. With `closed_mcp`, an unknown field of a server in
    `mcp.json` is refused, because a field that we ignored might have been a restriction.
    """

    skill_depth: int = 2
    command_suffixes: tuple[str, ...] = (".md",)
    closed_mcp: bool = True


class Layout(Struct, frozen=True):
    id: str
    manifests: tuple[str, ...]
    catalogs: tuple[str, ...]
    places: dict[Kind, KindPaths]
    dialect: Dialect = Dialect()


NAMESPACE = "com.deepseek.harness"


def _first_of(*files: str, replaces: bool = True) -> KindPaths:
    return KindPaths(files, first_only=True, replaces=replaces)


def _client(name: str, folder: str, places: dict[Kind, KindPaths], dialect: Dialect | None = None) -> Layout:
    return Layout(
        name, (f"{folder}/plugin.json",), (f"{folder}/marketplace.json",), _USUAL | places, dialect or Dialect()
    )


_PLAIN = {kind: KindPaths((TRAITS[kind].path,)) for kind in KINDS}
_USUAL: dict[Kind, KindPaths] = _PLAIN | {
    "skills": KindPaths(("SKILL.md", "skills")),
    "mcp": _first_of("mcp.json", ".mcp.json"),
    "lsp": _first_of(".lsp.json", "lsp.json"),
    "hooks": _first_of("hooks/hooks.json", "hooks.json", replaces=False),
}
# A suite for several clients names other hooks for these, in place of the file that Claude Code reads.
_REPLACED_HOOKS = _first_of("hooks/hooks.json", "hooks.json")
_ADDED_SKILLS = KindPaths(("SKILL.md", "skills"), replaces=False)
_GITHUB: dict[Kind, KindPaths] = {
    "mcp": _first_of(".mcp.json", ".github/mcp.json", "mcp.json"),
    "lsp": _first_of("lsp.json", ".github/lsp.json", "lsp-config/servers.json", ".lsp.json"),
}

# Its manifest is `ROOT_MANIFEST` with a known `$schema`. Without one, that file is read as Claude Code's.
ROOT_MANIFEST = "plugin.json"
AGENT_PLUGIN = Layout(
    "agent-plugin-v1", (), (), {"skills": KindPaths(("skills",)), "mcp": KindPaths(("mcp.json",))}, Dialect(1)
)
# Read only when the manifest opts in to our namespace.
NAMESPACED: dict[Kind, KindPaths] = {
    "commands": KindPaths((f"{NAMESPACE}/commands",)),
    "personas": KindPaths((f"{NAMESPACE}/agents",)),
    "lsp": KindPaths((f"{NAMESPACE}/lsp.json",)),
    "hooks": KindPaths((f"{NAMESPACE}/hooks/hooks.json",)),
}
CLAUDE_CODE = _client(
    "claude-code",
    ".claude-plugin",
    {"skills": _ADDED_SKILLS, "mcp": _first_of(".mcp.json", "mcp.json", replaces=False)},
)
COPILOT = _client("github-copilot", ".github/plugin", _GITHUB)
SKILL_COLLECTION = Layout("skill-collection", (), ("marketplace.json",), _USUAL)
# The layout for resources that belong to no suite. It reads only the paths that its entry lists.
LOOSE = Layout("skill-collection", (), (), {"skills": KindPaths(()), "personas": KindPaths(())})

# In order of precedence, after `AGENT_PLUGIN`. The last one needs no manifest.
LAYOUTS = (
    _client("universal", ".plugin", _GITHUB),
    CLAUDE_CODE,
    _client(
        "cursor",
        ".cursor-plugin",
        {"mcp": _first_of("mcp.json"), "hooks": _REPLACED_HOOKS},
        Dialect(command_suffixes=(".md", ".mdc", ".markdown", ".txt"), closed_mcp=False),
    ),
    Layout(
        "kimi",
        ("kimi.plugin.json", ".kimi-plugin/plugin.json"),
        (".kimi-plugin/marketplace.json",),
        _USUAL | {"mcp": KindPaths(()), "hooks": KindPaths(())},
    ),
    Layout(
        "codex",
        (".codex-plugin/plugin.json",),
        (".agents/plugins/marketplace.json", ".agents/plugins/api_marketplace.json"),
        _USUAL | {"skills": _ADDED_SKILLS, "mcp": _first_of(".mcp.json", "mcp.json"), "hooks": _REPLACED_HOOKS},
    ),
    Layout("zcode", (".zcode-plugin/plugin.json",), (), _USUAL | {"mcp": _first_of(".mcp.json", replaces=False)}),
    _client("qoder", ".qoder-plugin", {"mcp": _first_of(".mcp.json", "mcp.json")}, Dialect(closed_mcp=False)),
    COPILOT,
    SKILL_COLLECTION,
)

# The folders that are read where they stand, and belong to no suite.
AGENTS_FOLDER: dict[Kind, KindPaths] = _PLAIN | {"hooks": KindPaths(("hooks/hooks.json", "hooks.json"))}
HARNESS_FOLDER: dict[Kind, KindPaths] = {"skills": KindPaths(("skills",))}
