import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetLinked


@click.command()
def link() -> None:
    """Add the bridge to every harness profile."""
    print_outcome(connect().post("set-linked", SetLinked(True), Outcome))


@click.command()
def unlink() -> None:
    """Remove the bridge, leaving the patch file as it was before."""
    print_outcome(connect().post("set-linked", SetLinked(False), Outcome))
