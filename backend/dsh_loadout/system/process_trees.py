"""Ends a child together with all that it has started.

On POSIX that holds however the daemon ends. A watchdog starts first, and the child names its process group to it
before running anything, so there is no instant at which the daemon's death would leave the child unknown.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from typing import Any

_BASH = shutil.which("bash")
SHELL = _BASH or "/bin/sh"

# A command line, and the options to start it with.
Start = tuple[list[str], dict[str, Any]]

if sys.platform == "win32":

    class ProcessTree:
        leader: int | None = None

        def for_program(self, command: list[str]) -> Start:
            return command, {}

        def for_script(self, script: str) -> Start:
            return [SHELL, "-c", script], {}

        def ask_to_end(self) -> None:
            """Does nothing, because Windows has no signal that asks a process to end."""

        def close(self) -> None:
            if self.leader:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self.leader)], capture_output=True, check=False)

else:
    # The watchdog's input closes when the daemon ends, however it ends.
    _WATCHDOG = ["/bin/sh", "-c", 'read -r group || exit; read -r _; kill -s KILL -- "-$group"', "dsh-loadout-watchdog"]

    class ProcessTree:
        """Ends a child's process group. Whoever starts the child must set `leader` to its pid."""

        leader: int | None = None

        def __init__(self) -> None:
            with contextlib.ExitStack() as cleanup:
                # With the reading end open here too, a child cannot die of writing to a watchdog that is gone.
                reading, self._pipe = os.pipe()
                cleanup.callback(os.close, reading)
                try:
                    self._watchdog = subprocess.Popen(_WATCHDOG, stdin=reading, env={}, start_new_session=True)
                    cleanup.callback(self._watchdog.wait)
                finally:
                    cleanup.callback(os.close, self._pipe)
                self._cleanup = cleanup.pop_all()

        def for_program(self, command: list[str]) -> Start:
            """Returns how to start a program.

            No shell is used: it would drop some variables, and hide why a program cannot start.
            """
            return command, {"start_new_session": True, "preexec_fn": self._name_own_group}

        def for_script(self, script: str) -> Start:
            """Returns how to start a shell script.

            Bash reports its own pid, which spares each hook the 3 ms that it takes to fork the daemon.
            """
            if not _BASH:
                return self.for_program([SHELL, "-c", script])
            named = f"echo $$ >&{self._pipe}; exec {self._pipe}>&-; {script}"
            return [SHELL, "-c", named], {"start_new_session": True, "pass_fds": [self._pipe]}

        def ask_to_end(self) -> None:
            self._signal(signal.SIGTERM)

        def close(self) -> None:
            # A start that was cut short has left us no pid, and then the watchdog kills the group.
            if self.leader:
                self._signal(signal.SIGKILL)
                self._watchdog.kill()
            self._cleanup.close()

        def _name_own_group(self) -> None:
            """Reports the child's process group to the watchdog.

            It runs between fork and exec, where nothing may take a lock that another thread could have held.
            """
            os.write(self._pipe, b"%d\n" % os.getpid())

        def _signal(self, number: signal.Signals) -> None:
            assert self.leader
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.leader, number)
