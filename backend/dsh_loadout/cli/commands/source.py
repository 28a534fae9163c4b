import os
import sys

import click
from msgspec import UNSET

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.leftovers import keep_secrets_option, offer_to_forget
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import (
    approve,
    counted,
    ignored_yes_option,
    json_option,
    print_json,
    print_problems,
    print_table,
    say,
    yes_option,
)
from dsh_loadout.cli.progress import post_tracked
from dsh_loadout.wire.credentials import Credentials
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import AddSource, EditSource, Named, RefreshSource
from dsh_loadout.wire.rows import SourceRow, SuiteRow

SHORT_REVISION = 12


@click.group()
def source() -> None:
    """Add, list, refresh and remove sources of suites."""


@source.command()
@click.argument("location")
@click.option("--id", "source_id", help="What to call it. By default, what it calls itself.")
@click.option("--branch", help="A git branch or tag.")
@click.option("--sha256", help="The digest that an archive must have.")
@ignored_yes_option
def add(location: str, source_id: str | None, branch: str | None, sha256: str | None) -> None:
    """Add a git URL, owner/repo, folder or archive. Nothing is installed yet."""
    client = connect()
    request = AddSource(location=_whole(location), id=source_id, branch=branch, sha256=sha256)
    outcome = post_tracked(client, "sources/add", request)
    print_outcome(outcome)
    for row in client.get("sources", list[SourceRow]):
        if outcome.operation and [row.id] == outcome.operation.subjects:
            say(f"It offers {counted(row.suites, 'suite')}: see `dsh-loadout list suites`.")
            print_problems(*row.problems)


@source.command()
@click.argument("source_id", metavar="ID")
@click.option("--location", help="Where it is now.")
@click.option("--branch", help='A git branch or tag, or "" for the default.')
@click.option("--sha256", help='The digest that its archive must have, or "" for any.')
@ignored_yes_option
def edit(source_id: str, location: str | None, branch: str | None, sha256: str | None) -> None:
    """Change a source and fetch it. Installed suites stay as they are."""
    request = EditSource(
        id=source_id,
        location=_whole(location) if location else UNSET,
        branch=UNSET if branch is None else branch or None,
        sha256=UNSET if sha256 is None else sha256 or None,
    )
    print_outcome(post_tracked(connect(), "sources/edit", request))


@source.command("list")
@json_option
def list_sources(as_json: bool) -> None:
    """List the sources."""
    rows = connect().get("sources", list[SourceRow])
    if as_json:
        print_json(rows)
        return
    print_table(
        ["ID", "KIND", "SUITES", "REVISION", "LOCATION"],
        ([row.id, row.kind, row.suites, (row.revision or "live")[:SHORT_REVISION], row.location] for row in rows),
    )
    print_problems(*(problem for row in rows for problem in row.problems))


@source.command()
@click.argument("source_id", metavar="[ID]", required=False)
def refresh(source_id: str | None) -> None:
    """Fetch one source again, or all. Installed suites stay as they are."""
    client, failed = connect(), False
    for key in [source_id] if source_id else [row.id for row in client.get("sources", list[SourceRow])]:
        try:
            outcome = post_tracked(client, "sources/refresh", RefreshSource(key))
            say(f"{key}: {'refreshed' if outcome.operation else 'up to date'}")
        except Refusal as refusal:
            if refusal.problem.code is Fault.CANCELLED:
                raise
            print_problems(refusal.problem)
            failed = True
        else:
            rows = client.get("sources", list[SourceRow])
            print_problems(*(problem for row in rows if row.id == key for problem in row.problems))
    if updates := [row.id for row in client.get("suites", list[SuiteRow]) if row.update]:
        say(f"`dsh-loadout update` shows what is new in {', '.join(updates)}.")
    sys.exit(int(failed))


@source.command()
@click.argument("source_id", metavar="ID")
@keep_secrets_option
@yes_option
def remove(source_id: str, keep_secrets: bool, yes: bool) -> None:
    """Remove a source and uninstall its suites. A folder of yours is never deleted."""
    client = connect()
    if names := [row.name for row in client.get("suites", list[SuiteRow]) if row.installed and row.source == source_id]:
        approve(f"Remove {source_id} and uninstall {', '.join(names)}?", yes)
    left = client.get("credentials/of", Credentials, kind="source", id=source_id)
    print_outcome(client.post("sources/remove", Named(source_id), Outcome))
    offer_to_forget(client, left, yes=yes, keeps=keep_secrets)


def _whole(location: str) -> str:
    return os.path.abspath(location) if os.path.exists(location) or location.startswith(".") else location
