"""Shows a long operation's real progress on stderr, and turns Ctrl-C into its cancellation."""

import contextlib
import os
from concurrent.futures import Future, ThreadPoolExecutor, wait

import msgspec
from msgspec.structs import replace

from dsh_loadout.cli.client import Client, Reply
from dsh_loadout.wire.base import API
from dsh_loadout.wire.live import Changes
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.replies import Done, Outcome
from dsh_loadout.wire.requests import Named, Tracked
from dsh_loadout.wire.rows import OperationRow

# Work that ends sooner shows nothing.
QUIET_SECONDS = 0.2
FRAME_SECONDS = 0.05


def post_tracked(client: Client, route: str, request: Tracked) -> Outcome:
    return with_progress(client, route, request, Outcome)


def with_progress(client: Client, route: str, request: Tracked, reply: type[Reply]) -> Reply:
    ticket = os.urandom(8).hex()
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(client.post, route, replace(request, ticket=ticket), reply)
        try:
            if not wait([answer], QUIET_SECONDS).done:
                _show(client, ticket, answer)
            return answer.result()
        except KeyboardInterrupt:
            for row in client.get("operations", list[OperationRow]):
                if row.ticket == ticket:
                    with contextlib.suppress(Refusal):  # It has just finished.
                        client.post("operations/cancel", Named(row.id), Done)
            return answer.result()


def _show(client: Client, ticket: str, answer: Future[Reply]) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
    from websockets.exceptions import WebSocketException
    from websockets.sync.client import connect

    console, shown = Console(stderr=True), None
    address = f"{client.daemon.url.replace('http', 'ws', 1)}{API}live?tables=operations"
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
    with (
        # If the daemon goes away, the request itself says so.
        contextlib.suppress(OSError, WebSocketException),
        client.token() as token,
        connect(address, additional_headers={"Authorization": f"Bearer {token}"}, proxy=None, max_size=None) as socket,
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        task = bar.add_task("starting", total=None)
        while not answer.done():
            try:
                changes = msgspec.json.decode(socket.recv(FRAME_SECONDS), type=Changes)
            except TimeoutError:
                continue
            for row in changes.put:
                if isinstance(row, OperationRow) and row.ticket == ticket and (progress := row.progress):
                    if progress.step != shown:
                        shown = progress.step
                        bar.remove_task(task)
                        task = bar.add_task(shown, total=progress.total)
                        if not console.is_terminal:
                            console.print(f"{shown}...")
                    bar.update(task, completed=progress.done, total=progress.total)
