"""What the daemon and a bridge say to each other."""

from typing import Literal

from dsh_loadout.wire.base import Wire
from dsh_loadout.wire.live import RowKey
from dsh_loadout.wire.problems import Problem
from dsh_loadout.wire.rows import Row


class SkillPlan(Row, frozen=True, tag="skills"):
    """`native` marks a skill that the harness may also find by itself, in the user's agents folder."""

    name: str
    description: str
    model_invocable: bool
    user_invocable: bool
    directory: str
    native: bool


class CommandPlan(Row, frozen=True, tag="commands"):
    name: str
    description: str
    hint: str


class HiddenSkill(Row, frozen=True, tag="hidden"):
    """`id` is the name of a skill that the harness finds by itself and that is switched off."""


class Plan(Wire, frozen=True, tag="plan"):
    """The difference from what this bridge last got, as `Changes` is for a page."""

    revision: int
    snapshot: bool
    put: list[SkillPlan | CommandPlan | HiddenSkill]
    drop: list[RowKey]


class Rendered(Wire, frozen=True, tag="rendered"):
    """Answers the `Render` with the same `call`. Exactly one of `text` and `problem` is null."""

    call: int
    text: str | None
    problem: Problem | None


class Bye(Wire, frozen=True, tag="bye"):
    """Either the daemon was `stopped` on purpose, or it cannot speak this bridge's `protocol`. Start no other."""

    reason: Literal["stopped", "protocol"]


class Hello(Wire, frozen=True, tag="hello"):
    """A bridge's first message. `protocol` changes whenever either side would misread the other."""

    protocol: Literal[1]
    profile: str
    version: str
    pid: int


class Applied(Wire, frozen=True, tag="applied"):
    """Sessions see the plan of this revision from their next request."""

    revision: int


class NativeSkill(Wire, frozen=True):
    """`source` is the harness's word for where it found the skill. `path` is null when it has no file."""

    name: str
    description: str
    source: str
    path: str | None
    model_invocable: bool
    user_invocable: bool


class Natives(Wire, frozen=True, tag="natives"):
    """All that the harness has without us, outside any project. It replaces the profile's earlier report."""

    skills: list[NativeSkill]
    commands: list[str]


class Render(Wire, frozen=True, tag="render"):
    """Asks for a skill's or a command's text. `input` is what followed the command's name, and null for a skill."""

    call: int
    id: str
    cwd: str | None
    input: str | None


ToBridge = Plan | Rendered | Bye
FromBridge = Hello | Applied | Natives | Render
