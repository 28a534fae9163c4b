from typing import Literal, get_args

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import ignored_yes_option, preset_option, workspace_option
from dsh_loadout.wire.kinds import KINDS, Kind, OnDemandKind, Switchable
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetEnabled, SetOnDemand

names_argument = click.argument("names", nargs=-1, metavar="NAME...")
all_option = click.option("--all", "is_all", is_flag=True, help="The whole kind, in place of names.")


def _switch(name: str, enabled: bool) -> click.Command:
    @click.command(name, help=f"Switch suites, resources or tools {'on' if enabled else 'off'}, by name or id.")
    @click.argument("kind", type=click.Choice(get_args(Switchable)))
    @names_argument
    @all_option
    @workspace_option
    @preset_option
    @click.option("--kind", "only", type=click.Choice(KINDS), help="For suites: only their resources of this kind.")
    @ignored_yes_option
    def command(
        kind: Switchable,
        names: tuple[str, ...],
        is_all: bool,
        workspace: str | None,
        preset: str | None,
        only: Kind | None,
    ) -> None:
        request = SetEnabled(
            kind=kind, names=_meant(names, is_all), enabled=enabled, workspace=workspace, preset=preset, only=only
        )
        print_outcome(connect().post("set-enabled", request, Outcome))

    return command


enable, disable = _switch("enable", True), _switch("disable", False)


@click.command("on-demand")
@click.argument("kind", type=click.Choice([*get_args(OnDemandKind), "suites"]))
@names_argument
@all_option
@workspace_option
@preset_option
@ignored_yes_option
def on_demand(
    kind: Literal[OnDemandKind, "suites"],
    names: tuple[str, ...],
    is_all: bool,
    workspace: str | None,
    preset: str | None,
) -> None:
    """Leave these out of requests, for the model to find when it needs them. With --all, what is off stays off."""
    request = SetOnDemand(_meant(names, is_all), kind, workspace, preset)
    print_outcome(connect().post("set-on-demand", request, Outcome))


def _meant(names: tuple[str, ...], is_all: bool) -> list[str] | Literal["all"]:
    if bool(names) == is_all:
        raise click.UsageError("Give either names or --all.")
    return "all" if is_all else list(names)
