"""Commits every change that a user can make. The page and the command line call the same functions."""
