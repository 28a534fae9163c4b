"""Defines where everything is kept. `DSH_HOME` and `DSH_AGENTS_HOME` move all of it."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from dsh_loadout.wire.problems import Fault


class Home:
    def __init__(self, dsh: Path, agents: Path) -> None:
        self.dsh = dsh
        self.agents = agents
        self.patch_file = dsh / "cordis.patch.yml"
        self.web_patch_file = dsh / "profiles" / "web" / "cordis.patch.yml"
        self.root = dsh / "loadout"
        self.state_file = self.root / "state.json"
        self.daemon_file = self.root / "daemon.json"
        self.lock_file = self.root / "daemon.lock"
        self.address_lock_file = self.root / "address.lock"
        self.stopped_file = self.root / "stopped.json"
        self.log_file = self.root / "daemon.log"
        self.history_file = self.root / "history.sqlite"
        self.sessions_file = self.root / "sessions.sqlite"
        self.usage_file = self.root / "usage.sqlite"
        self.narrowed = self.root / "narrowed"
        self.blank = self.root / "blank"
        self.workspaces_file = self.root / "workspaces.json"
        self.refreshed_file = self.root / "refreshed"
        self.guarded_file = self.root / "guarded.json"
        self.rules_file = self.root / "rules.json"
        self.natives_file = self.root / "natives.json"
        self.scans_file = self.root / "scans.cache"
        self.hidden_file = self.root / "hidden.json"
        self.caches = self.root / "caches"
        self.key_file = self.root / "key.json"
        self.secrets_file = self.root / "secrets.encrypted"
        self.grants_file = self.root / "grants.encrypted"
        # Release 0.1.0 kept these two unencrypted.
        self.clear_secrets_file = self.root / "secrets.json"
        self.clear_grants = self.root / "grants"
        self.last_good = self.root / "last-good"
        self.listings = self.root / "listings"
        self.backups = self.root / "backups"
        self.clients = self.root / "clients"
        self.checkouts = self.root / "checkouts"
        self.installed = self.root / "installed"
        self.data = self.root / "data"
        self.model = self.root / "model"
        self.translations_file = self.root / "translations.sqlite"
        self.scratch = self.root / "scratch"

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(_folder("DSH_HOME", "~/.dsh"), _folder("DSH_AGENTS_HOME", "~/.agents"))

    def as_environment(self) -> dict[str, str]:
        return {"DSH_HOME": str(self.dsh), "DSH_AGENTS_HOME": str(self.agents)}

    def create(self) -> None:
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.clients.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise Fault.UNWRITABLE.refusal(self.root, reason=error.strerror) from error


def shorten(path: str | Path) -> str:
    """Returns a path with `~` in place of the user's home folder."""
    text, home = str(path), os.path.expanduser("~")
    return "~" + text[len(home) :] if text.startswith(home + os.sep) else text


def settings_folder(environment: Mapping[str, str]) -> Path:
    """Returns the folder where this system's applications keep their settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    variable, default = ("APPDATA", "AppData/Roaming") if sys.platform == "win32" else ("XDG_CONFIG_HOME", ".config")
    return Path(environment.get(variable, "").strip() or Path.home() / default)


def _folder(variable: str, default: str) -> Path:
    # Like the harness, we take a blank variable as unset.
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable, "").strip() or default)))
