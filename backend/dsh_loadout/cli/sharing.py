"""Lets the user choose what a shared document holds: by options, and at a terminal after seeing it."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import click
from msgspec.structs import replace

from dsh_loadout.cli.output import say
from dsh_loadout.wire.problems import Fault
from dsh_loadout.wire.sharing import ShareChoices, SharedItem, SharedValue, SharePreview

Request = TypeVar("Request", bound=ShareChoices)
Command = TypeVar("Command", bound=Callable[..., Any])


class Picks(NamedTuple):
    """Holds the names of the servers and variables that were given as options."""

    plain: tuple[str, ...]
    withheld: tuple[str, ...]
    without: tuple[str, ...]
    wanted: tuple[str, ...] = ()
    everything: bool = False


def choice_options(command: Command) -> Command:
    for option in (
        click.option("--withhold", "withheld", metavar="VARIABLE", multiple=True, help="Take back a --plain."),
        click.option("--plain", metavar="VARIABLE", multiple=True, help="Write this value itself, from now on."),
        click.option("--without", metavar="SERVER", multiple=True, help="Leave this server out."),
    ):
        command = option(command)
    return command


def choose(
    request: Request, preview_of: Callable[[Request], SharePreview], picks: Picks, *, yes: bool
) -> tuple[Request, SharePreview]:
    """Returns the request with the user's choices, and its preview. It asks only where somebody can see and answer."""
    preview = preview_of(request)
    if any(picks):
        request = _picked(request, preview, picks)
        preview = preview_of(request)
    if yes or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return request, preview
    while True:
        rows = _show(preview)
        typed = click.prompt("Numbers to change, or Enter to go on", "", show_default=False, err=True)
        if not typed.strip():
            return replace(request, fingerprint=preview.fingerprint), preview
        words = typed.replace(",", " ").split()
        if unknown := [word for word in words if word not in rows]:
            say(f"There is no number {unknown[0]}. Ctrl-C stops without writing.", err=True)
            continue
        for row in map(rows.__getitem__, words):
            if isinstance(row, SharedItem):
                request = replace(request, included=request.included | {row.id: not row.included})
            else:
                request = replace(request, plain=request.plain | {row.id: not row.plain})
        preview = preview_of(request)


def say_needs(preview: SharePreview) -> None:
    if preview.secrets:
        say(f"It needs: {', '.join(preview.secrets)}", err=True)
    if any(not (each.plain or each.stored) for item in preview.items if item.included for each in item.values):
        say("If a variable stands for something that is no secret, pass --plain VARIABLE.", err=True)


def _picked(request: Request, preview: SharePreview, picks: Picks) -> Request:
    servers = [(item.name, item.id) for item in preview.items if item.kind != "suites"]
    values = [(each.variable, each.id) for item in preview.items for each in item.values if not each.stored]

    def chosen(named: list[tuple[str, str]], on: tuple[str, ...], off: tuple[str, ...]) -> dict[str, bool]:
        if unknown := sorted({*on, *off}.difference(name for name, _ in named)):
            raise Fault.NOT_FOUND.refusal(unknown[0], name=unknown[0])
        return {key: name not in off for name, key in named if name in on or name in off}

    wanted = picks.wanted + tuple(name for name, _ in servers if picks.everything)
    return replace(
        request, included=chosen(servers, wanted, picks.without), plain=chosen(values, picks.plain, picks.withheld)
    )


def _show(preview: SharePreview) -> dict[str, SharedItem | SharedValue]:
    """Prints the document and its choices, and returns those by number. A number means the same in every round."""
    rows: dict[str, SharedItem | SharedValue] = {}
    for line in preview.text.rstrip().split("\n"):
        say(line, err=True)
    for first, item in enumerate(preview.items, 1):
        if item.kind == "suites":
            say(f"       the options of {item.name}", err=True)
        else:
            rows[str(first)] = item
            say(f"{first:<6} {item.name} ({item.kind}): {'included' if item.included else 'left out'}", err=True)
        for second, value in enumerate(item.values if item.included else (), 1):
            number = "" if value.stored else f"{first}.{second}"
            rows[number] = value
            say(f"{number:<6}   {value.place}: {'plain' if value.plain else f'${{{value.variable}}}'}", err=True)
    return rows
