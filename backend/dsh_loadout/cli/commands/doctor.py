import sys

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import approve, json_option, print_json, say, yes_option
from dsh_loadout.wire.doctor import Checkup
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import FromCaller


@click.command()
@click.option("--repair", is_flag=True, help="Comment out what stops the harness booting, in its patch files.")
@json_option
@yes_option
def doctor(repair: bool, as_json: bool, yes: bool) -> None:
    """Check everything, and print a report that is safe to share. It exits with 1 on an error."""
    client, request = connect(), FromCaller()
    checkup = client.post("doctor", request, Checkup)
    if repair and checkup.repairable:
        approve("Comment out what the harness cannot read? The files are backed up, and this can be undone.", yes)
        outcome = client.post("doctor/repair", None, Outcome)
        if not as_json:
            print_outcome(outcome)
        checkup = client.post("doctor", request, Checkup)
    if as_json:
        print_json(checkup)
    for line in () if as_json else checkup.report.split("\n"):
        say(line)
    if not checkup.healthy:
        sys.exit(1)
