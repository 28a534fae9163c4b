"""Measures the product through each of its interfaces. Nothing here passes or fails."""
