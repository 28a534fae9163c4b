import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import approve, ignored_yes_option, json_option, print_rows, yes_option
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.sandbox import Confinement, SetConfinement

workspace_option = click.option(
    "--workspace", metavar="DIR", default=".", type=click.Path(resolve_path=True), help="By default, this folder."
)


@click.group()
def sandbox() -> None:
    """Let a hook or server that runs a project's files out of the sandbox."""


@sandbox.command("list")
@workspace_option
@json_option
def list_confined(workspace: str, as_json: bool) -> None:
    """List the hooks and servers that run a workspace's files."""
    rows = connect().get("sandbox/workspace", list[Confinement], workspace=workspace)
    print_rows(rows, ["NAME", "KIND", "SANDBOX", "RUNS"], _cells, as_json)


@sandbox.command("let-out")
@click.argument("name")
@workspace_option
@yes_option
def let_out(name: str, workspace: str, yes: bool) -> None:
    """Run one outside the sandbox, until its declaration changes."""
    approve(f"The model can change the files that {name} runs. Run it with all your rights anyway?", yes)
    print_outcome(connect().post("sandbox/set", SetConfinement(id=name, workspace=workspace, let_out=True), Outcome))


@sandbox.command()
@click.argument("name")
@workspace_option
@ignored_yes_option
def confine(name: str, workspace: str) -> None:
    """Run one in the sandbox again."""
    print_outcome(connect().post("sandbox/set", SetConfinement(id=name, workspace=workspace, let_out=False), Outcome))


def _cells(row: Confinement) -> list[object]:
    return [row.name, row.kind, "let out" if row.let_out else "confined", row.description]
