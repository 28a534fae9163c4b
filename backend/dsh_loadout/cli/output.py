"""Prints text, tables and JSON, and asks for approval. A third party's text can never drive the terminal."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import click
import msgspec

from dsh_loadout.system.reading import decode
from dsh_loadout.wire.problems import Fault, Problem

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on stdout.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Approve without being asked.")
# For a command that asks nothing, so that a script may pass it to every change.
ignored_yes_option = click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
workspace_option = click.option(
    "--workspace", metavar="DIR", type=click.Path(resolve_path=True), help="Only in this workspace's scope."
)
preset_option = click.option("--preset", metavar="NAME", help="Only in this preset.")

# Control characters, and those that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

Row = TypeVar("Row")


def say(text: str, *, err: bool = False) -> None:
    click.echo(_UNPRINTABLE.sub(" ", text), err=err)


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table. On a terminal each row is cut to one line; in a pipe nothing is cut."""
    import shutil

    cells = [list(header), *([_UNPRINTABLE.sub(" ", str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    limit = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines = ["  ".join(map(str.ljust, row, [*widths[:-1], 0])).rstrip() for row in cells]
    lines = [line if len(line) <= limit else line[: limit - 1] + "…" for line in lines]
    click.echo("\n".join([click.style(lines[0], bold=True), *lines[1:]]))


def print_rows(
    rows: Sequence[Row], header: Sequence[str], cells: Callable[[Row], Sequence[object]], as_json: bool
) -> None:
    if as_json:
        print_json(rows)
    else:
        print_table(header, map(cells, rows))


def print_problems(*problems: Problem) -> None:
    for problem in problems:
        say(f"{problem.severity}: {problem.location}: {problem.message}", err=True)
        say(f"  {problem.hint}", err=True)


def read_stdin() -> str:
    return decode(sys.stdin.buffer.read(), "stdin")


def approve(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Fault.NEEDS_APPROVAL.refusal(question)
    if not confirm(question):
        raise click.Abort


def confirm(question: str) -> bool:
    return click.confirm(_UNPRINTABLE.sub(" ", question), err=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
