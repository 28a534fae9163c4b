"""Keeps the end of a server's stderr, which explains why it exited."""

import asyncio
from collections.abc import Callable

KEPT_CHARACTERS = 8 * 1024
CHUNK_BYTES = 256 * 1024
# A server that pours out text is made to wait, so that it slows nobody but itself.
PAUSE_SECONDS = 0.01
# What a dying process last wrote may reach us just after the news of its death.
FINAL_OUTPUT_SECONDS = 0.2


async def follow_stderr(stream: asyncio.StreamReader, keep: Callable[[str], None]) -> None:
    """Reads stderr until it closes, and calls `keep` with the latest tail whenever there is more."""
    kept = ""
    while chunk := await stream.read(CHUNK_BYTES):
        text = kept + chunk.decode(errors="replace")
        # Cut at a line's end, since half a secret would no longer be recognised.
        kept = text if len(text) <= KEPT_CHARACTERS else text[-KEPT_CHARACTERS:].partition("\n")[2]
        keep(kept)
        if len(chunk) > KEPT_CHARACTERS:
            await asyncio.sleep(PAUSE_SECONDS)
