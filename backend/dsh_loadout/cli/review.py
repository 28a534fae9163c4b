"""Prints what a suite or its update brings, and asks for its options."""

import sys

import click

from dsh_loadout.cli.output import print_problems, say
from dsh_loadout.formats.credentials import looks_secret
from dsh_loadout.wire.suites import Option, Review
from dsh_loadout.wire.values import ValueRow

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
    if review.hook_secrets:
        say(f"  its hooks are given these secret options: {', '.join(review.hook_secrets)}")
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


def option_rows(options: list[Option], answers: dict[str, str]) -> list[ValueRow]:
    """Describes the options that the suite does not call sensitive, and proposes a new answer that looks secret."""
    rows = []
    for option in (option for option in options if option.moved or not option.sensitive):
        is_likely = option.type == "string" and looks_secret(option.key, answers.get(option.key, ""))
        is_proposed = is_likely and not option.moved and option.value != answers[option.key]
        rows.append(ValueRow(option.key, "options", option.key, "", is_likely, True, "secret" if is_proposed else None))
    return rows


def answers_for(options: list[Option], given: dict[str, str], yes: bool) -> dict[str, str]:
    """Returns the answers to a suite's options. On a terminal, without `yes`, it prompts for missing ones."""
    answers = {option.key: given[option.key] for option in options if option.key in given}
    for option in options if sys.stdin.isatty() and not yes else ():
        if option.key not in answers and option.value is None:
            say(f"{option.title}: {option.description}", err=True)
            default = option.default or (None if option.required else "")
            answers[option.key] = click.prompt(
                option.key, default=default, hide_input=option.sensitive or option.looks_secret, err=True
            )
    return answers
