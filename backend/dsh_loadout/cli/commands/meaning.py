import shutil
from pathlib import Path

import click

from dsh_loadout.cli.output import ignored_yes_option, say
from dsh_loadout.system import model_files
from dsh_loadout.system.home import Home


@click.command()
@click.argument("state", type=click.Choice(["on", "off"]))
@click.option(
    "--from", "copy", metavar="DIR", type=click.Path(path_type=Path), help="A copy of the model's repository."
)
@ignored_yes_option
def meaning(state: str, copy: Path | None) -> None:
    """Find by meaning as well as by words. `on` downloads a 23 MB model from Hugging Face, which then runs here."""
    home = Home.from_environment()
    if state == "on":
        home.create()
        model_files.install(home.model, copy)
    else:
        shutil.rmtree(home.model, ignore_errors=True)
    say(f"Searches now go by {'meaning and by words' if state == 'on' else 'words alone'}.")
