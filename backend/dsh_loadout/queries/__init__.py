"""Reads what the daemon knows, for the page and the command line. Nothing here stores a change."""
