import os

import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import approve, counted, print_problem, say, yes_option
from dsh_loadout.cli.progress import post_tracked
from dsh_loadout.wire.base import KINDS
from dsh_loadout.wire.replies import Outcome, SuiteDetail
from dsh_loadout.wire.requests import Install, Reviewed, Uninstall

suites_argument = click.argument("suites", nargs=-1, required=True, metavar="SOURCE/SUITE...")


@click.command()
@suites_argument
@yes_option
def install(suites: tuple[str, ...], yes: bool) -> None:
    """Show what suites bring, then install them."""
    client = connect()
    details = [client.get("suite", SuiteDetail, id=suite) for suite in suites]
    new = [detail for detail in details if not detail.row.installed]
    if new and all(detail.row.installable for detail in new):
        _review(new)
        approve(f"Install {counted(len(new), 'suite')}?", yes)
    reviewed = [Reviewed(detail.row.id, detail.fingerprint) for detail in details]
    print_outcome(post_tracked(client, "install", Install(reviewed, environment=dict(os.environ))))


@click.command()
@suites_argument
@yes_option
def uninstall(suites: tuple[str, ...], yes: bool) -> None:
    """Show what would leave, then uninstall suites."""
    client = connect()
    details = [client.get("suite", SuiteDetail, id=suite) for suite in suites]
    if all(detail.row.installed for detail in details):
        _review(details)
        approve(f"Uninstall {counted(len(details), 'suite')}?", yes)
    print_outcome(client.post("uninstall", Uninstall([detail.row.id for detail in details]), Outcome))


def _review(details: list[SuiteDetail]) -> None:
    for detail in details:
        say(f"{detail.row.id} {detail.row.version}: about {counted(detail.row.tokens, 'token')} in each request")
        for kind in KINDS:
            contents = [content for content in detail.contents if content.kind == kind]
            if kind in ("mcp", "lsp", "hooks"):
                for content in contents:
                    say(f"  {kind}: {content.name}: {content.description}")
                    if content.secrets:
                        say(f"    it will be given: {', '.join(content.secrets)}")
            elif contents:
                say(f"  {kind}: {', '.join(content.name for content in contents)}")
        for problem in detail.row.problems + [problem for content in detail.contents for problem in content.problems]:
            print_problem(problem)
