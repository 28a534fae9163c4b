"""The daemon's own end, which a route may ask for and every socket must hear of."""

import asyncio


class Lifetime:
    """When it ended `on_purpose`, running harnesses leave the daemon down."""

    def __init__(self) -> None:
        self.over = asyncio.Event()
        self.on_purpose = False

    def end(self, on_purpose: bool) -> None:
        self.on_purpose |= on_purpose
        self.over.set()
