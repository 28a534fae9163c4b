"""Checks everything that commonly goes wrong, and writes a report that is safe to share."""

import asyncio
import os
import platform
from collections import defaultdict
from collections.abc import Iterator

from dsh_loadout import __version__
from dsh_loadout.formats.shareable_problems import LEFT_OUT, shareable_problem
from dsh_loadout.harness.replaced_plugins import replaced_plugins
from dsh_loadout.harness.runtime import harness_version, unsupported_harness
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.loadout.resolver import is_usable
from dsh_loadout.queries.harness_patches import patch_problems
from dsh_loadout.queries.sharing import needed_names
from dsh_loadout.queries.suites import review_for
from dsh_loadout.state.bridges import Bridges, Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.published import Published
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.server_views import ServerViews
from dsh_loadout.state.workspaces import BY_PATH
from dsh_loadout.system.home import Home
from dsh_loadout.wire.doctor import Check, Checkup, Topic
from dsh_loadout.wire.kinds import TRAITS
from dsh_loadout.wire.problems import UNPARSED, Fault, Problem, Refusal, has_error
from dsh_loadout.wire.rows import DaemonRow, ResourceRow, SourceRow

_CHECKED_AFRESH = (Fault.MISSING_SECRET, Fault.PROGRAM_MISSING)
_CLASHES = (Fault.RENAMED, Fault.SHADOWED, Fault.MOUNT_TAKEN, Fault.DUPLICATE)


async def checkup(
    views: ServerViews, secrets: Secrets, bridges: Bridges, pages: Published, home: Home, given: Environment | None
) -> Checkup:
    """Checks everything without starting any server. A server counts as failing if its last start failed."""
    environment, (daemon,) = bridges.environment(given), pages.rows(DaemonRow)
    running = [
        entry
        for entry in views.inventory.entries.values()
        if TRAITS[entry.resource.kind].runs_code and is_usable(entry, views.inventory.state.switches)
    ]
    version, without_harness = await _harness(bridges, environment)
    profiles = ", ".join(sorted({bridge.hello.profile for bridge in bridges.connections.values()}))
    reviewed = await review_for(bridges, {entry.id: entry.resource for entry in running}, given)
    noted = _noted_on_rows(pages)
    found: dict[Topic, list[Problem]] = {
        "harness": without_harness,
        "bridge": [] if daemon.linked or profiles else [Fault.UNLINKED.at(home.patch_file)],
        "patches": list(patch_problems(home)),
        "files": [
            *(
                problem
                for problem in daemon.problems
                if problem.location not in (str(home.patch_file), str(home.key_file))
            ),
            *(problem for row in pages.rows(SourceRow) for problem in row.problems),
            *noted["files"],
            *_unread_declarations(views.inventory),
        ],
        "programs": [problem for problem in reviewed.findings if problem.code is Fault.NEEDS_PROGRAM],
        "secrets": [*_missing_secrets(secrets, running, environment), *await _key_problems(secrets, daemon, given)],
        "servers": noted["servers"],
        "names": noted["names"],
        "rules": list(_rule_problems(views.inventory)),
        "plugins": replaced_plugins(home),
    }
    facts = {"harness": version, "bridge": profiles}
    checks = [
        Check(topic, facts.get(topic, ""), [shareable_problem(problem, secrets.known) for problem in problems])
        for topic, problems in found.items()
    ]
    is_healthy = not any(has_error(check.problems) for check in checks)
    is_repairable = any(problem.code is Fault.STOPS_BOOT for problem in found["patches"])
    return Checkup(is_healthy, is_repairable, checks, _report(checks))


def _noted_on_rows(pages: Published) -> defaultdict[Topic, list[Problem]]:
    """Sorts the rows' problems by topic. A third party's invalid file is left out, as it is not the user's to mend."""
    noted: defaultdict[Topic, list[Problem]] = defaultdict(list)
    for row in pages.rows(ResourceRow):
        for problem in (each for each in row.problems if row.enabled and each.code not in _CHECKED_AFRESH):
            if problem.code in _CLASHES:
                noted["names"].append(problem)
            elif row.status == "invalid":
                noted["files"] += [problem] if row.owner == "user" else []
            elif row.service or row.kind == "hooks":
                noted["servers"].append(problem)
    return noted


def _unread_declarations(inventory: Inventory) -> Iterator[Problem]:
    """Yields the problems of the files that cannot be read, in trusted projects and in suites that are read live."""
    state = inventory.state
    projects = (project.problems for root, project in inventory.projects.by_root.items() if state.trusts(root))
    suites = (inventory.suites[key].problems for key, install in state.installs.items() if not install.copy)
    for problems in (*projects, *suites):
        yield from (problem for problem in problems if problem.code in (*UNPARSED, Fault.HOOKS_UNKNOWN))


def _missing_secrets(secrets: Secrets, running: list[Entry], environment: Environment) -> Iterator[Problem]:
    for entry in (each for each in running if each.resource.kind != "hooks" and each.owner != "harness"):
        wanted = sorted(needed_names(entry.resource.declaration))
        if names := [name for name in wanted if not (name in secrets.names or environment.get(name))]:
            yield Fault.MISSING_SECRET.at(entry.name, names=", ".join(names), first=names[0])


async def _harness(bridges: Bridges, environment: Environment) -> tuple[str, list[Problem]]:
    if bridge := bridges.preferred():
        return bridge.hello.version, []
    if problem := await asyncio.to_thread(unsupported_harness, environment):
        return problem.facts["version"], [problem]
    try:
        return await asyncio.to_thread(harness_version, environment), []
    except Refusal as refusal:
        return "", [refusal.problem]


def _rule_problems(inventory: Inventory) -> Iterator[Problem]:
    reported = inventory.workspaces.reported
    ids = {workspace.id for workspace in reported.workspaces}
    for key, rule in inventory.state.rules.items():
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
    if any(LEFT_OUT in line for line in lines):
        lines.append(f"{LEFT_OUT} could hold a secret. Read it on its card, or with `dsh-loadout mcp probe NAME`.")
    return "\n".join(lines).replace(os.path.expanduser("~") + os.sep, f"~{os.sep}")


async def _key_problems(secrets: Secrets, daemon: DaemonRow, environment: Environment | None) -> list[Problem]:
    """Tries the key, if anything is encrypted with it."""
    if daemon.key_place is None:
        return []
    try:
        await secrets.key.load(environment)
    except Refusal as refusal:
        return [refusal.problem]
    return [Fault.KEY_IN_FILE.at(secrets.key.path)] if daemon.key_place == "file" else []
