"""Parses a hook handler's declaration, as Claude Code's protocol defines it."""

from functools import partial, reduce
from typing import Annotated, Any

from msgspec import Meta, Struct

from dsh_loadout.formats.hook_matching import Subject, exact_names, matches, meets, rules_in
from dsh_loadout.formats.patterns import is_malformed
from dsh_loadout.formats.redaction import as_text
from dsh_loadout.formats.values import read_field
from dsh_loadout.wire.hooks import HOOK_EVENTS, HookEvent
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal

TOOL_EVENTS: tuple[HookEvent, ...] = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
DEFAULT_SECONDS = 600.0
MATCHER_CHARACTERS = 16 * 1024

_SHORTER_SECONDS = {"UserPromptSubmit": 30.0, "SessionEnd": 1.5}
_ALIASES = {"userPromptSubmitted": "UserPromptSubmit", "beforeSubmitPrompt": "UserPromptSubmit"}
# `PostToolUse` is 0.76 like `PreToolUse`, and a name with two letters swapped is 0.9.
_MISSPELLING_LIKENESS = 0.85
_UNMATCHED = ("Stop", "UserPromptSubmit")
_Duration = Annotated[float, Meta(lt=2**31)]


class Hook(Struct, frozen=True, kw_only=True):
    """Describes one hook handler.

    With `args`, the command is a program and no shell is used. An empty `matcher` matches everything.
    """

    event: HookEvent
    matcher: str
    command: str
    args: list[str] | None
    seconds: float
    is_async: bool
    condition: str

    def exact_names(self) -> list[str] | None:
        return exact_names(self.matcher)

    @property
    def is_never_met(self) -> bool:
        """Says whether the hook has an `if`, though its event has no call that could meet it."""
        return bool(self.condition) and self.event not in TOOL_EVENTS

    def applies(self, subject: Subject) -> bool:
        if self.is_never_met or not matches(self.matcher, subject.names or ("",), subject.is_cut_short):
            return False
        return not self.condition or meets(self.condition, subject)


def event_called(written: str) -> str:
    """Returns Claude Code's spelling of an event's name."""
    return _ALIASES.get(written, written[:1].upper() + written[1:])


def event_meant(written: str) -> HookEvent | None:
    """Returns the event that a name stands for, or is a misspelling of."""
    import difflib

    events = {event.lower(): event for event in HOOK_EVENTS}
    close = difflib.get_close_matches(event_called(written).lower(), events, 1, _MISSPELLING_LIKENESS)
    return events[close[0]] if close else None


def misplaced_rule(rule: str, origin: str) -> Problem:
    return Fault.RULE_AS_MATCHER.at(origin, rule=rule, tool=rule.partition("(")[0])


def parse_hook(declaration: dict[str, Any], origin: str) -> Hook:
    handler, written = declaration["handler"], declaration["event"]
    event = event_called(written)
    field = partial(read_field, handler, origin=origin)
    if event not in HOOK_EVENTS:
        if meant := event_meant(written):
            raise Refusal(Fault.MISSPELT_EVENT.at(origin, event=written, meant=meant), "event")
        raise Refusal(Fault.NO_SUCH_EVENT.at(origin, event=written), "event")
    if (kind := as_text(handler.get("type", "command"))) not in ("command", "process"):
        raise Refusal(Fault.HOOK_TYPE.at(origin, type=kind), "type")
    command = field("command", str, Phrase.STRING) or field("bash", str, Phrase.STRING) or ""
    if not command.strip():
        raise Refusal(Fault.MISSING_FIELD.at(origin, field="command"), "command")
    matcher = "" if event in _UNMATCHED else _checked_matcher(declaration["matcher"].strip(), origin)
    seconds = (
        field("timeout", _Duration, Phrase.NUMBER)
        or field("timeoutSec", _Duration, Phrase.NUMBER)
        or (field("timeoutMs", _Duration, Phrase.NUMBER) or 0) / 1000
    )
    args = field("args", list[str], Phrase.ARRAY_OF_STRINGS)
    return Hook(
        event=event,
        matcher=matcher,
        command=command,
        args=(args or []) if kind == "process" else args,
        seconds=seconds if seconds > 0 else _SHORTER_SECONDS.get(event, DEFAULT_SECONDS),
        is_async=bool(field("async", bool, Phrase.BOOLEAN) or handler.get("asyncRewake")),
        condition=(field("if", str, Phrase.STRING) or "").strip(),
    )


def _checked_matcher(matcher: str, origin: str) -> str:
    if matcher == "*":
        return ""
    if len(matcher) > MATCHER_CHARACTERS:
        raise Refusal(
            Fault.TOO_LARGE.at(origin, limit=Phrase.MATCHER_LIMIT.of(count=f"{MATCHER_CHARACTERS:,}")), "matcher"
        )
    if exact_names(matcher):
        return matcher
    # Beside a name that does match, a rule is only a warning: the hook must go on seeing that tool's calls.
    rules = rules_in(matcher)
    if rules and (
        is_malformed(matcher) or not reduce(lambda rest, rule: rest.replace(rule, ""), rules, matcher).strip("|, ")
    ):
        raise Refusal(misplaced_rule(rules[0], origin), "matcher")
    if is_malformed(matcher):
        raise Refusal(Fault.BAD_MATCHER.at(origin, expected=Phrase.REGULAR_EXPRESSION), "matcher")
    return matcher
