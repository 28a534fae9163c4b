"""Runs one hook with its suite's options and variables, and keeps a short log of each hook's runs."""

from collections import deque

from msgspec.structs import replace

from dsh_loadout.catalog.options import as_answered, option_values, secret_name, with_options
from dsh_loadout.formats import placeholders
from dsh_loadout.formats.hooks import Hook
from dsh_loadout.formats.redaction import redact, secrets_in
from dsh_loadout.loadout.entries import Entry
from dsh_loadout.services.hooks import run_hook
from dsh_loadout.state.bridges import Environment
from dsh_loadout.state.inventory import Inventory
from dsh_loadout.state.launcher import data_folder
from dsh_loadout.state.secrets import Secrets
from dsh_loadout.state.signals import Signal
from dsh_loadout.system.environment import scrub
from dsh_loadout.system.home import Home
from dsh_loadout.wire.hooks import HookRun
from dsh_loadout.wire.servers import Json

LOGGED_RUNS = 20
LOGGED_CHARACTERS = 8_000


class HookRunner:
    """Owns the logs. `ran` is sent a hook's id after each run, and whether the hook has gained or lost a problem."""

    def __init__(self, home: Home, inventory: Inventory, secrets: Secrets) -> None:
        self.ran: Signal[str, bool] = Signal()
        self._home, self._inventory, self._secrets = home, inventory, secrets
        self._logs: dict[str, deque[HookRun]] = {}
        inventory.entries_replaced.connect(self._prune)

    async def run(
        self, entry: Entry, hook: Hook, hook_input: Json, caller: Environment, cwd: str, project: str
    ) -> HookRun:
        """Returns the run with nothing masked. Only the log's copy is redacted."""
        answers = self._option_answers(entry)
        names = {key: f"CLAUDE_PLUGIN_OPTION_{key.upper()}" for key in answers}
        command, *args = with_options(
            [hook.command, *(hook.args or ())], {key: f"${{{name}}}" for key, name in names.items()}
        )
        variables = placeholders.variables(entry.root, data_folder(self._home, entry), project, None)
        environment = scrub(caller) | variables | {names[key]: value for key, value in answers.items()}
        filled = replace(hook, command=command, args=None if hook.args is None else args)
        run = await run_hook(filled, entry.name, hook_input, environment, cwd, hook.seconds)
        self._log(entry, self.redacted(entry, run))
        return run

    def runs_of(self, key: str) -> list[HookRun]:
        """Returns a hook's redacted runs, the latest first."""
        return list(self._logs.get(key, ()))

    def redacted(self, entry: Entry, run: HookRun) -> HookRun:
        def shown(text: str) -> str:
            secrets = [*self._secrets.values.values(), *secrets_in(entry.resource.declaration)]
            # The last cut comes after the masking, or it could leave the first half of a secret.
            return redact(text[: 2 * LOGGED_CHARACTERS], secrets)[:LOGGED_CHARACTERS]

        stdout, stderr, reason, context = (
            text and shown(text) for text in (run.stdout, run.stderr, run.verdict.reason, run.verdict.context)
        )
        return replace(run, stdout=stdout, stderr=stderr, verdict=replace(run.verdict, reason=reason, context=context))

    def _option_answers(self, entry: Entry) -> dict[str, str]:
        """Returns the answers to the options of a hook's suite, the sensitive ones too."""
        if not entry.root:
            return {}
        answers, stored = self._inventory.state.installs[entry.holder].options, self._secrets.values
        options = as_answered(entry.holder, self._inventory.suites[entry.holder].options, answers)
        return option_values(entry.holder, options, answers) | {
            item.key: stored.get(secret_name(entry.holder, item.key), item.default)
            for item in options
            if item.sensitive
        }

    def _log(self, entry: Entry, run: HookRun) -> None:
        # The hook may have been removed while it ran.
        if entry.id in self._inventory.entries:
            log = self._logs.setdefault(entry.id, deque(maxlen=LOGGED_RUNS))
            was_failing = bool(log) and log[0].problem
            log.appendleft(run)
            self.ran.send(entry.id, bool(run.problem or was_failing))

    def _prune(self) -> None:
        self._logs = {key: log for key, log in self._logs.items() if key in self._inventory.entries}
