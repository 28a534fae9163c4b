import os
import sys
from typing import Any, get_args

import click
from msgspec.structs import replace

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import (
    approve,
    counted,
    json_option,
    print_json,
    print_problems,
    print_table,
    read_stdin,
    say,
    yes_option,
)
from dsh_loadout.cli.progress import with_progress
from dsh_loadout.cli.values import Wishes, value_options
from dsh_loadout.wire.sharing import Decision, Import, ImportClient, ImportItem, ImportPreview, Reported

CLIENTS: tuple[ImportClient, ...] = get_args(ImportClient)
_SPELLINGS: dict[str, ImportClient] = {
    "claude": "claude-code",
    "vs-code": "vscode",
    "gemini-cli": "gemini",
    "copilot-cli": "copilot",
}
_STATES = {"new": "new", "same": "you have it", "clash": "name taken"}


@click.command("import", epilog=f"CLIENT is one of: {', '.join(CLIENTS)}.")
@click.argument("origin", metavar="[CLIENT | FILE]", required=False)
@click.option("--workspace", metavar="DIR", type=click.Path(resolve_path=True), help="Also read this project's files.")
@click.option(
    "--on-clash", type=click.Choice(get_args(Decision)), help="For every name that is taken, in place of asking."
)
@click.option("--dry-run", is_flag=True, help="Only show what it would import.")
@value_options
@json_option
@yes_option
def run_import(
    origin: str | None,
    *,
    secret: tuple[str, ...],
    plain: tuple[str, ...],
    workspace: str | None,
    on_clash: Decision | None,
    dry_run: bool,
    as_json: bool,
    yes: bool,
) -> None:
    """Show what other tools have, then import it. By default it looks everywhere; a FILE of - is stdin."""
    client, request = connect(), Import(workspace=workspace, **_from(origin))
    preview = client.post("import/preview", request, ImportPreview)
    wishes = Wishes(secret, plain)
    if (secret or plain) and any(item.status != "same" for item in preview.items):
        wishes.check((item.name, row) for item in preview.items for row in item.values)
        request = replace(request, values={item.id: wishes.stated(item.name, item.values) for item in preview.items})
        preview = client.post("import/preview", request, ImportPreview)
    wanted = [item for item in preview.items if item.status != "same"]
    if not as_json:
        _print_preview(preview)
    if dry_run or not wanted:
        print_json(preview) if as_json else say(f"{counted(len(wanted), 'item')} to import.")
        return
    choices = {item.id: _decide(item, on_clash, yes) for item in wanted if item.choices}
    values = {item.id: wishes.choices(item.name, item.values, yes) for item in wanted if choices.get(item.id) != "skip"}
    approve(f"Import {counted(len(wanted), 'item')}?", yes)
    outcome = with_progress(
        client, "import", replace(request, choices=choices, values=values, fingerprint=preview.fingerprint), Reported
    )
    print_json(outcome) if as_json else print_outcome(outcome)
    print_problems(*(each for each in outcome.problems if each not in preview.problems))


def _from(origin: str | None) -> dict[str, Any]:
    if origin is None:
        return {}
    if origin == "-":
        return {"text": read_stdin()}
    if (name := _SPELLINGS.get(origin.lower(), origin.lower())) in CLIENTS:
        return {"clients": [name]}
    if not os.path.exists(origin):
        raise click.BadParameter(f"{origin!r} is no file, nor one of: {', '.join(CLIENTS)}")
    return {"file": os.path.abspath(origin)}


def _print_preview(preview: ImportPreview) -> None:
    if preview.items:
        rows = (
            [item.name, item.kind, _STATES[item.status], ", ".join(item.origins), item.detail] for item in preview.items
        )
        print_table(["NAME", "KIND", "STATE", "FROM", "DETAIL"], rows)
    wanted = [item for item in preview.items if item.status != "same"]
    if secrets := sum(item.secrets for item in wanted):
        say(f"{counted(secrets, 'secret')} will move into the secret store.")
    print_problems(*(note for item in wanted for note in item.notes), *preview.problems)


def _decide(item: ImportItem, given: Decision | None, yes: bool) -> Decision:
    if given or yes or not sys.stdin.isatty():
        return item.choices[0] if given is None else given if given in item.choices else "skip"
    say(f"The name {item.name} is taken." + f" Renamed, it would be {item.alias}." * bool(item.alias), err=True)
    decision: Decision = click.prompt("What to do", item.choices[0], type=click.Choice(item.choices), err=True)
    return decision
