"""The manual's commands and links are real."""

import re
import shlex
from pathlib import Path

import click
import pytest

from dsh_loadout.cli.main import cli

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
COMMANDS = sorted({line for page in PAGES for line in re.findall(r"(?m)^dsh-loadout (?!is |是)(.+)", page.read_text())})


@pytest.mark.parametrize("line", COMMANDS)
def test_a_documented_command_line_is_accepted(line):
    command, words = cli, shlex.split(line, comments=True)
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
    assert command.make_context(command.name, words).args == []


def test_every_command_is_in_the_reference():
    reference, context = (ROOT / "docs" / "interfaces.md").read_text(), click.Context(cli)
    commands = {name: cli.get_command(context, name) for name in cli.list_commands(context)}
    names = [
        f"{name} {inner}".strip() for name, command in commands.items() for inner in getattr(command, "commands", [""])
    ]
    assert [name for name in names if not re.search(rf"`{name}[ `]", reference)] == []


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(((?!http)[^)#]+)", page.read_text())]
    assert [link for page, link in links if not (page.parent / link).exists()] == []
