import click
from msgspec import UNSET, UnsetType

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import (
    approve,
    ignored_yes_option,
    json_option,
    print_rows,
    print_table,
    say,
    yes_option,
)
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.workspaces import (
    AboutWorkspace,
    GuardChange,
    Overview,
    SetMode,
    SetRule,
    SetTrust,
    TrustReview,
    WorkspaceView,
)

INHERIT = "inherit"
folder_argument = click.argument("folder", metavar="DIR", type=click.Path(resolve_path=True))


@click.group()
def workspace() -> None:
    """List workspaces, trust them, and set their defaults."""


@workspace.command("list")
@json_option
def list_workspaces(as_json: bool) -> None:
    """List the harness's workspaces and the folders that you added."""
    views = connect().get("workspaces", Overview).workspaces
    print_rows(views, ["NAME", "TOKENS", "STATE", "DEFAULTS", "PATH"], _cells, as_json)


@workspace.command()
@folder_argument
@ignored_yes_option
def add(folder: str) -> None:
    """Add a folder to the list of workspaces."""
    print_outcome(connect().post("workspaces/add", AboutWorkspace(folder), Outcome))


@workspace.command()
@folder_argument
@ignored_yes_option
def remove(folder: str) -> None:
    """Forget a folder that you added, with its trust and its rule. Its files stay."""
    print_outcome(connect().post("workspaces/remove", AboutWorkspace(folder), Outcome))


@workspace.command("new-installs")
@folder_argument
@click.argument("state", type=click.Choice(["on", "off"]))
@ignored_yes_option
def new_installs(folder: str, state: str) -> None:
    """Choose whether what you install later is on or off here."""
    request = SetMode("blacklist" if state == "on" else "whitelist", workspace=folder)
    print_outcome(connect().post("selection/set-mode", request, Outcome))


@workspace.command()
@folder_argument
@click.option("--agent-preset", metavar="P", help=f"An agent preset's id, or {INHERIT}.")
@click.option("--permission-preset", metavar="P", help=f"A permission preset's name, or {INHERIT}.")
@click.option("--clear", is_flag=True, help="Remove the rule.")
@yes_option
def defaults(folder: str, agent_preset: str | None, permission_preset: str | None, clear: bool, yes: bool) -> None:
    """Set what new sessions in a folder, and below it, start with."""
    if clear == bool(agent_preset or permission_preset):
        raise click.UsageError("Give --agent-preset or --permission-preset, or else --clear.")

    def chosen(value: str | None) -> str | UnsetType | None:
        return None if clear or value == INHERIT else value or UNSET

    def send(confirmed: bool) -> None:
        request = SetRule(folder, chosen(agent_preset), chosen(permission_preset), confirmed=confirmed)
        print_outcome(connect().post("rules/set", request, Outcome))

    try:
        send(yes)
    except Refusal as refusal:
        if refusal.problem.code is not Fault.FULL_ACCESS:
            raise
        approve(f"{refusal.problem.message} Go on?", yes)
        send(True)


@workspace.command()
@folder_argument
@click.option("--revoke", is_flag=True, help="Stop trusting it.")
@yes_option
def trust(folder: str, revoke: bool, yes: bool) -> None:
    """Let a project's own resources reach its sessions. Run it again to approve what has changed."""
    client, fingerprint = connect(), None
    if not revoke:
        review = client.get("workspaces/review", TrustReview, workspace=folder)
        fingerprint = review.fingerprint
        if review.resources:
            rows = ([item.kind, item.name, ", ".join(item.secrets), item.runs] for item in review.resources)
            print_table(["KIND", "NAME", "IS GIVEN", "RUNS"], rows)
        for change in review.guards:
            _print_change(change)
        if review.scripts:
            say(f"The approval covers these files as they are now: {', '.join(review.scripts)}")
        approve(f"Trust {review.root}? Its servers and hooks will run on this machine.", yes)
    request = SetTrust(folder, not revoke, fingerprint)
    print_outcome(client.post("workspaces/trust", request, Outcome))


def _print_change(change: GuardChange) -> None:
    say(f"The guard {change.name} has changed since you approved it. Trusting accepts this:")
    if change.declared != change.approved:
        say(f"  approved: {change.approved}")
        say(f"  now: {change.declared or 'removed or switched off'}")
    if change.scripts:
        say(f"  changed files: {', '.join(change.scripts)}")


def _cells(view: WorkspaceView) -> list[object]:
    chosen = [view.rule.agent_preset or INHERIT, view.rule.permission_preset or INHERIT] if view.rule else []
    state = "gone" if view.gone else "trusted" if view.trusted else ""
    if view.trusted and view.waiting:
        state += f", {view.waiting} to review"
    return [view.title, view.tokens, state, ", ".join(chosen), view.path]
