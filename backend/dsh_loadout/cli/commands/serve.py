import click

from dsh_loadout.cli.client import Client, running
from dsh_loadout.cli.output import say
from dsh_loadout.system.daemon_discovery import find_daemon, port_of
from dsh_loadout.system.daemon_lock import claim, require_free
from dsh_loadout.system.environment import erase_initial_environment
from dsh_loadout.system.home import Home
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="The console's port. By default, its last one."
)
no_open_option = click.option("--no-open", is_flag=True, help="Only print the address; do not open a browser.")


@click.command()
@no_open_option
@port_option
@click.option("--on-demand", is_flag=True, hidden=True, help="Say nothing, and exit when idle. For clients.")
def serve(no_open: bool, port: int | None, on_demand: bool) -> None:
    """Run the console, with or without a harness.

    If it is running already, this opens its page and returns.
    """
    home = Home.from_environment()

    def announce() -> None:
        if on_demand:
            return
        record = find_daemon(home)
        if record is None:
            raise Fault.DAEMON_DOWN.refusal(home.lock_file, reason=Phrase.LOCK_HELD)
        client = Client(home, record)
        say(f"dsh-loadout: {client.page_address()}")
        if not no_open:
            click.launch(client.page_address())

    make_way(home, port)
    with claim(home, port) as listener:
        if listener is None:
            announce()
            return
        erase_initial_environment()
        from dsh_loadout.web.server import run

        run(home, listener, on_demand=on_demand, ready=announce)


@click.command()
def stop() -> None:
    """Stop the daemon.

    Running harnesses leave it down. A new harness or command starts it again.
    """
    home = Home.from_environment()
    if record := find_daemon(home):
        Client(home, record).stop()
    say("Stopped." if record else "It was not running.")


def make_way(home: Home, port: int | None) -> None:
    """Ends a daemon that is older than we are, or that is not on the port that was asked for."""
    client = running(home)
    if port and not (client and port_of(client.daemon) == port):
        require_free(port)
        if client:
            client.stop()
