"""Checks everything that commonly goes wrong, and repairs a patch file that stops the harness booting."""

import asyncio
import contextlib
import os
import platform
from collections.abc import Iterator
from pathlib import Path

from dsh_loadout import __version__
from dsh_loadout.catalog.review import review
from dsh_loadout.formats.patch_repair import boot_fault, repaired
from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.harness.patches import patch_files, rows_in
from dsh_loadout.harness.rivals import active_rivals
from dsh_loadout.harness.runtime import harness_version
from dsh_loadout.operations.commit import Change, commit
from dsh_loadout.operations.exporting import secret_names
from dsh_loadout.operations.patching import back_up
from dsh_loadout.state.console import Console
from dsh_loadout.state.history import FileEdit
from dsh_loadout.state.resolver import is_usable
from dsh_loadout.state.servers import Environment
from dsh_loadout.state.stored import State
from dsh_loadout.state.workspaces import BY_PATH
from dsh_loadout.system.home import shorten
from dsh_loadout.system.reading import read_bytes
from dsh_loadout.wire.doctor import Check, Checkup, Topic
from dsh_loadout.wire.problems import Fault, Problem, Refusal, has_error
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.rows import DaemonRow, ResourceRow, SourceRow

_CLASHES = (Fault.RENAMED, Fault.SHADOWED, Fault.MOUNT_TAKEN, Fault.DUPLICATE)
# These are looked for afresh, with the caller's variables.
_OF_THE_CALLER = (Fault.MISSING_SECRET, Fault.PROGRAM_MISSING)


async def checkup(console: Console, given: Environment | None) -> Checkup:
    """It starts no server: a failing one is one whose last start failed."""
    environment, tables = console.servers.environment(given), console.pages.tables
    daemon = tables["daemon"]["daemon"]
    assert isinstance(daemon, DaemonRow)
    running = {
        key: entry
        for key, entry in console.entries.items()
        if entry.resource.declaration and is_usable(entry, console.state.switches)
    }
    findings = (
        await asyncio.to_thread(
            review,
            {key: entry.resource for key, entry in running.items() if entry.resource.kind in ("mcp", "lsp", "hooks")},
            environment.get("PATH", os.defpath),
        )
    ).findings
    rows = [
        row for row in tables["resources"].values() if isinstance(row, ResourceRow) and row.problems and row.enabled
    ]
    noted = [(row, problem) for row in rows for problem in row.problems if problem.code not in _OF_THE_CALLER]
    patches = list(_patch_problems(console))
    profiles = sorted({link.hello.profile for link in console.bridges.links.values()})
    own = [problem for problem in daemon.problems if problem.location != str(console.home.patch_file)]
    own += [problem for row in tables["sources"].values() if isinstance(row, SourceRow) for problem in row.problems]
    missing = [
        (
            entry,
            [
                name
                for name in secret_names(entry.resource.declaration)
                if not (console.servers.secrets.values.get(name) or environment.get(name))
            ],
        )
        for entry in running.values()
        if entry.resource.kind in ("mcp", "lsp") and entry.owner != "harness"
    ]
    found: dict[Topic, tuple[str, list[Problem]]] = {
        "harness": await _harness(console, environment),
        "bridge": (
            ", ".join(profiles),
            [] if daemon.linked or profiles else [Fault.UNLINKED.at(console.home.patch_file)],
        ),
        "patches": ("", patches),
        "files": (
            "",
            own
            + [
                problem
                for row, problem in noted
                if row.standing == "invalid" and row.owner == "user" and problem.code not in _CLASHES
            ],
        ),
        "programs": ("", [problem for problem in findings if problem.code is Fault.NEEDS_PROGRAM]),
        "secrets": (
            "",
            [
                Fault.MISSING_SECRET.at(entry.name, names=", ".join(names), first=names[0])
                for entry, names in missing
                if names
            ],
        ),
        "servers": (
            "",
            [
                problem
                for row, problem in noted
                if (row.service or row.kind == "hooks") and row.standing != "invalid" and problem.code not in _CLASHES
            ],
        ),
        "names": ("", [problem for _, problem in noted if problem.code in _CLASHES]),
        "rules": ("", list(_rule_problems(console))),
        "plugins": ("", active_rivals(console.home)),
    }
    secrets = [
        *console.servers.secrets.values.values(),
        *(secret for entry in running.values() if entry.server for secret in console.view(entry).known_secrets(given)),
    ]
    checks = [
        Check(topic, fact, [redact_problem(problem, secrets) for problem in problems])
        for topic, (fact, problems) in found.items()
    ]
    is_healthy = not any(has_error(check.problems) for check in checks)
    return Checkup(is_healthy, any(problem.code is Fault.STOPS_BOOT for problem in patches), checks, _report(checks))


async def repair(console: Console) -> Outcome:
    """It needs no harness. Each file is backed up first."""
    operation = console.activity.begin("repair")

    def plan(state: State) -> Change:
        broken = [(path, content) for path, content in _patches(console) if boot_fault(_text(content), str(path))]
        operation.concerns([shorten(path) for path, _ in broken])
        for _, content in broken:
            back_up(console, content)
        return Change(
            state,
            tuple(
                FileEdit(str(path), content, repaired(_text(content), str(path)).encode()) for path, content in broken
            ),
        )

    return await commit(console, operation, plan)


async def _harness(console: Console, environment: Environment) -> tuple[str, list[Problem]]:
    if link := console.bridges.preferred():
        return link.hello.version, []
    try:
        return await asyncio.to_thread(harness_version, environment), []
    except Refusal as refusal:
        return "", [refusal.problem]


def _patches(console: Console) -> list[tuple[Path, bytes]]:
    return [(path, read_bytes(path)) for path in patch_files(console.home) if path.exists()]


def _text(content: bytes) -> str:
    """As the harness reads it."""
    return content.decode("utf-8-sig", "replace")


def _patch_problems(console: Console) -> Iterator[Problem]:
    try:
        for path, content in _patches(console):
            if reason := boot_fault(_text(content), str(path)):
                yield Fault.STOPS_BOOT.at(path, reason=reason)
            with contextlib.suppress(Refusal):
                idle = {
                    name
                    for row, is_inserted in rows_in(content, path)
                    if not is_inserted
                    for name in row.keys() & {"set", "remove"}
                }
                yield from (Fault.IDLE_OPERATION.at(path, name=name) for name in sorted(idle))
    except Refusal as refusal:
        yield refusal.problem


def _rule_problems(console: Console) -> Iterator[Problem]:
    reported = console.workspaces.reported
    ids = {workspace.id for workspace in reported.workspaces}
    for key, rule in console.state.rules.items():
        if not os.path.isdir(rule.path) or not (key in ids or key.startswith(BY_PATH)):
            yield Fault.STALE_RULE.at(rule.path or rule.title)
        for name, choices in (
            (rule.agent_preset, reported.agent_presets),
            (rule.permission_preset, reported.permission_presets),
        ):
            if name and choices and name not in (offered := [choice.id for choice in choices]):
                yield Fault.NO_SUCH_PRESET.at(rule.path, name=name, choices=", ".join(offered))


def _report(checks: list[Check]) -> str:
    lines = [f"dsh-loadout {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"]
    for check in checks:
        verdict = "error" if has_error(check.problems) else "warning" if check.problems else "ok"
        lines.append(f"{verdict:8}{check.topic}{f': {check.found}' if check.found else ''}")
        lines += [f"        - {problem.location}: {problem.message} {problem.hint}" for problem in check.problems]
    return "\n".join(lines).replace(os.path.expanduser("~") + os.sep, f"~{os.sep}")
