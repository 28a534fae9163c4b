import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import click
import msgspec

from dsh_loadout.cli.client import Client, connect, running
from dsh_loadout.cli.commands.serve import make_way, no_open_option, port_option
from dsh_loadout.cli.output import say
from dsh_loadout.harness.link import bridge_row, is_loadable, linked_row
from dsh_loadout.harness.runtime import harness_command
from dsh_loadout.system.daemon_discovery import find_daemon
from dsh_loadout.system.daemon_lock import require_free
from dsh_loadout.system.home import Home
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetLinked
from dsh_loadout.wire.rows import HarnessRow

HARNESS_PORT = 3080


@click.command()
@no_open_option
@port_option
@click.argument("harness_options", nargs=-1, type=click.UNPROCESSED, metavar="[-- DSH WEB OPTIONS]")
def up(no_open: bool, port: int | None, harness_options: tuple[str, ...]) -> None:
    """Start the console and the harness's web interface together.

    The bridge is attached for this run only. What follows `--` goes to `dsh web`.
    """
    home = Home.from_environment()
    make_way(home, port)
    was_running = running(home) is not None
    # The harness's other variables are the user's own business. The official runtime insists on this one.
    environment = {**os.environ, "DSH_HOME": str(home.dsh)}
    command = [*harness_command(environment), "web"]
    client = connect(port)
    try:
        with _bridge_options(client) as attach:
            say(f"dsh-loadout: {client.page_address()}")
            options = [*attach, *harness_options, *_port_options(harness_options), *(["--no-open"] if no_open else [])]
            status = _run([*command, *options], environment)
    finally:
        if not was_running:
            _stop_if_unused(home)
    sys.exit(status)


@contextlib.contextmanager
def _bridge_options(client: Client) -> Iterator[list[str]]:
    """Yields the `dsh` options that attach the bridge.

    The harness must only ever see one row for the bridge, so a linked row is used if there is one.
    """
    if row := linked_row(client.home.patch_file):
        if not is_loadable(row):
            client.post("set-linked", SetLinked(True), Outcome)
        yield []
        return
    with tempfile.TemporaryDirectory(prefix="up-", dir=client.home.root) as folder:
        patch = os.path.join(folder, "bridge.yml")
        with open(patch, "wb") as file:
            file.write(msgspec.json.encode([{"insert": [bridge_row()]}]))
        yield ["--patch", patch]


def _port_options(given: tuple[str, ...]) -> list[str]:
    """Returns options that pick a free port, if no port was given and the harness's usual one is taken."""
    try:
        if not any(option.partition("=")[0] == "--port" for option in given):
            require_free(HARNESS_PORT)
    except Refusal:
        return ["--port", "0"]
    return []


def _run(command: list[str], environment: dict[str, str]) -> int:
    with subprocess.Popen(command, env=environment) as harness:
        asked: list[int] = []

        def pass_on(number: int, frame: object) -> None:
            asked.append(number)
            harness.terminate()

        for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            signal.signal(number, pass_on)
        status = harness.wait()
    return 0 if asked else status


def _stop_if_unused(home: Home) -> None:
    with contextlib.suppress(Refusal):
        if record := find_daemon(home):
            client = Client(home, record)
            if not client.get("harnesses", list[HarnessRow]):
                client.stop()
