import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.commands.listing import kind_argument
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.wire.base import Listing
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetEnabled


def _switch(name: str, enabled: bool) -> click.Command:
    @click.command(name, help=f"Switch suites or resources {'on' if enabled else 'off'}, by name or id.")
    @kind_argument
    @click.argument("names", nargs=-1, required=True, metavar="NAME...")
    def command(kind: Listing, names: tuple[str, ...]) -> None:
        print_outcome(connect().post("set-enabled", SetEnabled(kind, list(names), enabled), Outcome))

    return command


enable, disable = _switch("enable", True), _switch("disable", False)
