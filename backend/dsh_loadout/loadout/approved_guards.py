"""Keeps each approved guard in force, whatever its files come to say, until the user reviews them again.

A guard that is held runs as it was approved while its scripts are unchanged. Otherwise its hash no longer matches, and
each call that it concerns leads to a question.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from dsh_loadout.catalog.approval_hashes import approval_hash_of, first_release_hashes, script_hashes
from dsh_loadout.catalog.guards import is_guard, renamed_around, without_secrets
from dsh_loadout.catalog.model import Resource
from dsh_loadout.formats.hooks import parse_hook
from dsh_loadout.formats.ids import PROJECT, parse_id
from dsh_loadout.formats.redaction import redact
from dsh_loadout.formats.stored_state import ApprovedGuard, Reviewed, State
from dsh_loadout.loadout.entries import Entry, resource_id
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Problem, Refusal

_HELD_FAULTS = (Fault.GUARD_HELD, Fault.GUARD_ASKS)


def reviews_of(
    holder: str, folder: str, resources: Iterable[Resource], hashes: Mapping[str, str]
) -> dict[str, Reviewed]:
    """Returns what to remember of the guards among `resources`, as these `hashes` are approved."""
    return {
        key: Reviewed(hashes[key], hashes[key], _approved(item, folder))
        for item in resources
        if (key := resource_id(holder, item)) in hashes and is_guard(item)
    }


def completed_reviews(state: State, entries: Iterable[Entry]) -> dict[str, Reviewed]:
    """Returns `state.reviewed` without what is void, and with what the files can tell of approvals that lack it.

    Release 0.1.0 stored only hashes, and its hashes cover data files too, but less of a guard's code.
    """
    reviews = {key: review for key in state.reviewed if (review := state.review_of(key))}
    for entry in entries:
        folder, review = entry.scripts_folder, reviews.get(entry.id)
        if not folder or not entry.trusted or entry.id not in state.approvals or (review and review.guard):
            continue
        approval = state.approvals[entry.id]
        stands_for = review.hash if review else approval
        if stands_for != entry.approval_hash and approval in first_release_hashes(folder, entry.written):
            stands_for = entry.approval_hash
        # A guard that has changed already has still the matcher and the command that are in its id.
        guard = _approved(entry.resource, folder) if is_guard(entry.resource) else None
        if guard or stands_for != approval:
            reviews[entry.id] = Reviewed(approval, stands_for, guard)
    return reviews


def guards_by_holder(state: State) -> Mapping[str, dict[str, Reviewed]]:
    guards: defaultdict[str, dict[str, Reviewed]] = defaultdict(dict)
    for key, review in state.reviewed.items():
        if review.guard and state.review_of(key):
            guards[parse_id(key).holder][key] = review
    return dict(guards)


def held_guards(holder: str, reviews: Mapping[str, Reviewed], entries: Mapping[str, Entry]) -> list[Entry]:
    """Returns an entry for each of a holder's approved guards that `entries` do not have as it was approved."""
    missing = (key for key in reviews if not is_in_force(entries.get(key)))
    return list(filter(None, (_held(key, holder, reviews[key]) for key in missing)))


def is_in_force(entry: Entry | None) -> bool:
    return entry is not None and entry.approved and is_guard(entry.resource)


def in_worktree(
    guard: Entry, main: str, root: str, approved: str | None, declared: Mapping[str, Entry]
) -> Entry | None:
    """Returns a guard of the checkout `main` for its worktree `root`, unless that has `declared` it as approved.

    It runs in the worktree if the scripts there are the approved ones, and otherwise in the main checkout.
    """
    key = resource_id(PROJECT + root, guard.resource)
    if is_in_force(own := declared.get(key)):
        return None
    entry = replace(guard, id=key, holder=PROJECT + root, twin=guard.id, held=False)
    if approval_hash_of(root, guard.written, main) == approved:
        problems = [_problem(guard.resource, main, runs=True)] if guard.held else guard.problems
        own_hash = approval_hash_of(root, guard.written)
        entry = replace(entry, project=root, scripts_folder=root, approval_hash=own_hash, problems=problems)
    if own and not own.approved:
        return replace(entry, held=True, problems=entry.problems or [_problem(own.resource, root, runs=True)])
    return entry


def with_guards(entries: Mapping[str, Entry], guards: list[Entry]) -> dict[str, Entry]:
    """Returns the hooks among one holder's `entries` with these guards, which keep their names and their ids."""
    hooks = {key: entry for key, entry in entries.items() if entry.resource.kind == "hooks"}
    named: dict[str, Entry] = {}
    names: set[str] = set()
    for entry in (*guards, *hooks.values()):
        if entry.id not in named:
            resource = renamed_around(entry.resource, names)
            named[entry.id] = replace(entry, name=resource.name, resource=resource)
            names.add(resource.name)
    return named


def held_problems(entries: Iterable[Entry]) -> list[Problem]:
    return [problem for entry in entries for problem in entry.problems if problem.code in _HELD_FAULTS]


def _approved(resource: Resource, folder: str) -> ApprovedGuard:
    return ApprovedGuard(
        name=resource.name,
        file=resource.path or folder,
        folder=folder,
        declaration=without_secrets(resource.declaration),
        scripts=script_hashes(folder, resource.declaration),
    )


def _held(key: str, holder: str, review: Reviewed) -> Entry | None:
    assert review.guard
    guard, is_projects = review.guard, holder.startswith(PROJECT)
    try:
        hook = parse_hook(guard.declaration, guard.file)
    except (Refusal, KeyError):
        # Only an edit of the state file by hand leads here.
        return None
    resource = Resource(
        kind="hooks",
        name=guard.name,
        description=redact(" ".join([hook.command, *(hook.args or ())])),
        path=guard.file,
        declaration=guard.declaration,
        key=parse_id(key).name,
    )
    runs = approval_hash_of(guard.folder, guard.declaration) == review.hash
    return Entry(
        id=key,
        name=guard.name,
        owner="project" if is_projects else "suite",
        holder=holder,
        origin=origin_in_project(guard.folder, guard.file) if is_projects else holder,
        resource=resource,
        problems=[_problem(resource, guard.folder if is_projects else None, holder, runs=runs)],
        valid=True,
        root=None if is_projects else guard.folder,
        project=guard.folder if is_projects else None,
        approval_hash=review.hash,
        scripts_folder=guard.folder,
        written=guard.declaration,
        held=True,
    )


def _problem(guard: Resource, project: str | None, suite: str = "", *, runs: bool) -> Problem:
    way_out = Phrase.REVIEW_WORKSPACE.of(folder=shorten(project)) if project else Phrase.REVIEW_SUITE.of(suite=suite)
    return (Fault.GUARD_HELD if runs else Fault.GUARD_ASKS).at(guard.path, name=guard.name, step=way_out)


def origin_in_project(root: str, path: str) -> str:
    return os.path.join(os.path.basename(root), *os.path.relpath(path, root).split(os.sep)[:2])
