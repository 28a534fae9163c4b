"""The servers that the daemon runs or reaches on behalf of sessions."""
