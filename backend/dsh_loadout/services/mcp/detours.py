"""Starts a launcher such as `npx` outside the project, so that no file there can become the server's program.

Where the launcher allows it, the server itself then moves into the project.
"""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Set
from pathlib import Path

from msgspec.structs import replace

from dsh_loadout.formats.command_lines import python_options_split
from dsh_loadout.formats.launchers import program_name
from dsh_loadout.formats.servers import Declaration
from dsh_loadout.system.writing import write_atomically

WRAPPER_BYTES = 64 * 1024

# `-c` has put the working folder on the module path, as "".
_PYTHON_ENTRY = (
    "import sys; sys.path[:] = filter(None, sys.path); import os, runpy; os.chdir(sys.argv.pop(1)); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)
# npm starts a package's program through this shell, and also its install scripts, which must stay where they are.
_NPM_SHELL = b"""#!/bin/sh
if [ "$npm_lifecycle_event" = npx ] && [ . -ef "$LOADOUT_DETOUR" ]; then
  cd "$LOADOUT_DESTINATION" || exit
  export INIT_CWD="$PWD"
  unset npm_config_script_shell npm_config_local_prefix LOADOUT_DETOUR LOADOUT_DESTINATION
fi
exec sh "$@"
"""
_SHELL_SCRIPT = re.compile(rb"#![^\n]*\b(?:ba|z|da)?sh\b")
_WRAPPED = {
    "npx": re.compile(rb"(?<![\w.-])(?:npx|npm\s+(?:exec|x))\s"),
    "python": re.compile(rb"(?i)(?:python[\w.]*|\$\{?py\w*)\}?\"?(?:\s+-[a-hj-ln-oq-z]+)*\s+-[a-hj-ln-oq-z]*m\s"),
    "other": re.compile(rb"(?<![\w.-])(?:bunx|pnpx|(?:pnpm|yarn)\s+dlx|pipx\s+run|uv\s+run(?![^\n]*--(?:dir|proj)))\s"),
}
_SPAWNED_NPX = re.compile(rb"""\b(?:spawn|exec|run|call|Popen)\w*\(\s*\[?\s*["'`]npx\b""")
_RELATIVE = re.compile(r"^(--?[\w-]+=)?(\.\.?(?:[/\\].*)?)$")


def wrapped_launchers(programs: list[str], command: str, environment: Mapping[str, str]) -> set[str]:
    """Returns the launchers that these programs call, where they are scripts."""
    found: set[str] = set()
    for path in {*programs, shutil.which(command, path=environment.get("PATH")) or ""}:
        if os.path.isfile(path) and os.access(path, os.R_OK) and program_name(path) not in ("npx", "npm"):
            with open(path, "rb") as file:
                start = file.read(WRAPPER_BYTES)
            if path.endswith(".sh") or _SHELL_SCRIPT.match(start):
                code = re.sub(rb"(?m)^\s*#.*", b"", start)
                found |= {name for name, pattern in _WRAPPED.items() if pattern.search(code)}
            elif _SPAWNED_NPX.search(start):
                found.add("npx")
    return found


def with_detour(declaration: Declaration, searchers: Set[str], empty: Path, shell: Path) -> Declaration:
    """Makes a server that was to start in a project start in the `empty` folder. `shell` is a file of ours."""
    destination, started = declaration.cwd, replace(declaration, cwd=str(empty))
    arguments = python_options_split(declaration.args)
    if searchers == {"python"} and program_name(declaration.command) == "python" and "-m" in arguments:
        at = arguments.index("-m")
        return replace(started, args=[*arguments[:at], "-c", _PYTHON_ENTRY, destination, *arguments[at + 1 :]])
    if searchers == {"npx"} and sys.platform != "win32":
        if not (os.access(shell, os.X_OK) and shell.read_bytes() == _NPM_SHELL):
            shell.unlink(missing_ok=True)
            write_atomically(shell, _NPM_SHELL, mode=0o700)
        detour = {"npm_config_script_shell": str(shell), "LOADOUT_DETOUR": str(empty)}
        return replace(started, env=declaration.env | detour | {"LOADOUT_DESTINATION": destination})

    def anchored(word: str) -> str:
        return _RELATIVE.sub(
            lambda match: (match[1] or "") + os.path.normpath(os.path.join(destination, match[2])), word
        )

    return replace(
        started,
        args=list(map(anchored, declaration.args)),
        env={name: anchored(value) for name, value in declaration.env.items()},
    )
