"""Checks a call's arguments against its tool's schema."""

import contextlib
from typing import Any

import msgspec


def misfit(arguments: dict[str, Any], schema: dict[str, Any]) -> str | None:
    """What is wrong with them. A schema that cannot be used, and a regular expression in one, are left to the tool."""
    # It is slow to load, and most daemons never need it.
    from jsonschema import Draft202012Validator, exceptions, validators
    from referencing import Registry

    if b'"patternProperties"' in msgspec.json.encode(schema):
        return None
    with contextlib.suppress(Exception):
        dialect = validators.validator_for(schema, Draft202012Validator)
        # A server's pattern could take for ever to match. With a registry of our own, no reference is fetched.
        lenient = validators.extend(dialect, {"pattern": lambda *_: ()})  # type: ignore[no-untyped-call]
        checker = lenient({key: part for key, part in schema.items() if key != "$schema"}, registry=Registry())
        if error := exceptions.best_match(checker.iter_errors(arguments)):
            return f"at {error.json_path}, {error.message}"
    return None
