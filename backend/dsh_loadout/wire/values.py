"""Defines how the user decides, for each value that comes in, whether it is a secret."""

from typing import Literal

from dsh_loadout.wire.base import Wire

Choice = Literal["secret", "plain"]
# A `secret` moves into the store and leaves a `${NAME}`. A `plain` value is shown and shared from then on.
Choices = dict[str, Choice]


class ValueRow(Wire, frozen=True):
    """Describes a value that is written out in the declaration's `field`.

    One with no name of its own has its position as `name`, and its masked `text`. Any other has an empty `text`.

    `isLikely` is the guess. `choice` is what is proposed or was chosen before, and null leaves the value as it is.
    """

    id: str
    field: str
    name: str
    text: str
    is_likely: bool
    can_move: bool
    choice: Choice | None
