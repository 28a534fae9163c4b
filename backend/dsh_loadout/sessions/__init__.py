"""Answers bridges: a session's plan, its hooks, its calls and its searches."""
