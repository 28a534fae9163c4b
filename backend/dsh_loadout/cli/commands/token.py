import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.output import say
from dsh_loadout.system import tokens
from dsh_loadout.wire.base import API


@click.command()
@click.option("--days", type=click.FloatRange(0, 365, min_open=True), default=30, show_default=True, help="Its life.")
def token(days: float) -> None:
    """Print a new bearer token for scripts.

    Keep it out of files: a model can read them.
    """
    client = connect()
    say(tokens.issue(client.home, days * tokens.DAY_SECONDS))
    say(f"The API is at {client.daemon.url}{API}", err=True)
