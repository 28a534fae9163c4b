"""Runs and queries language servers."""
