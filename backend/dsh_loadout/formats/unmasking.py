"""Puts back what the masks in an edited declaration stand for, however the text around them was changed."""

import itertools
import operator
import re
from typing import Any, NamedTuple

from dsh_loadout.formats.credentials import Leaf, Span, Steps, joined, leaves, spliced, with_leaves
from dsh_loadout.formats.redaction import MASK, Masking, masked
from dsh_loadout.wire.problems import Fault, Refusal

# A mask is known by this much of the text on each side of it.
CONTEXT_CHARACTERS = 64

_MASK = re.compile(re.escape(MASK))


class _Place(NamedTuple):
    before: str
    after: str

    def likeness(self, other: "_Place") -> tuple[int, int]:
        """Counts the characters shared on each side. What comes before a value names it, and so weighs more."""
        return _shared_start(self.before[::-1], other.before[::-1]), _shared_start(self.after, other.after)


def unmasked(edited: Any, original: Any, masking: Masking, field: str = "") -> Any:
    """Returns `edited` with the values of `original` in place of its masks. A mask that stands for none is refused.

    The refusal blames `field`, or else the declaration's field that has the mask.
    """
    before, after = _grouped(original), _grouped(edited)
    restored: dict[Steps, Any] = {}
    for steps, group in after.items():
        if not any(MASK in leaf.text for leaf in group):
            continue
        earlier = before.get(steps) or _renamed(steps, before, after, masking)
        if len(group) == len(earlier) == 1 and group[0].text == MASK and not group[0].is_argument:
            restored[group[0].steps] = _value_at(original, earlier[0].steps)
        elif (values := _matched(group, earlier, masking)) is not None:
            for leaf in group:
                if masks := _masks_in(leaf):
                    restored[leaf.steps] = spliced(leaf.text, [(span, values.pop(0)) for span in masks])
        else:
            blamed = field or str(steps[0] if steps else "config")
            raise Refusal(Fault.MASK_EDITED.at(blamed, field=blamed), blamed)
    return original if edited == masking.shown(original) else with_leaves(edited, restored)


def _grouped(declaration: Any) -> dict[Steps, list[Leaf]]:
    """Groups the items of each list, since arguments move when others are added. Any other value stands alone."""
    groups: dict[Steps, list[Leaf]] = {}
    for leaf in leaves(declaration):
        groups.setdefault(leaf.steps[:-1] if leaf.is_argument else leaf.steps, []).append(leaf)
    return groups


def _renamed(
    steps: Steps, before: dict[Steps, list[Leaf]], after: dict[Steps, list[Leaf]], masking: Masking
) -> list[Leaf]:
    """Returns the one masked variable or header that has gone from the map where this one is new."""
    gone = [
        group
        for key, group in before.items()
        if key[:-1] == steps[:-1] and key not in after and any(map(masking.hidden, group))
    ]
    return gone[0] if len(gone) == 1 and len(steps) > 1 else []


def _matched(edited: list[Leaf], original: list[Leaf], masking: Masking) -> list[str] | None:
    """Returns the value for each mask in turn, or None if there is no telling."""
    # The word may stand in the original too, where it stands for itself.
    hidden = [(leaf, joined([*masking.hidden(leaf), *_masks_in(leaf)])) for leaf in original]
    values = [leaf.text[span.start : span.end] for leaf, spans in hidden for span in spans]
    old = _places([masked(leaf.text, spans) for leaf, spans in hidden])
    new = _places([leaf.text for leaf in edited])
    if len(new) > len(old):
        return None
    if new == old:
        return values
    likeness = {(at, was): place.likeness(other) for at, place in enumerate(new) for was, other in enumerate(old)}
    chosen: dict[int, int] = {}
    free = set(range(len(old)))
    for at, was in sorted(likeness, key=lambda pair: (likeness[pair], -abs(pair[0] - pair[1])), reverse=True):
        if at not in chosen and was in free:
            rivals = {values[other] for other in free if likeness[at, other] == likeness[at, was]}
            if len(rivals) > 1 and len(new) < len(old):
                return None
            chosen[at] = was
            free.remove(was)
    return [values[chosen[at]] for at in range(len(new))]


def _places(texts: list[str]) -> list[_Place]:
    text = "\n".join(["", *texts, ""])
    return [
        _Place(text[max(0, start - CONTEXT_CHARACTERS) : start], text[end : end + CONTEXT_CHARACTERS])
        for start, end in (match.span() for match in _MASK.finditer(text))
    ]


def _shared_start(one: str, other: str) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))


def _masks_in(leaf: Leaf) -> list[Span]:
    return [Span(*match.span()) for match in _MASK.finditer(leaf.text)]


def _value_at(value: Any, steps: Steps) -> Any:
    return _value_at(value[steps[0]], steps[1:]) if steps else value
