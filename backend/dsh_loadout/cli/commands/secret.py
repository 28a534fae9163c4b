import sys

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import (
    approve,
    ignored_yes_option,
    json_option,
    print_rows,
    print_table,
    read_stdin,
    yes_option,
)
from dsh_loadout.wire.credentials import Credentials, Forget, SecretRow, SetSecret
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named


@click.group()
def secret() -> None:
    """Keep the values that ${NAME} stands for in a server's declaration."""


@secret.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Store a secret. Its value is read from stdin, so that it stays out of your shell's history."""
    value = click.prompt(name, hide_input=True, err=True) if sys.stdin.isatty() else read_stdin().rstrip("\r\n")
    print_outcome(connect().post("secrets/set", SetSecret(name, value), Outcome))


@secret.command("list")
@json_option
def list_secrets(as_json: bool) -> None:
    """List the names of the stored secrets, and the servers that you are signed in to."""
    stored = connect().get("credentials", Credentials)
    print_rows(stored.secrets, ["NAME", "USED BY", "GIVEN FOR"], _cells, as_json)
    if stored.sign_ins and not as_json:
        print_table(["SIGNED IN AT", "USED BY"], ([row.address, ", ".join(row.used_by)] for row in stored.sign_ins))


@secret.command("sign-out")
@click.argument("name", metavar="SERVER_OR_ADDRESS")
@ignored_yes_option
def sign_out(name: str) -> None:
    """Sign out of a remote server, and have its grant revoked."""
    client = connect()
    found = [row.id for row in client.get("credentials", Credentials).sign_ins if name in (row.address, *row.used_by)]
    if not found:
        raise Fault.NOT_FOUND.refusal(name, name=name)
    print_outcome(client.post("credentials/forget", Forget(sign_ins=found), Outcome))


@secret.command()
@click.argument("name")
@yes_option
def remove(name: str, yes: bool) -> None:
    """Remove a secret. This cannot be undone."""
    approve(f"Remove the secret {name} for good?", yes)
    print_outcome(connect().post("secrets/remove", Named(name), Outcome))


def _cells(row: SecretRow) -> list[object]:
    return [row.name, ", ".join(row.used_by), row.given_for or ""]
