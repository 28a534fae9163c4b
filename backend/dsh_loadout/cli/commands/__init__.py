"""Holds one module per command, or per group of related commands. Each is imported only when it is needed."""
