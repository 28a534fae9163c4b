import os

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.output import counted, json_option, print_json, print_problems, print_table, say
from dsh_loadout.wire.kinds import KINDS, TRAITS
from dsh_loadout.wire.workspaces import Loadout


@click.command()
@click.argument("folder", metavar="[DIR]", default=".")
@click.option("--preset", metavar="NAME", help="With this preset in place of the scope.")
@json_option
def explain(folder: str, preset: str | None, as_json: bool) -> None:
    """Show what a session in a folder gets, and why the rest is left out."""
    loadout = connect().get("explain", Loadout, workspace=os.path.abspath(folder), preset=preset or "")
    if as_json:
        print_json(loadout)
        return
    say(f"A session in {loadout.workspace} gets, for about {counted(loadout.tokens, 'token')} in each request:")
    say(f"  {counted(len(loadout.skills), 'skill')}: {', '.join(loadout.skills)}".rstrip(": "))
    commands = ", ".join(f"/{name}" for name in loadout.commands)
    say(f"  {counted(len(loadout.commands), 'command')}: {commands}".rstrip(": "))
    say(f"  {counted(len(loadout.tools), 'tool')}: {', '.join(loadout.tools)}".rstrip(": "))
    for kind in KINDS:
        if TRAITS[kind].is_per_session and (names := [item.name for item in loadout.included if item.kind == kind]):
            say(f"  {kind}: {', '.join(names)}")
    if loadout.on_demand:
        say(f"  on demand: {', '.join(item.name for item in loadout.on_demand)}")
    if loadout.harness_tools:
        say(f"  and from the harness's own servers: {', '.join(loadout.harness_tools)}")
    if loadout.scope:
        say(f"Its scope is {loadout.scope}.")
    for item in loadout.included:
        if item.shadows:
            say(f"{item.name} comes from {item.origin}, and shadows that of {', '.join(item.shadows)}.")
    print_problems(*loadout.problems)
    if loadout.excluded:
        say("")
        print_table(["LEFT OUT", "KIND", "WHY"], ([item.name, item.kind, item.reason] for item in loadout.excluded))
