"""Holds what we know about an installed harness: how to launch it and how to load the bridge into it."""
