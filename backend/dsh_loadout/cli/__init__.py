"""Implements the command line, as a thin client of the daemon."""
