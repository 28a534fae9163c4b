import time

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import describe, print_outcome
from dsh_loadout.cli.output import json_option, print_rows
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Undo
from dsh_loadout.wire.rows import OperationRow


@click.command()
@json_option
def history(as_json: bool) -> None:
    """List recent operations, newest first."""
    print_rows(connect().get("operations", list[OperationRow]), ["ID", "WHEN", "RESULT", "OPERATION"], _cells, as_json)


@click.command()
@click.argument("operation_id", metavar="[ID]", required=False)
def undo(operation_id: str | None) -> None:
    """Take back one operation; by default, the latest."""
    print_outcome(connect().post("undo", Undo(operation_id), Outcome))


@click.command()
def restore() -> None:
    """Replace a damaged state file with the last good one."""
    print_outcome(connect().post("restore", None, Outcome))


def _cells(row: OperationRow) -> list[object]:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(row.at))
    return [row.id, when, row.phase, describe(row) + (f": {row.problem.message}" if row.problem else "")]
