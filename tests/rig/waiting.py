"""Waits for something that another process will do. The bound is there to end a failing test, not to time anything."""

import time

PATIENCE_SECONDS = 30


def eventually(check):
    """Returns the first true result of `check`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
