import sys

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import approve, json_option, print_rows, read_stdin, yes_option
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.credentials import SecretRow, SetSecret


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
    """List the names of the stored secrets."""
    rows = connect().get("secrets", list[SecretRow])
    print_rows(rows, ["NAME", "USED BY"], lambda row: [row.name, ", ".join(row.used_by)], as_json)


@secret.command()
@click.argument("name")
@yes_option
def remove(name: str, yes: bool) -> None:
    """Remove a secret. This cannot be undone."""
    approve(f"Remove the secret {name} for good?", yes)
    print_outcome(connect().post("secrets/remove", Named(name), Outcome))
