"""The result of checking everything."""

from typing import Literal

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.problems import Problem

Topic = Literal["harness", "bridge", "patches", "files", "programs", "secrets", "servers", "names", "rules", "plugins"]


class Check(Wire, frozen=True):
    """`found` is a fact such as a version, or empty."""

    topic: Topic
    found: str
    problems: list[Problem]


class Checkup(Wire, frozen=True):
    """It is `healthy` with warnings too. `report` is all of it as redacted text."""

    healthy: bool
    repairable: bool
    checks: list[Check]
    report: str
