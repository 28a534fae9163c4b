"""Serves the daemon over HTTP and WebSockets."""
