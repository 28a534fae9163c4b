"""Reports what a suite would run, reach and ask for, and what looks wrong. Nothing is run or fetched."""

import contextlib
import re
import shutil
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import urlsplit

from dsh_loadout.catalog.approval_hashes import words_of
from dsh_loadout.catalog.documents import document_text
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.language_servers import parse_declaration
from dsh_loadout.formats.redaction import as_text, mask_known, secrets_in
from dsh_loadout.formats.values import texts_in
from dsh_loadout.formats.variables import secret_references
from dsh_loadout.formats.visibility import hidden_characters, made_visible
from dsh_loadout.wire.kinds import is_document, is_server
from dsh_loadout.wire.problems import Fault, Problem, Refusal, has_error
from dsh_loadout.wire.suites import Option, RequestedSecret, Review, Run

_ADDRESS = re.compile(r"\b(?:https?|wss?)://[^\s\"'`<>]+")
_PIPED = re.compile(
    r"\b(?:curl|wget|iwr|irm)\b[^\n|]{0,500}\| *"
    r"(?:sudo +(?:-\w+ +)*)?(?:\S{0,40}/)?(?:(?:ba|z|da|k)?sh|python3?|node|iex)\b"
    r"|\b(?:(?:ba|z)?sh|eval|source)\b[^\n]{0,12}[<$]\( *(?:curl|wget)\b"
)
_PLACEHOLDER = re.compile(r"[$<{|\s]|your|example|xxx|changeme|placeholder", re.IGNORECASE)
_SHELL_BUILTINS = {"if", "for", "while", "case", "cd", "exit", "export", "set", "source", "command", "exec", "eval"}
_SHORTEST_LITERAL = 12


def review(resources: dict[str, Resource], search_path: str, known: Collection[str] = ()) -> Review:
    """Builds the review of `resources`, which is keyed by id. Only the `known` secrets are masked in it."""
    valid = {key: resource for key, resource in resources.items() if not resource.problems}
    running = {key: resource for key, resource in valid.items() if resource.declaration is not None}
    return Review(
        runs=[
            Run(key, item.kind, item.name, line) for key, item in running.items() for line in command_lines(item, known)
        ],
        hosts=sorted({host for item in running.values() for host in _hosts(item.declaration)}),
        secrets=[asked for item in running.values() for asked in secrets_asked(item)],
        hook_secrets=[],
        findings=[finding for item in valid.values() for finding in _findings(item, search_path, known)],
    )


def command_lines(resource: Resource, known: Collection[str]) -> list[str]:
    """Returns the command lines that a resource would run, with their environment variables.

    Unlike a row, which masks what looks like a credential, they hide only the `known` secrets.
    """
    declaration = resource.declaration
    if isinstance(declaration, dict):
        fields = declaration["handler"] if resource.kind == "hooks" else declaration
        command = fields.get("command") or fields.get("bash")
        arguments, variables = fields.get("args"), fields.get("env")
        words = [f"{name}={as_text(value)}" for name, value in variables.items()] if isinstance(variables, dict) else []
        words += map(as_text, [command, *(arguments if isinstance(arguments, list) else [])])
        declaration = [" ".join(words)] if command else []
    return [made_visible(mask_known(line, known)) for line in declaration or ()]


def secrets_asked(resource: Resource) -> list[RequestedSecret]:
    if not is_server(resource.kind) or resource.problems:
        return []
    declaration = parse_declaration(resource.kind, resource.declaration, "")
    goes_to = next(_hosts(declaration.url), None) or declaration.endpoint()
    return [
        RequestedSecret(name, resource.name, use.places, goes_to)
        for name, use in secret_references(declaration).items()
    ]


def hook_secrets(options: list[Option], resources: list[Resource]) -> list[str]:
    """Returns the titles of the secret options that a suite's hooks get. Each hook gets all, used or not."""
    has_hooks = any(item.kind == "hooks" and not has_error(item.problems) for item in resources)
    return [option.title for option in options if option.sensitive and has_hooks]


def _hosts(declaration: Any) -> Iterator[str]:
    for text in texts_in(declaration):
        for address in _ADDRESS.findall(text):
            with contextlib.suppress(ValueError):
                yield from filter(None, [urlsplit(address).hostname])


def _findings(resource: Resource, search_path: str, known: Collection[str]) -> Iterator[Problem]:
    texts, place = list(texts_in(resource.declaration)), resource.name
    if is_document(resource.kind):
        with contextlib.suppress(Refusal):
            texts.append(document_text(resource))
    elif any(
        len(value) >= _SHORTEST_LITERAL and not _PLACEHOLDER.search(value) for value in secrets_in(resource.declaration)
    ):
        yield Fault.LITERAL_SECRET.at(place)
    if hidden := hidden_characters("\n".join(texts)):
        yield Fault.HIDDEN_TEXT.at(place, characters=", ".join(hidden[:5]))
    if piped := next(filter(None, map(_PIPED.search, texts)), None):
        yield Fault.PIPED_DOWNLOAD.at(place, line=made_visible(mask_known(piped[0], known)))
    for program in dict.fromkeys(_programs(resource)):
        if (
            re.fullmatch(r"[\w.+-]+", program)
            and program not in _SHELL_BUILTINS
            and not shutil.which(program, path=search_path)
        ):
            yield Fault.NEEDS_PROGRAM.at(place, program=program)


def _programs(resource: Resource) -> list[str]:
    declaration = resource.declaration
    if is_server(resource.kind):
        return [str(declaration.get("command") or "")]
    # A valid hook is a command, and a document's declaration is its inline commands.
    lines = [resource.description] if resource.kind == "hooks" else declaration or []
    return [word for line in lines for word in words_of(line)[:1]]
