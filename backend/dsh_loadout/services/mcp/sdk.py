"""Loads the MCP SDK on first need, in a thread, so that the daemon starts fast and never stalls for it."""

import asyncio
import importlib

_MODULES = ("dsh_loadout.services.mcp.connection", "dsh_loadout.services.mcp.oauth")
_loaded = False


async def loaded() -> None:
    global _loaded
    if not _loaded:
        for module in _MODULES:
            await asyncio.to_thread(importlib.import_module, module)
        _loaded = True
