"""Offers to remove the secrets and sign-ins that a removed server or source leaves unused."""

import sys

import click

from dsh_loadout.cli.client import Client
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import confirm, say
from dsh_loadout.wire.credentials import Credentials, Forget
from dsh_loadout.wire.replies import Outcome

keep_secrets_option = click.option(
    "--keep-secrets", is_flag=True, help="Keep the secrets and sign-ins that only it used."
)


def offer_to_forget(client: Client, left: Credentials, *, yes: bool, keeps: bool) -> None:
    """Asks on a terminal. `yes` takes only what was given for the removed thing, and not what was set by its name."""
    names, sign_ins = [row.name for row in left.secrets], [row.id for row in left.sign_ins]
    shown = ", ".join([*names, *(f"the sign-in at {row.address}" for row in left.sign_ins)])
    request = Forget()
    if yes and not keeps:
        request = Forget([row.name for row in left.secrets if row.was_given_for_one], sign_ins)
    elif shown and not keeps and sys.stdin.isatty() and confirm(f"Nothing else uses {shown}. Remove for good?"):
        request = Forget(names, sign_ins)
    if request.secrets or request.sign_ins:
        print_outcome(client.post("credentials/forget", request, Outcome))
        say("An undo does not bring a secret or a sign-in back.", err=True)
    for name in (name for name in names if name not in request.secrets):
        say(f"The secret {name} is still stored. `dsh-loadout secret remove {name}` removes it.", err=True)
    for row in (row for row in left.sign_ins if row.id not in request.sign_ins):
        say(
            f"You are still signed in at {row.address}. `dsh-loadout secret sign-out {row.address}` ends that.",
            err=True,
        )
