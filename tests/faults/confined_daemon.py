"""Runs the daemon so that no request can make it run, reach or touch anything but the test's own.

Usage: confined_daemon.py FOLDER FAKE_PORT. Every program is a fake, every host is the port on loopback, and every path
outside the folder is absent. An audit hook refuses whatever gets past that, and notes it in FOLDER/escapes.
"""

import errno
import os
import socket
import subprocess
import sys
from pathlib import Path

import dsh_loadout
from dsh_loadout.cli.main import main

FAKE_SERVER = [sys.executable, "-I", "-S", str(Path(__file__).parent.parent / "fakes" / "stdio_server.py")]
FAKE_FAILURE = ["/bin/sh", "-c", "echo it is a fake >&2; exit 1"]
CODE = (sys.prefix, sys.base_prefix, os.path.dirname(dsh_loadout.__file__), os.devnull)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# The events that change the disk, and how many of their first arguments are paths.
CHANGES = dict.fromkeys(["os.mkdir", "os.remove", "os.rmdir", "os.chmod", "os.chown", "os.utime", "os.truncate"], 1)
CHANGES |= {"os.rename": 2, "os.link": 2, "os.symlink": 2, "sqlite3.connect": 1}
FORBIDDEN = {"os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "socket.sendto", "socket.gethostbyname"}


def confine(folder, port):
    fake_address, code = ("127.0.0.1", port), [os.path.realpath(place) for place in CODE]
    escapes = os.open(os.path.join(folder, "escapes"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    stat, start, connect = os.stat, subprocess.Popen.__init__, socket.socket.connect
    # Paths that are relative to an open folder are judged as if they were relative to this one.
    os.chdir(folder)

    def is_in(path, *places):
        return isinstance(path, int) or any(map(Path(os.path.realpath(os.fsdecode(path))).is_relative_to, places))

    def require_visible(path):
        if not is_in(path, folder, *code):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)

    def confined_stat(path, **options):
        found = stat(path, **options)
        require_visible(path)
        return found

    def start_a_fake(process, command, **options):
        is_served = options.get("stdin") == options.get("stdout") == subprocess.PIPE
        own = {"env": {}, "cwd": folder, "shell": False, "executable": None}
        start(process, FAKE_SERVER if is_served else FAKE_FAILURE, **options | own)

    def audit(event, arguments):
        if event in ("os.listdir", "os.scandir") or (event == "open" and not arguments[2] & WRITING):
            require_visible(arguments[0] or ".")
        elif (
            event in FORBIDDEN
            or (event == "open" and not is_in(arguments[0], folder, os.devnull))
            or not all(is_in(path, folder) for path in arguments[: CHANGES.get(event, 0)])
            or (event == "subprocess.Popen" and arguments[1] not in (FAKE_SERVER, FAKE_FAILURE))
            or (event == "socket.connect" and arguments[1] != fake_address)
        ):
            os.write(escapes, f"{event} {arguments!a}\n".encode())
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))

    sys.dont_write_bytecode = True
    os.stat, subprocess.Popen.__init__ = confined_stat, start_a_fake
    socket.socket.connect = lambda connection, address: connect(connection, fake_address)
    socket.getaddrinfo = lambda *arguments, **options: [(socket.AF_INET, socket.SOCK_STREAM, 6, "", fake_address)]
    sys.addaudithook(audit)


if __name__ == "__main__":
    confine(sys.argv[1], int(sys.argv[2]))
    sys.argv[1:] = ["serve", "--no-open"]
    main()
