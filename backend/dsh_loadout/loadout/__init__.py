"""Decides what a session gets and what that costs. Nothing here keeps state or needs a daemon."""
