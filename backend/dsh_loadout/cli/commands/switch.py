import os
from typing import get_args

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import needless_yes
from dsh_loadout.wire.base import KINDS, Kind, Switchable
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetEnabled


def _switch(name: str, enabled: bool) -> click.Command:
    @click.command(name, help=f"Switch suites, resources or tools {'on' if enabled else 'off'}, by name or id.")
    @click.argument("kind", type=click.Choice(get_args(Switchable)))
    @click.argument("names", nargs=-1, required=True, metavar="NAME...")
    @click.option(
        "--workspace", metavar="DIR", type=click.Path(resolve_path=True), help="Only in this workspace's scope."
    )
    @click.option("--preset", metavar="NAME", help="Only in this preset.")
    @click.option("--kind", "only", type=click.Choice(KINDS), help="For suites: only their resources of this kind.")
    @needless_yes
    def command(
        kind: Switchable, names: tuple[str, ...], workspace: str | None, preset: str | None, only: Kind | None
    ) -> None:
        request = SetEnabled(kind, list(names), enabled, workspace, preset, only, environment=dict(os.environ))
        print_outcome(connect().post("set-enabled", request, Outcome))

    return command


enable, disable = _switch("enable", True), _switch("disable", False)
