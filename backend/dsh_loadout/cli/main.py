"""Defines the `dsh-loadout` command. To start fast, it imports only the subcommand that was asked for."""

import gc
import importlib
import sys

import click

from dsh_loadout import __version__
from dsh_loadout.cli.output import print_problems
from dsh_loadout.wire.problems import Refusal

# Each command, in the order of the help, and the module that has it.
_COMMANDS = {
    "up": "up",
    "serve": "serve",
    "stop": "serve",
    "token": "token",
    "link": "link",
    "unlink": "link",
    "scan": "scan",
    "source": "source",
    "search": "search",
    "install": "install",
    "update": "install",
    "rollback": "install",
    "configure": "install",
    "uninstall": "install",
    "list": "listing",
    "enable": "switch",
    "disable": "switch",
    "on-demand": "switch",
    "fit": "budget",
    "find": "budget",
    "meaning": "meaning",
    "usage": "budget",
    "mcp": "mcp",
    "secret": "secret",
    "workspace": "workspace",
    "sandbox": "sandbox",
    "preset": "preset",
    "explain": "explain",
    "import": "imports",
    "export": "export",
    "lock": "team",
    "sync": "team",
    "doctor": "doctor",
    "settings": "settings",
    "history": "history",
    "undo": "history",
    "restore": "history",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"dsh_loadout.cli.commands.{_COMMANDS[cmd_name]}")
        return next(item for item in vars(module).values() if isinstance(item, click.Command) and item.name == cmd_name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="%(version)s")
def cli() -> None:
    """The extension manager for DeepSeek Harness."""


def main() -> None:
    # A command is over before garbage matters. The daemon turns collection back on once it has started.
    gc.disable()
    try:
        cli(prog_name="dsh-loadout")
    except Refusal as refusal:
        print_problems(refusal.problem)
        sys.exit(1)
    finally:
        # Spares the interpreter a last walk over every object.
        gc.freeze()
