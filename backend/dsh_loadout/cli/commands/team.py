import os
import sys
from typing import Any

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import (
    approve,
    json_option,
    print_json,
    print_problems,
    print_table,
    say,
    yes_option,
)
from dsh_loadout.cli.progress import with_progress
from dsh_loadout.cli.review import print_review
from dsh_loadout.cli.sharing import Picks, choice_options, choose, say_needs
from dsh_loadout.formats.lockfile import LOCK_FILE
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.sharing import AboutLock, Drift, Reported, SharePreview, Sync, SyncReview, WriteLock

folder_argument = click.argument("folder", metavar="[DIR]", default=".", type=click.Path(resolve_path=True))


@click.command()
@folder_argument
@click.option("--with", "wanted", metavar="SERVER", multiple=True, help="Include this server of yours.")
@click.option("--all", "everything", is_flag=True, help="Include every server of yours that the workspace uses.")
@choice_options
@yes_option
def lock(folder: str, yes: bool, **picks: Any) -> None:
    """Write the workspace's suites and servers to .dsh-loadout.lock, for a team.

    A terminal first shows what would be written. Servers that were left out stay out.
    """
    client = connect()
    request, preview = choose(
        WriteLock(workspace=folder),
        lambda request: client.post("lock/preview", request, SharePreview),
        Picks(**picks),
        yes=yes,
    )
    outcome = client.post("lock", request, Reported)
    print_outcome(outcome)
    say_needs(preview)
    print_problems(*outcome.problems)


@click.command()
@folder_argument
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if anything differs.")
@json_option
@yes_option
def sync(folder: str, check: bool, as_json: bool, yes: bool) -> None:
    """Show how this machine differs from the workspace's lock file, then make it the same."""
    client = connect()
    drift = client.post("sync/check", AboutLock(folder), Drift)
    if drift.file is None:
        raise Fault.NO_LOCK.refusal(os.path.join(folder, LOCK_FILE))
    if as_json and not check:
        raise click.UsageError("--json goes with --check.")
    if as_json:
        print_json(drift)
    elif drift.differences:
        print_table(
            ["NAME", "KIND", "STATE"],
            (
                [item.name, item.kind, f"should be {item.status}" if item.kind == "switch" else item.status]
                for item in drift.differences
            ),
        )
    else:
        say("This machine is as the lock file says.")
    missing = drift.missing_secrets
    if drift.differences and not check:
        review = with_progress(client, "sync/review", Sync(folder), SyncReview)
        for source in review.sources:
            say(f"  from: {source}")
        print_review(review.review)
        approve("Sync?", yes)
        outcome = with_progress(client, "sync", Sync(folder, review.fingerprint), Reported)
        print_outcome(outcome)
        missing = [problem.facts["first"] for problem in outcome.problems]
    if missing:
        say(f"Missing secrets: {', '.join(missing)}. Set each with `dsh-loadout secret set NAME`.", err=as_json)
    if drift.differences and check:
        sys.exit(1)
