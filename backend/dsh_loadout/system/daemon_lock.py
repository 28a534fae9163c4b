"""Makes this process a home's only daemon: takes the lock, binds the port and publishes the address."""

import contextlib
import os
import socket
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from dsh_loadout import __version__
from dsh_loadout.system.daemon_discovery import LOOPBACK, find_daemon, last_record, port_of
from dsh_loadout.system.home import Home
from dsh_loadout.system.locks import RETRY_SECONDS, try_lock
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.discovery import DaemonRecord
from dsh_loadout.wire.problems import Fault

# A client that checks the lock holds it for an instant, and a daemon on its way out for a little longer.
CLAIM_SECONDS = 3.0


@contextlib.contextmanager
def claim(home: Home, port: int | None) -> Iterator[socket.socket | None]:
    """Becomes the daemon and yields its listening socket, or yields None if another already is.

    The address is published before the server is even imported: early clients wait in the socket's backlog.
    """
    home.create()
    with contextlib.ExitStack() as held:

        def hold(path: Path) -> bool:
            deadline = time.monotonic() + CLAIM_SECONDS
            while (lock := try_lock(path)) is None:
                if time.monotonic() > deadline or (path == home.lock_file and find_daemon(home)):
                    return False
                time.sleep(RETRY_SECONDS)
            held.callback(os.close, lock)
            return True

        if not hold(home.lock_file):
            yield None
            return
        listener = held.enter_context(_listen(home, port))
        # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        _publish(home, DaemonRecord(url, os.getpid(), __version__))
        held.callback(_publish, home, DaemonRecord(url, None, __version__))
        # Taken only now, so that nobody can trust the record of the daemon before us.
        yield listener if hold(home.address_lock_file) else None


def _listen(home: Home, port: int | None) -> socket.socket:
    if port is None and (last := last_record(home)):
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


def _publish(home: Home, record: DaemonRecord) -> None:
    # A home that was deleted under a running daemon stays deleted.
    if home.root.exists():
        write_atomically(home.daemon_file, msgspec.json.encode(record), durable=False)
