"""Reaches a server or the harness's model for the user, and changes no configuration."""
