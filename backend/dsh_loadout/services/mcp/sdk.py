"""Loads the MCP SDK on first need, in a thread, so that the daemon starts fast and never stalls for it."""

import asyncio
import importlib

from dsh_loadout.system.waiting import report_death
from dsh_loadout.wire.problems import Refusal

_loaded = False


async def loaded() -> None:
    """Returns once the SDK can be used. An import that fails is refused, and tried again by the next caller."""
    global _loaded
    if not _loaded:
        try:
            # It imports every other module that needs the SDK.
            await asyncio.to_thread(importlib.import_module, "dsh_loadout.services.mcp.connection")
        except Exception as error:
            # An install may be half done. Python would not look again for a file that it has once missed.
            importlib.invalidate_caches()
            raise Refusal(report_death("the MCP library", error)) from None
        _loaded = True
