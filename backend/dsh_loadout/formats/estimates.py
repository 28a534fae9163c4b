"""Estimates the tokens that the harness sends for a skill, a tool or a server."""

import html

CATALOG_DESCRIPTION_CHARACTERS = 500
# Closer to DeepSeek's tokenizer than a count of characters is, above all in Chinese.
BYTES_PER_TOKEN = 4
TOOL_FRAME_BYTES = len('{"name": "", "description": "", "parameters": }')
# What the harness sends once there is any skill, and once any server has resources: three tools and a paragraph.
SKILL_CATALOG_TOKENS = 170
RESOURCE_TOOLS_TOKENS = 310


def text_tokens(text: str) -> int:
    return round(len(text.encode()) / BYTES_PER_TOKEN)


def instructions_tokens(mount: str, instructions: str) -> int:
    return text_tokens(instructions and f"### MCP server: {mount}\n\n{instructions}\n\n")


def skill_tokens(name: str, description: str) -> int:
    """Estimates the tokens that a skill's line in the catalog adds to every request."""
    return text_tokens(catalog_line(name, description))


def catalog_line(name: str, description: str) -> str:
    if len(description) > CATALOG_DESCRIPTION_CHARACTERS:
        description = description[: CATALOG_DESCRIPTION_CHARACTERS - 3] + "..."
    return f"- `{name}`: {html.escape(description, quote=False)}\n"


def tool_tokens(name: str, description: str, schema: bytes) -> int:
    """Estimates the tokens that a tool adds to every request.

    The provider writes its JSON with a space after each separator.
    """
    spaces = schema.count(b'":') + schema.count(b',"')
    return (len(name) + len(description.encode()) + len(schema) + spaces + TOOL_FRAME_BYTES) // BYTES_PER_TOKEN
