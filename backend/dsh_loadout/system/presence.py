"""Whether a daemon is running for a home, and where it listens."""

import contextlib
import os
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping

import msgspec

from dsh_loadout import __version__
from dsh_loadout.system.home import Home
from dsh_loadout.system.locks import RETRY_SECONDS, is_locked, is_running, try_lock
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.discovery import DaemonRecord
from dsh_loadout.wire.problems import Fault

LOOPBACK = "127.0.0.1"
# A client that checks the lock holds it for an instant, and a daemon on its way out for a little longer.
CLAIM_SECONDS = 3.0

# -E and -P keep the variables and the working folder of whoever starts the daemon from choosing its code.
DAEMON_COMMAND = [sys.executable, "-E", "-P", "-m", "dsh_loadout", "serve", "--on-demand"]


def find_daemon(home: Home) -> DaemonRecord | None:
    if not is_locked(home.lock_file):
        return None
    record = _last_record(home)
    return record if record and record.pid and is_running(record.pid) else None


def start_daemon(home: Home, environment: Mapping[str, str], port: int | None) -> Callable[[], bool]:
    """Starts one that outlives this process and its terminal. Returns a way to ask whether it has failed."""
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


@contextlib.contextmanager
def claim(home: Home, port: int | None) -> Iterator[socket.socket | None]:
    """Becomes the daemon and yields its listening socket, or yields None if another already is.

    The address is published before the server is even imported: early clients wait in the socket's backlog.
    """
    home.create()
    deadline = time.monotonic() + CLAIM_SECONDS
    while (lock := try_lock(home.lock_file)) is None:
        if find_daemon(home) or time.monotonic() > deadline:
            yield None
            return
        time.sleep(RETRY_SECONDS)
    try:
        with _listen(home, port) as listener:
            url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
            _publish(home, DaemonRecord(url, os.getpid(), __version__))
            try:
                yield listener
            finally:
                if home.root.exists():
                    _publish(home, DaemonRecord(url, None, __version__))
    finally:
        os.close(lock)


def _listen(home: Home, port: int | None) -> socket.socket:
    if port is None and (last := _last_record(home)):
        # The same port as last time lets open tabs recover.
        with contextlib.suppress(OSError, ValueError):
            return socket.create_server((LOOPBACK, port_of(last)))
    return _bind(port or 0)


def require_free(port: int) -> None:
    _bind(port).close()


def _bind(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise Fault.PORT_TAKEN.refusal("--port", port=port, reason=os.strerror(error.errno or 0)) from error


def _last_record(home: Home) -> DaemonRecord | None:
    try:
        return msgspec.json.decode(home.daemon_file.read_bytes(), type=DaemonRecord)
    except (OSError, msgspec.DecodeError):
        return None


def _publish(home: Home, record: DaemonRecord) -> None:
    write_atomically(home.daemon_file, msgspec.json.encode(record), durable=False)
