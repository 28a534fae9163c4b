"""Wires the parts of one daemon together, publishes their changes, and keeps them in step with the files."""
