"""Signals the daemon's end, which a route may ask for and every socket must hear of."""

import asyncio


class Lifetime:
    """Says when the daemon is to end. If that is `on_purpose`, running harnesses leave it down."""

    def __init__(self) -> None:
        self.over = asyncio.Event()
        self.on_purpose = False

    def end(self, on_purpose: bool) -> None:
        self.on_purpose |= on_purpose
        self.over.set()
