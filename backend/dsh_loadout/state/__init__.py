"""Holds what the daemon knows. Each table has one owner here, which prunes it and signals its changes."""
