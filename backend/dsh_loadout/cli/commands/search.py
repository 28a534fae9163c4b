import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.output import json_option, print_rows
from dsh_loadout.wire.rows import SuiteRow


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@json_option
def search(words: tuple[str, ...], as_json: bool) -> None:
    """Search the suites on offer, and the resources inside them."""
    client = connect()
    found = client.get("suites/search", list[str], text=" ".join(words))
    by_id = {row.id: row for row in client.get("suites", list[SuiteRow])} if found else {}
    rows = [by_id[key] for key in found if key in by_id]
    print_rows(rows, ["ID", "DESCRIPTION"], lambda row: [row.id, row.description], as_json)
