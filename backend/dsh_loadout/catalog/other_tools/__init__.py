"""Reads what other clients and plugins have stored, and never writes there."""
