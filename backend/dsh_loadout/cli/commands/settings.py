import click
import msgspec

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import ignored_yes_option, json_option, print_json, print_table
from dsh_loadout.formats.redaction import as_text
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetSettings
from dsh_loadout.wire.rows import DaemonRow


@click.command()
@click.argument("changes", nargs=-1, metavar="[NAME=VALUE]...")
@json_option
@ignored_yes_option
def settings(changes: tuple[str, ...], as_json: bool) -> None:
    """Show the settings, or change some. A VALUE of "default" restores one."""
    if changes:
        given = {
            name: None if value == "default" else value for name, _, value in (pair.partition("=") for pair in changes)
        }
        try:
            request = msgspec.convert(given, SetSettings, strict=False)
        except msgspec.ValidationError as error:
            raise Fault.BAD_REQUEST.refusal("settings", reason=error) from error
        print_outcome(connect().post("settings/set", request, Outcome))
        return
    daemon = connect().get("daemon", DaemonRow)
    if as_json:
        print_json(daemon.settings)
    else:
        rows = (
            [name, as_text(value), "" if name in daemon.changed_settings else "default"]
            for name, value in msgspec.to_builtins(daemon.settings).items()
        )
        print_table(["NAME", "VALUE", ""], rows)
