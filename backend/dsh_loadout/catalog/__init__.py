"""Finds suites and resources in a folder. Reading never raises: a fault becomes a problem on its item."""
