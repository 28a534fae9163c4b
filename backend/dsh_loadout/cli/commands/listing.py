from typing import get_args

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.output import json_option, print_json, print_problems, print_table
from dsh_loadout.wire.kinds import Listable
from dsh_loadout.wire.rows import DaemonRow, ResourceRow, SuiteRow


@click.command("list")
@click.argument("kind", type=click.Choice(get_args(Listable)))
@json_option
def list_rows(kind: Listable, as_json: bool) -> None:
    """List the suites on offer, or your resources of one kind."""
    client = connect()
    rows = (
        client.get("suites", list[SuiteRow])
        if kind == "suites"
        else client.get("resources", list[ResourceRow], kind=kind)
    )
    problems = client.get("daemon", DaemonRow).problems
    if as_json:
        print_json(rows)
    else:
        header = (
            ["ID", "STATE", "TOKENS", "DESCRIPTION"] if kind == "suites" else ["NAME", "STATE", "FROM", "DESCRIPTION"]
        )
        print_table(header, map(_cells, rows))
        problems += [problem for row in rows for problem in row.problems]
    print_problems(*problems)


def _cells(row: SuiteRow | ResourceRow) -> list[object]:
    if isinstance(row, ResourceRow):
        return [
            row.name,
            row.service.health if row.service and row.status == "on" else row.status,
            row.origin,
            row.description,
        ]
    absent = "remote" if row.remote else "available" if row.installable else "invalid"
    return [
        row.id,
        ("update" if row.update else "on" if row.enabled else "off") if row.installed else absent,
        row.tokens,
        row.description,
    ]
