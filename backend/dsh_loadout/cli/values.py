"""Asks which of the values that come in are secrets. Unattended, it takes the safe choice."""

import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

import click

from dsh_loadout.cli.output import say
from dsh_loadout.wire.values import Choice, Choices, ValueRow


def value_options(command: Callable[..., None]) -> Callable[..., None]:
    named = "a variable, a header, a flag, a part of the address, an argument's position or a suite's option"
    command = click.option("--plain", multiple=True, metavar="NAME", help="Keep this value as it is, and show it.")(
        command
    )
    return click.option("--secret", multiple=True, metavar="NAME", help=f"Store the value of {named} as a secret.")(
        command
    )


class Wishes(NamedTuple):
    """Holds the names given with `--secret` and `--plain`. Each may start with its owner's name and a colon."""

    secret: tuple[str, ...]
    plain: tuple[str, ...]

    def check(self, rows: Iterable[tuple[str, ValueRow]]) -> None:
        """Refuses a name that no value has, since the value that was meant would stay in the open."""
        listed = list(rows)
        spellings = {spelling for owner, row in listed for spelling in _spellings(owner, row)}
        for name in (name for name in (*self.secret, *self.plain) if name not in spellings):
            names = ", ".join(dict.fromkeys(row.name for _, row in listed)) or "none"
            raise click.BadParameter(
                f"no value is called {name!r}. There are: {names}", param_hint="--secret or --plain"
            )

    def stated(self, owner: str, rows: list[ValueRow]) -> Choices:
        choices: Choices = {row.id: "plain" for row in rows if _spellings(owner, row).intersection(self.plain)}
        return choices | {row.id: "secret" for row in rows if _spellings(owner, row).intersection(self.secret)}

    def choices(self, owner: str, rows: list[ValueRow], yes: bool) -> Choices:
        """Returns the stated choices. On a terminal, it asks about each other value that is proposed as a secret."""
        choices = self.stated(owner, rows)
        for row in rows:
            if row.choice == "secret" and row.id not in choices:
                choices[row.id] = _asked(owner, row) if sys.stdin.isatty() and not yes else "secret"
        return choices


def print_stored(rows: list[ValueRow], choices: Choices) -> None:
    if names := [_called(row) for row in rows if choices.get(row.id) == "secret"]:
        say(f"Moved to the secret store: {', '.join(names)}. `dsh-loadout secret list` gives their names.", err=True)


def _called(row: ValueRow) -> str:
    return f"part {row.name} of {row.field}" if row.name.isdigit() else row.name


def _spellings(owner: str, row: ValueRow) -> set[str]:
    names = {row.id, row.name, row.name.lstrip("-")}
    return names | {f"{owner}:{name}" for name in names}


def _asked(owner: str, row: ValueRow) -> Choice:
    say(f"{owner}: {row.name} in {row.field} looks like a secret.", err=True)
    return "secret" if click.confirm("Move it to the secret store?", default=True, err=True) else "plain"
