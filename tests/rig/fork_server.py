"""Runs `dsh-loadout` commands as forks of a process that has already imported the product.

A command still has its own process, variables, working folder and streams, and a daemon that it starts is still a
detached process that a test can kill. Only the interpreter's start and the imports are spared, which are most of the
cost of both. Run as a script, this file is the process that forks.
"""

import contextlib
import gc
import importlib
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback

import dsh_loadout
from dsh_loadout.cli import client
from dsh_loadout.cli.main import main
from dsh_loadout.system.daemon_discovery import DAEMON_COMMAND

# The first would run the command line, and the second starts NumPy's threads, which a fork would lose.
NOT_PRELOADED = ("__main__", "semantic_index")
# The product and its libraries import these on first use.
ALSO_PRELOADED = [
    "anyio._backends._asyncio",
    "encodings.idna",
    "encodings.utf_8_sig",
    "httpcore2",
    "litestar._kwargs",
    "litestar.middleware._internal.exceptions",
    "litestar.middleware.allowed_hosts",
    "litestar.middleware.csrf",
    "litestar.middleware.response_cache",
    "regex",
    "rich.progress",
    "truststore",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.websockets_sansio_impl",
    "websockets.sync.client",
]


class ForkServer:
    def __init__(self, home):
        self._socket, theirs = socket.socketpair()
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
        with theirs:
            self._process = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, env=environment, cwd=home)

    def close(self):
        self._socket.close()
        self._process.wait()

    def run(self, command, *, env, cwd, stdin=None, input=""):
        """Runs a command as `subprocess.run` would, and captures its output as text. `stdin` may be a descriptor."""
        with contextlib.ExitStack() as stack:
            ours, theirs = map(stack.enter_context, socket.socketpair())
            given, *outputs = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3))
            given.write(input)
            given.seek(0)
            streams = [given.fileno() if stdin in (None, subprocess.DEVNULL) else stdin]
            socket.send_fds(self._socket, [b"."], [theirs.fileno(), *streams, *(file.fileno() for file in outputs)])
            theirs.close()
            channel = stack.enter_context(ours.makefile("rw"))
            print(json.dumps([command[1:], env, cwd], default=os.fsdecode), file=channel, flush=True)
            pid = int(channel.readline())
            try:
                status = channel.readline()
            except BaseException:  # The test has timed out, or was interrupted.
                os.kill(pid, signal.SIGKILL)
                raise
            assert status, f"{command} was killed"
            for file in outputs:
                file.seek(0)
            return subprocess.CompletedProcess(command, int(status), *(file.read() for file in outputs))


def _serve():
    gc.disable()
    ours = [module.name for module in pkgutil.walk_packages(dsh_loadout.__path__, "dsh_loadout.")]
    for name in [*ours, *ALSO_PRELOADED]:
        if not name.endswith(NOT_PRELOADED):
            importlib.import_module(name)
    client.start_daemon = _fork_daemon
    requests = socket.socket(fileno=os.dup(0))
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if os.fork() == 0:
            requests.close()
            _answer(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _answer(descriptor, *streams):
    try:
        _redirect(*streams)
        channel = socket.socket(fileno=descriptor).makefile("rw")
        print(os.getpid(), file=channel, flush=True)
        print(_run_main(*json.loads(channel.readline())), file=channel, flush=True)
    finally:
        os._exit(0)


def _fork_daemon(home, environment, port):
    """Stands in for `start_daemon`, and differs only in starting no new interpreter."""
    home.create()
    arguments = [*DAEMON_COMMAND[DAEMON_COMMAND.index("serve") :], *([] if port is None else ["--port", str(port)])]
    with open(os.devnull) as nothing, home.log_file.open("ab") as log:
        if (pid := os.fork()) == 0:
            os.setsid()
            _redirect(nothing.fileno(), log.fileno(), log.fileno())
            os.closerange(3, log.fileno() + 1)
            os._exit(_run_main(arguments, environment, home.root))

    def has_failed():
        with contextlib.suppress(ChildProcessError):  # It has ended well, since another daemon was first.
            return bool(os.waitpid(pid, os.WNOHANG)[1])

    return has_failed


def _redirect(*streams):
    for standard, descriptor in enumerate(streams):
        os.dup2(descriptor, standard)


def _run_main(arguments, environment, folder):
    """Runs the command line in this process, and returns its exit status."""
    try:
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.argv[1:] = arguments
        main()
    except SystemExit as ending:
        return int(ending.code or 0)
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0


if __name__ == "__main__":
    _serve()
