"""Checks a call's arguments against its tool's schema."""

import contextlib
from collections.abc import Callable
from typing import Any

import msgspec

# References can make a small schema take for ever.
MOST_STEPS = 20_000
# Each of these keywords can take unbounded time within one step.
_SKIPPED = ("pattern", "uniqueItems", "unevaluatedProperties", "unevaluatedItems")
# The library runs `patternProperties` from other keywords too, and at a `$schema` switches to an unbounded validator.
_UNCHECKABLE = (b'"patternProperties"', b'"$schema"')
# Under these keywords, a skipped check can make a valid value fail.
_INVERTING = {"oneOf", "anyOf", "not", "then", "contains"}


def argument_error(arguments: dict[str, Any], schema: dict[str, Any]) -> str | None:
    """Describes what is certainly wrong with the arguments, or returns None.

    Whatever cannot be checked quickly is left to the tool.
    """
    # The library is slow to load, and most daemons never need it.
    from jsonschema import Draft202012Validator, exceptions, validators
    from referencing import Registry

    rules = {key: part for key, part in schema.items() if key != "$schema"}
    written = msgspec.json.encode(rules)
    if any(keyword in written for keyword in _UNCHECKABLE):
        return None
    steps, has_skipped = 0, False

    def bounded(keyword: str, check: Callable[..., Any]) -> Callable[..., Any]:
        def step(*given: Any) -> Any:
            nonlocal steps, has_skipped
            steps += 1
            if steps > MOST_STEPS:
                raise TimeoutError
            has_skipped |= keyword in _SKIPPED
            return () if keyword in _SKIPPED else check(*given)

        return step

    with contextlib.suppress(Exception):
        dialect = validators.validator_for(schema, Draft202012Validator)
        checks = {keyword: bounded(keyword, check) for keyword, check in dialect.VALIDATORS.items()}
        # With a registry of our own, no reference is fetched.
        checker = validators.extend(dialect, checks)(rules, registry=Registry())  # type: ignore[no-untyped-call]
        errors = list(checker.iter_errors(arguments))
        sure = (error for error in errors if not has_skipped or _INVERTING.isdisjoint(error.schema_path))
        if error := exceptions.best_match(sure):
            return f"at {error.json_path}, {error.message}"
    return None
