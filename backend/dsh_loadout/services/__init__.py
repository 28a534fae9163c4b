"""Runs or connects to servers and hooks on behalf of sessions."""
