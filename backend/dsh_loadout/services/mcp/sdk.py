"""Loads the MCP SDK on first need, in a thread, so that the daemon starts fast and never stalls for it."""

import asyncio
import importlib

_loaded = False


async def loaded() -> None:
    global _loaded
    if not _loaded:
        # It imports every other module that needs the SDK.
        await asyncio.to_thread(importlib.import_module, "dsh_loadout.services.mcp.connection")
        _loaded = True
