import time

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import (
    approve,
    json_option,
    preset_option,
    print_rows,
    print_table,
    say,
    workspace_option,
    yes_option,
)
from dsh_loadout.wire.budget import Found, Proposal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import SetOnDemand
from dsh_loadout.wire.rows import ResourceRow


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@workspace_option
@click.option("--limit", default=10, type=click.IntRange(1, 1000), show_default=True)
@json_option
def find(words: tuple[str, ...], workspace: str | None, limit: int, as_json: bool) -> None:
    """Search skills, personas and tools as the model does."""
    found = connect().get("find", list[Found], text=" ".join(words), workspace=workspace or "", limit=str(limit))
    print_rows(found, ["NAME", "KIND", "STATE", "DESCRIPTION"], _found_cells, as_json)


@click.command()
@click.argument("tokens", type=click.IntRange(0))
@workspace_option
@preset_option
@yes_option
def fit(tokens: int, workspace: str | None, preset: str | None, yes: bool) -> None:
    """Show what to put on demand so that a request grows by at most TOKENS, then do it."""
    client = connect()
    proposal = client.get("budget", Proposal, tokens=str(tokens), workspace=workspace or "", preset=preset or "")
    before, after = proposal.before.total(), proposal.after.total()
    if not proposal.moves:
        verdict = "which fits" if proposal.fits else "and on demand would save nothing"
        say(f"It costs about {before:,} tokens, {verdict}.")
        return
    print_table(
        ["NAME", "KIND", "TOKENS", "USES"],
        ([move.name, move.kind, move.tokens, move.usage.count if move.usage else 0] for move in proposal.moves),
    )
    say(f"From about {before:,} tokens to about {after:,}{'' if proposal.fits else ', which is the least it can be'}.")
    approve("Put these on demand?", yes)
    request = SetOnDemand([move.id for move in proposal.moves], None, workspace, preset)
    print_outcome(client.post("set-on-demand", request, Outcome))


@click.command()
@json_option
def usage(as_json: bool) -> None:
    """List what sessions have used, the most used first."""
    rows = connect().get("usage", list[ResourceRow])
    print_rows(rows, ["NAME", "KIND", "TOKENS", "USES", "LAST", "FAILED", "MEAN"], _used_cells, as_json)


def _found_cells(item: Found) -> list[object]:
    return [item.name, item.kind, "on-demand" if item.on_demand else "on", item.description]


def _used_cells(row: ResourceRow) -> list[object]:
    used = row.usage
    assert used
    last = time.strftime("%Y-%m-%d %H:%M", time.localtime(used.last))
    calls = [f"{used.failures / used.count:.0%}", f"{used.milliseconds / used.count:,.0f} ms"]
    return [row.name, row.kind, row.tokens, used.count, last, *(calls if row.kind == "mcp" else ["", ""])]
