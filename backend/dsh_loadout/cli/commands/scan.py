import os

import click
from msgspec.structs import astuple, replace

from dsh_loadout.catalog.market import read_market
from dsh_loadout.catalog.model import Suite
from dsh_loadout.cli.output import json_option, print_json, print_problems, print_table
from dsh_loadout.system.progress import unreported
from dsh_loadout.wire.kinds import KINDS
from dsh_loadout.wire.problems import Problem, Refusal
from dsh_loadout.wire.replies import Scan, ScannedSuite


@click.command()
@click.argument("location", metavar="DIR_OR_ARCHIVE")
@json_option
def scan(location: str, as_json: bool) -> None:
    """Show what a marketplace holds.

    It needs no daemon, and stores and runs nothing.
    """
    location = os.path.abspath(location)
    result = _scan_folder(location, location, []) if os.path.isdir(location) else _scan_archive(location)
    if not result.suites:
        raise Refusal(result.problems[0])
    if as_json:
        print_json(result)
        return
    rows = [[suite.name, *astuple(suite.counts), "remote" if suite.remote else ""] for suite in result.suites]
    totals = [sum(getattr(suite.counts, kind) for suite in result.suites) for kind in KINDS]
    print_table(["SUITE", *map(str.upper, KINDS), ""], [*rows, [f"({len(rows)} in all)", *totals, ""]])
    print_problems(*result.problems, *(problem for suite in result.suites for problem in suite.problems))


def _scan_archive(location: str) -> Scan:
    import tempfile
    from pathlib import Path

    from dsh_loadout.system.archives import unpack

    with tempfile.TemporaryDirectory() as folder:
        root, problems = unpack(Path(location), Path(folder), unreported)
        return _scan_folder(str(root), location, problems)


def _scan_folder(folder: str, location: str, earlier: list[Problem]) -> Scan:
    market, root = read_market(folder, location), os.path.realpath(folder)

    def placed(problems: list[Problem]) -> list[Problem]:
        return [replace(problem, location=problem.location.replace(root, location, 1)) for problem in problems]

    def scanned(suite: Suite) -> ScannedSuite:
        problems = suite.problems + [problem for resource in suite.resources for problem in resource.problems]
        return ScannedSuite(suite.name, suite.remote is not None, suite.counts(), placed(problems))

    return Scan([scanned(suite) for suite in market.suites.values()], placed(market.problems + earlier))
