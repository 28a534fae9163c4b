import os

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.output import counted, json_option, print_json, print_table, say
from dsh_loadout.wire.replies import Loadout


@click.command()
@click.argument("folder", metavar="[DIR]", default=".")
@json_option
def explain(folder: str, as_json: bool) -> None:
    """Show what a session in a folder gets, and why the rest is left out."""
    loadout = connect().get("explain", Loadout, workspace=os.path.abspath(folder))
    if as_json:
        print_json(loadout)
        return
    say(f"A session in {loadout.workspace} gets, for about {counted(loadout.tokens, 'token')} in each request:")
    say(f"  {counted(len(loadout.skills), 'skill')}: {', '.join(loadout.skills)}".rstrip(": "))
    commands = ", ".join(f"/{name}" for name in loadout.commands)
    say(f"  {counted(len(loadout.commands), 'command')}: {commands}".rstrip(": "))
    say(f"  {counted(len(loadout.tools), 'tool')}: {', '.join(loadout.tools)}".rstrip(": "))
    if loadout.excluded:
        say("")
        print_table(["LEFT OUT", "KIND", "WHY"], ([item.name, item.kind, item.reason] for item in loadout.excluded))
