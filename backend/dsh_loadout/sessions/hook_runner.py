"""Runs one hook with its suite's options, its variables and its sandbox, and keeps a short log of each hook's runs."""

import logging
import time
from collections import deque
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from dsh_loadout.catalog.options import option_values, secret_name, with_options
from dsh_loadout.formats import placeholders
from dsh_loadout.formats.hook_output import NO_VERDICT, failure_of
from dsh_loadout.formats.hooks import Hook
from dsh_loadout.formats.redaction import mask_known, redact, secrets_in
from dsh_loadout.formats.shell_quoting import with_quoted_folders
from dsh_loadout.formats.variables import REFERENCE, names_in
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.services.hooks import run_hook
from dsh_loadout.state.bridges import Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import data_folder
from dsh_loadout.state.sandboxes import Sandboxes, reach_of
from dsh_loadout.state.secret_owners import is_for, source_address
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.environment import scrub, without_project_code
from dsh_loadout.system.home import Home
from dsh_loadout.system.sandbox import Sandbox, has_failed_to_start, refused_write
from dsh_loadout.wire.hooks import HookRun, Verdict
from dsh_loadout.wire.problems import Fault, Problem, Refusal
from dsh_loadout.wire.servers import Json

LOGGED_RUNS = 20
LOGGED_CHARACTERS = 8_000
QUOTED_CHARACTERS = 300

log = logging.getLogger(__name__)


class Place(NamedTuple):
    """Says where a hook runs.

    The model can write in `workspace`. `session` is a harness and the live session whose sandbox applies.
    """

    environment: Environment
    cwd: str
    project: str
    workspace: str | None
    session: tuple[str, str] | None


class HookRunner:
    """Owns the logs. `ran` is sent a hook's id after each run, and whether the hook has gained or lost a problem."""

    def __init__(self, home: Home, inventory: Inventory, secrets: Secrets, sandboxes: Sandboxes) -> None:
        self.ran: Signal[str, bool] = Signal()
        self._home, self._inventory, self._secrets, self._sandboxes = home, inventory, secrets, sandboxes
        self._logs: dict[str, deque[HookRun]] = {}
        inventory.entries_replaced.connect(self._prune)

    async def run(self, entry: Entry, hook: Hook, hook_input: Json, place: Place) -> tuple[Verdict, HookRun]:
        """Returns a hook's verdict, less the secrets that it was given, and its redacted run, which is logged."""
        try:
            run = await self._run(entry, hook, hook_input, place)
        except Refusal as refusal:
            run = _never_started(refusal.problem)
        except Exception as error:
            log.exception("The hook %s could not be run", entry.id)
            run = _never_started(Fault.INTERNAL.at(entry.name, reason=type(error).__name__))
        shown = self._redacted(entry, run)
        self._log(entry, shown)
        return run.verdict, shown

    def runs_of(self, key: str) -> list[HookRun]:
        """Returns a hook's redacted runs, the latest first."""
        return list(self._logs.get(key, ()))

    async def _run(self, entry: Entry, hook: Hook, hook_input: Json, place: Place) -> HookRun:
        project = entry.project or place.project
        sandbox, sandboxes, asking = Sandbox(), self._sandboxes, place.workspace and project
        if exposed := sandboxes.exposure_of_hook(entry, hook, asking, place.environment):
            sandbox = await sandboxes.sandbox_for(entry, exposed, asking or exposed, place.session)
        answers, secrets = await self._option_answers(entry)
        names = {key: f"CLAUDE_PLUGIN_OPTION_{key.upper()}" for key in answers}
        command, *args = with_options(
            [hook.command, *(hook.args or ())], {key: f"${{{name}}}" for key, name in names.items()}
        )
        folders = placeholders.variables(entry.root, data_folder(self._home, entry), project, None)
        environment = scrub(place.environment) | folders | {names[key]: value for key, value in answers.items()}
        if exposed:
            environment.update(sandbox.variables)
        else:
            environment = without_project_code(environment, sandboxes.writable(asking))
            if reach_of(entry, hook).has_inline_python:
                environment["PYTHONSAFEPATH"] = "1"
        if hook.args is None:
            filled = replace(hook, command=with_quoted_folders(command, folders))
        else:
            filled = replace(hook, command=command, args=args)
        # From anywhere else, a project's `./check.sh` would be a script that nobody has approved.
        run = await run_hook(filled, entry.name, hook_input, environment, entry.project or place.cwd, sandbox.command)
        if has_failed_to_start(sandbox.command, run.exit_code, run.stderr):
            raise Fault.NO_SANDBOX.refusal(entry.name, reason=run.stderr.strip())
        has_failed = run.exit_code and run.verdict.decision == "none" and not run.verdict.halts
        if sandbox.command and has_failed and (line := refused_write(mask_known(run.stderr, secrets))):
            run = replace(run, problem=Fault.STOPPED_BY_SANDBOX.at(entry.name, line=line[:QUOTED_CHARACTERS]))
        said, masked = run.verdict, partial(mask_known, known=secrets)
        verdict = replace(
            said, reason=masked(said.reason), context=masked(said.context), output=said.output and masked(said.output)
        )
        return replace(run, verdict=verdict)

    def _redacted(self, entry: Entry, run: HookRun) -> HookRun:
        """Masks the secrets in a run, and gives it the problem that its exit code or its output shows."""

        def shown(text: str) -> str:
            if not text:
                return text
            secrets = [*self._secrets.known, *secrets_in(entry.resource.declaration)]
            # The last cut comes after the masking, or it could leave the first half of a secret.
            return redact(text[: 2 * LOGGED_CHARACTERS], secrets)[:LOGGED_CHARACTERS]

        said, stderr = run.verdict, shown(run.stderr)
        verdict = replace(
            said,
            reason=shown(said.reason),
            context=shown(said.context),
            output=said.output and shown(said.output),
            message=shown(said.message),
            stop_reason=shown(said.stop_reason),
        )
        problem = run.problem or failure_of(entry.name, run.exit_code, run.stdout, stderr, said)
        return replace(run, stdout=shown(run.stdout), stderr=stderr, verdict=verdict, problem=problem)

    async def _option_answers(self, entry: Entry) -> tuple[dict[str, str], list[str]]:
        """Returns the answers to the options of a hook's suite, and those of them that are from the secret store."""
        if not entry.root:
            return {}, []
        suite, state = entry.holder, self._inventory.state
        options = self._inventory.options_of(suite)
        sensitive = {secret_name(suite, item.key): item for item in options if item.sensitive}
        answers = option_values(suite, options, state.installs[suite].options)
        # A lock file leaves a reference in the place of an answer that it withholds.
        wanted, addresses = sensitive.keys() | names_in(state.installs[suite].options), [source_address(state, suite)]
        stored = await self._secrets.values_of(name for name in wanted if is_for(self._secrets, name, addresses))
        answers = {key: REFERENCE.sub(lambda at: stored.get(at[1], at[0]), text) for key, text in answers.items()}
        answers |= {item.key: stored.get(name, item.default) for name, item in sensitive.items()}
        return answers, list(stored.values())

    def _log(self, entry: Entry, run: HookRun) -> None:
        # The hook may have been removed while it ran.
        if entry.id in self._inventory.entries:
            runs = self._logs.setdefault(entry.id, deque(maxlen=LOGGED_RUNS))
            was_failing = bool(runs) and runs[0].problem
            runs.appendleft(run)
            self.ran.send(entry.id, bool(run.problem or was_failing))

    def _prune(self) -> None:
        self._logs = {key: runs for key, runs in self._logs.items() if key in self._inventory.entries}


def _never_started(problem: Problem) -> HookRun:
    return HookRun(
        at=time.time(), milliseconds=0, exit_code=None, stdout="", stderr="", verdict=NO_VERDICT, problem=problem
    )
