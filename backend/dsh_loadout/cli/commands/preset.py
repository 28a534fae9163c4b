import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import ignored_yes_option, json_option, print_rows, read_stdin
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.workspaces import CreatePreset, Overview, PresetText, RenamePreset, UsePreset

_FOLDER = click.Path(resolve_path=True)


@click.group()
def preset() -> None:
    """Keep named selections. `enable` and `disable` change one with --preset."""


@preset.command("list")
@json_option
def list_presets(as_json: bool) -> None:
    """List the presets."""
    presets = connect().get("workspaces", Overview).presets
    print_rows(presets, ["NAME", "TOKENS"], lambda item: [item.name, item.tokens], as_json)


@preset.command()
@click.argument("name")
@click.option("--workspace", metavar="DIR", type=_FOLDER, help="Start from this workspace's scope.")
@ignored_yes_option
def create(name: str, workspace: str | None) -> None:
    """Make a preset, by default of all that you have now."""
    print_outcome(connect().post("presets/create", CreatePreset(name, workspace=workspace), Outcome))


@preset.command()
@click.argument("name")
@click.argument("new_name")
@ignored_yes_option
def duplicate(name: str, new_name: str) -> None:
    """Make a preset from another."""
    print_outcome(connect().post("presets/create", CreatePreset(new_name, preset=name), Outcome))


@preset.command()
@click.argument("name")
@click.argument("new_name")
@ignored_yes_option
def rename(name: str, new_name: str) -> None:
    """Rename a preset."""
    print_outcome(connect().post("presets/rename", RenamePreset(name, new_name), Outcome))


@preset.command()
@click.argument("name")
@ignored_yes_option
def delete(name: str) -> None:
    """Delete a preset. Sessions that use it keep their copies."""
    print_outcome(connect().post("presets/delete", Named(name), Outcome))


@preset.command()
@click.argument("name")
def copy(name: str) -> None:
    """Print a preset as text."""
    click.echo(connect().get("presets/text", PresetText, preset=name).text)


@preset.command()
@click.argument("name", required=False)
@ignored_yes_option
def paste(name: str | None) -> None:
    """Make a preset from the text, or the scope file, on stdin."""
    request = CreatePreset(name, text=read_stdin())
    print_outcome(connect().post("presets/create", request, Outcome))


@preset.command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=_FOLDER)
@ignored_yes_option
def use(name: str, folder: str) -> None:
    """Use a preset as a workspace's scope."""
    print_outcome(connect().post("presets/use", UsePreset(name, folder), Outcome))
