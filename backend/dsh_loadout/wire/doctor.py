"""Defines the result of `doctor`."""

from typing import Literal

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.problems import Problem

Topic = Literal["harness", "bridge", "patches", "files", "programs", "secrets", "servers", "names", "rules", "plugins"]


class Check(Wire, frozen=True):
    """Holds the result for one topic. `found` is a fact such as a version, or empty."""

    topic: Topic
    found: str
    problems: list[Problem]


class Checkup(Wire, frozen=True):
    """Holds all the checks. `healthy` stays true with warnings. `report` is the whole result as text.

    All of it is safe to share: a fact that could hold a secret is left out.
    """

    healthy: bool
    repairable: bool
    checks: list[Check]
    report: str
