"""Makes and takes apart ids, and the keys of switches.

A suite is `<source>/<suite>`, and a resource `<kind>:<holder>/<name>`. Either id is also the key of its own switch.
"""

from typing import NamedTuple
from urllib.parse import quote, unquote

# The holders that are not suites. A project's has its path after it.
USER, HARNESS, PROJECT = "@user", "@harness", "@project:"
# What the public routes, and the market plugin, call the holder of the user's servers.
USERS_SUITE = "@user-mcp/user-mcp"
_TOOL_PREFIX = "tools:"


class Id(NamedTuple):
    kind: str
    holder: str
    name: str


def make_id(kind: str, holder: str, name: str) -> str:
    return f"{kind}:{holder}/{name}"


def parse_id(key: str) -> Id:
    """Splits an id, and accepts any text. A server's name may have a slash in it, except in a project."""
    kind, _, rest = key.partition(":")
    steps = rest.split("/")
    length = -1 if rest.startswith(PROJECT) else 1 if steps[0] in (USER, HARNESS) else 2
    return Id(kind, "/".join(steps[:length]), "/".join(steps[length:]))


def without_kind(key: str) -> str:
    return key.partition(":")[2]


def source_of(suite_id: str) -> str:
    return suite_id.partition("/")[0]


def without_source(suite_id: str) -> str:
    return suite_id.partition("/")[2]


def kind_key(suite_id: str, kind: str) -> str:
    """Returns the key of a suite's switch for all its resources of one kind."""
    return f"{suite_id}#{kind}"


def tool_key(server_id: str, tool: str) -> str:
    """Returns the key of a tool's switch.

    The key holds the server's name for the tool, so it stays valid whatever the model's name for the tool is.
    """
    return f"{_TOOL_PREFIX}{server_id}#{quote(tool, safe='')}"


def parse_tool_key(key: str) -> tuple[str, str] | None:
    if not key.startswith(_TOOL_PREFIX):
        return None
    server_id, _, tool = key.removeprefix(_TOOL_PREFIX).rpartition("#")
    return server_id, unquote(tool)


def subject_of(switch: str) -> str:
    """Returns the id of the suite or the resource that a switch belongs to."""
    if tool := parse_tool_key(switch):
        return tool[0]
    return switch if ":" in switch else switch.partition("#")[0]


def holder_of(switch: str) -> str:
    subject = subject_of(switch)
    return parse_id(subject).holder if ":" in subject else subject
