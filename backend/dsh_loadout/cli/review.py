"""Prints what a suite or its update brings, and asks for its options."""

import sys

import click

from dsh_loadout.cli.output import print_problems, say
from dsh_loadout.wire.suites import Option, Review

option_option = click.option(
    "--option",
    "given",
    multiple=True,
    metavar="KEY=VALUE",
    help="Answer one of a suite's options. With - as VALUE, it is read from stdin.",
)


def print_review(review: Review) -> None:
    for run in review.runs:
        say(f"  runs: {run.command}  ({run.kind}: {run.name})")
    if review.hosts:
        say(f"  reaches: {', '.join(review.hosts)}")
    for asked in review.secrets:
        say(f"  is given: {asked.name}, which goes to {asked.goes_to}")
    print_problems(*review.findings)


def parse_answers(given: tuple[str, ...], options: list[Option]) -> dict[str, str]:
    answers = {}
    for key, sign, value in (pair.partition("=") for pair in given):
        if not sign or key not in {option.key for option in options}:
            raise click.BadParameter(
                f"{key!r} is not one of: {', '.join(option.key for option in options)}", param_hint="--option"
            )
        answers[key] = sys.stdin.readline().rstrip("\r\n") if value == "-" else value
    return answers


def answers_for(options: list[Option], given: dict[str, str], yes: bool) -> dict[str, str]:
    """Returns the answers to a suite's options. On a terminal, without `yes`, it prompts for missing ones."""
    answers = {option.key: given[option.key] for option in options if option.key in given}
    for option in options if sys.stdin.isatty() and not yes else ():
        if option.key not in answers and option.value is None:
            say(f"{option.title}: {option.description}", err=True)
            default = option.default or (None if option.required else "")
            answers[option.key] = click.prompt(option.key, default=default, hide_input=option.sensitive, err=True)
    return answers
