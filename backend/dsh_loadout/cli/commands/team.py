import os
import sys

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import (
    approve,
    ignored_yes_option,
    json_option,
    print_json,
    print_problems,
    print_table,
    say,
    yes_option,
)
from dsh_loadout.cli.progress import with_progress
from dsh_loadout.cli.review import print_review
from dsh_loadout.formats.lockfile import LOCK_FILE
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.sharing import AboutLock, Drift, Reported, Sync, SyncReview

folder_argument = click.argument("folder", metavar="[DIR]", default=".", type=click.Path(resolve_path=True))


@click.command()
@folder_argument
@ignored_yes_option
def lock(folder: str) -> None:
    """Write the workspace's suites and servers to .dsh-loadout.lock, for a team."""
    outcome = connect().post("lock", AboutLock(folder), Reported)
    print_outcome(outcome)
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
