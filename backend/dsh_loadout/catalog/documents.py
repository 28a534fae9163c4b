"""Reads the kinds that are Markdown documents: skills, commands and personas."""

import os
from collections.abc import Iterator
from typing import Any

from dsh_loadout.catalog.folder import Folder
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.estimates import skill_tokens
from dsh_loadout.formats.frontmatter import Frontmatter, is_unclosed, split
from dsh_loadout.formats.names import kebab, slug
from dsh_loadout.formats.placeholders import inline_commands
from dsh_loadout.system.limits import DOCUMENT_DEPTH
from dsh_loadout.system.reading import read_text
from dsh_loadout.wire.kinds import Kind
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

SKILL_FILE = "SKILL.md"
# The Agent Skills specification's limit. The harness sends less than half of it.
DESCRIPTION_CHARACTERS = 1024


def read_skills(folder: Folder, kind: Kind, path: str) -> Iterator[Resource]:
    for fallback_name, file in _skill_files(folder, path, os.path.basename(path), folder.dialect.skill_depth):
        if folder.first_visit(kind, file):
            yield _from_file(folder, kind, fallback_name, file)


def read_prompts(folder: Folder, kind: Kind, path: str) -> Iterator[Resource]:
    """Reads commands or personas. The file `git/commit.md` is named `git-commit`."""
    files = _markdown_files(folder, kind, path, "") if os.path.isdir(path) else [(_stem(os.path.basename(path)), path)]
    for fallback_name, file in files:
        if folder.first_visit(kind, file):
            yield _from_file(folder, kind, fallback_name, file)


def read_inline_commands(folder: Folder, kind: Kind, commands: dict[str, Any], origin: str) -> Iterator[Resource]:
    for name, command in commands.items():
        fields = command if isinstance(command, dict) else {}
        content, source = fields.get("content"), fields.get("source")
        if isinstance(content, str) == isinstance(source, str):
            yield Resource(
                kind=kind,
                name=slug(name),
                description="",
                path=origin,
                problems=[Fault.MISSING_FIELD.at(origin, field="source / content")],
            )
        elif isinstance(content, str):
            yield _document(folder, kind, name, origin, content, fields, inline=True)
        elif file := folder.declared(str(source)):
            yield _from_file(folder, kind, name, file, fields)


def read_draft(kind: Kind, name: str, text: str) -> Resource:
    """Reads unsaved text as it would be read from the user's own folder."""
    return _document(Folder(os.devnull, is_user_owned=True), kind, name, name, text, {})


def document_text(resource: Resource) -> str:
    assert resource.path
    return read_text(resource.path) if resource.inline is None else resource.inline


def is_for_the_model(resource: Resource) -> bool:
    """Tells whether the skill tool may load a skill or a command. A value that we cannot read keeps a command back."""
    if resource.kind != "commands":
        return resource.model_invocable
    front = Frontmatter(split(document_text(resource))[0])
    return front.flag("disable-model-invocation", "disableModelInvocation", default=False) is False


def _skill_files(folder: Folder, path: str, name: str, depth: int, *, top: bool = True) -> Iterator[tuple[str, str]]:
    if top and not os.path.isdir(path):
        yield os.path.basename(os.path.dirname(path)) if name == SKILL_FILE else _stem(name), path
    elif not (top and folder.is_user_owned) and (file := folder.child(path, SKILL_FILE)):
        yield name, file
    else:
        if not top and (misnamed := _misnamed_skill_file(folder, path)):
            folder.problems.append(Fault.MISNAMED.at(misnamed, name=SKILL_FILE))
        for child_name, child, is_folder in folder.children(path) if depth else ():
            if is_folder and not (folder.is_user_owned and child_name == ".system"):
                yield from _skill_files(folder, child, child_name, depth - 1, top=False)
            elif top and not is_folder and _is_document(child_name):
                yield _stem(child_name), child


def _misnamed_skill_file(folder: Folder, path: str) -> str | None:
    """Finds a `SKILL.md` in the wrong case, which worked for its author on a case-insensitive file system."""
    return next(filter(None, (folder.child(path, name) for name in ("skill.md", "Skill.md", "SKILL.MD"))), None)


def _markdown_files(folder: Folder, kind: Kind, path: str, prefix: str) -> Iterator[tuple[str, str]]:
    if prefix.count("/") > DOCUMENT_DEPTH:
        folder.problems.append(Fault.TOO_DEEP.at(path, limit=DOCUMENT_DEPTH))
    elif folder.first_visit(kind, path):
        for name, child, is_folder in folder.children(path):
            if is_folder and not name.startswith("."):
                yield from _markdown_files(folder, kind, child, f"{prefix}{name}/")
            elif not is_folder and _is_document(name, folder.dialect.command_suffixes if kind == "commands" else ".md"):
                yield prefix + _stem(name), child


def _is_document(name: str, suffixes: str | tuple[str, ...] = ".md") -> bool:
    return name.lower().endswith(suffixes) and name[0] != "." and name.lower() != "readme.md"


def _stem(name: str) -> str:
    return name.rpartition(".")[0].removesuffix(".agent") or name


def _from_file(folder: Folder, kind: Kind, name: str, file: str, fields: dict[str, Any] | None = None) -> Resource:
    try:
        return _document(folder, kind, name, file, read_text(file), fields or {})
    except Refusal as refusal:
        return Resource(kind=kind, name=slug(name) or name, description="", path=file, problems=[refusal.problem])


def _document(
    folder: Folder,
    kind: Kind,
    fallback_name: str,
    path: str,
    text: str,
    fields: dict[str, Any],
    *,
    inline: bool = False,
) -> Resource:
    """Builds a resource from a document's text. `fields` come from the manifest, and outrank the frontmatter."""
    written, body = split(text)
    front = Frontmatter(written)
    problems = [Fault.UNCLOSED.at(path)] if not written and is_unclosed(text) else []

    def flag(*keys: str, default: bool) -> bool:
        value = front.flag(*keys, default=default)
        if value is None:
            problems.append(Fault.BAD_FIELD.at(path, field=keys[0], expected=Phrase.BOOLEAN))
        return bool(value)

    clean = kebab if kind == "skills" else slug
    # A suite's command is called by its file's name, as in the client that it was written for.
    name = (clean(front.text("name")) if kind != "commands" or folder.is_user_owned else "") or clean(fallback_name)
    if not name:
        problems.append(Fault.BAD_NAME.at(path, name=front.text("name") or fallback_name))
    description = str(fields.get("description") or front.text("description")).strip()
    if not description and kind != "skills":
        description = body.lstrip("# \t\r\n").partition("\n")[0].strip()
    if not description:
        problems.append(Fault.MISSING_FIELD.at(path, field="description"))
    elif kind == "skills" and (occasion := front.text("when_to_use", "when-to-use")):
        description = f"{description} {occasion}"
    model_invocable = user_invocable = True
    if kind == "skills" and written and "nvoca" in written:
        # The harness drops a skill that uses the camel-case spellings. We load it, so we must honour them.
        hidden = flag("disable-model-invocation", "disableModelInvocation", default=False)
        model_invocable = flag("modelInvocable", default=True) and not hidden
        user_invocable = flag("user-invocable", "userInvocable", default=True)
    hint = str(fields.get("argumentHint") or front.text("argument-hint", "argumentHint")) if kind == "commands" else ""
    name, description = name or fallback_name, description[:DESCRIPTION_CHARACTERS]
    return Resource(
        kind=kind,
        name=name,
        description=description,
        path=path,
        problems=problems,
        model_invocable=model_invocable,
        user_invocable=user_invocable,
        disabled=folder.is_user_owned and flag("disabled", default=False),
        hint=hint.strip()[:DESCRIPTION_CHARACTERS],
        inline=text if inline else None,
        declaration=None if kind == "personas" else inline_commands(body) or None,
        tokens=skill_tokens(name, description) if kind != "commands" and model_invocable else 0,
    )
