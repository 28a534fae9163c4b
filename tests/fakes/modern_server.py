"""A server made with the official SDK that refuses the old handshake, so only the 2026 protocol reaches it."""

from mcp import MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import METHOD_NOT_FOUND


async def refuse_the_handshake(context, call_next):
    if context.method == "initialize":
        raise MCPError(METHOD_NOT_FOUND, "There is no handshake")
    return await call_next(context)


server = MCPServer("modern", middleware=[refuse_the_handshake])


@server.tool()
async def grow(context: Context) -> str:
    server.add_tool(lambda: "new", name="grown")
    await context.notify_tools_changed()
    return "grown"


server.run()
