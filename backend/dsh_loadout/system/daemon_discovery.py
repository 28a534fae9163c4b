"""Finds the daemon that is running for a home, or starts one."""

import sys
from collections.abc import Callable, Mapping

from dsh_loadout.system.caches import read_cache
from dsh_loadout.system.home import Home
from dsh_loadout.system.locks import is_locked
from dsh_loadout.wire.discovery import DaemonRecord

LOOPBACK = "127.0.0.1"

# -E and -P keep the variables and the working folder of whoever starts the daemon from choosing its code.
DAEMON_COMMAND = [sys.executable, "-E", "-P", "-m", "dsh_loadout", "serve", "--on-demand"]


def find_daemon(home: Home) -> DaemonRecord | None:
    return last_record(home) if is_locked(home.address_lock_file) else None


def start_daemon(home: Home, environment: Mapping[str, str], port: int | None) -> Callable[[], bool]:
    """Starts a daemon that outlives this process and its terminal. Returns a function that says if it has failed."""
    import subprocess  # Most commands find the daemon running.

    home.create()
    with home.log_file.open("ab") as log:
        process = subprocess.Popen(
            [*DAEMON_COMMAND, *([] if port is None else ["--port", str(port)])],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home.root,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    return lambda: bool(process.poll())


def port_of(record: DaemonRecord) -> int:
    return int(record.url.rpartition(":")[2])


def last_record(home: Home) -> DaemonRecord | None:
    return read_cache(home.daemon_file, DaemonRecord, None)
