import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.output import yes_option
from dsh_loadout.cli.sharing import Picks, choice_options, choose, say_needs
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.sharing import ShareChoices, SharePreview


@click.command()
@choice_options
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@yes_option
def export(without: tuple[str, ...], plain: tuple[str, ...], withheld: tuple[str, ...], yes: bool) -> None:
    """Print your MCP servers as an mcpServers document, with ${NAME} for whatever could be a secret."""
    client = connect()
    choices, preview = choose(
        ShareChoices(),
        lambda choices: client.post("export/preview", choices, SharePreview),
        Picks(plain, withheld, without),
        yes=yes,
    )
    if choices.plain:
        client.post("export/remember", choices, Outcome)
    click.echo(preview.text)
    say_needs(preview)
