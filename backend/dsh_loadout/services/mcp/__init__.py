"""Connects to MCP servers through the official SDK.

The SDK costs more to load than the rest of the daemon. Only `connection`, `stdio`, `remote`, `listing` and `oauth`
import it, and they are loaded through `sdk.loaded()` when a server is first needed.
"""
