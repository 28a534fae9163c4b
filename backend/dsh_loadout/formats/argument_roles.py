"""Says what each argument of a server's command line is, as far as its program and its place can tell."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from dsh_loadout.formats.harmless import is_guarded, is_made_of_words, is_subcommand
from dsh_loadout.formats.launchers import FETCHERS, PACKAGE_OPTIONS, program_name

Role = Literal["flag", "value", "package", "variable", "assignment", "header", "mount", "ports"]

_CONTAINERS = frozenset({"docker", "podman", "nerdctl"})
# Tools such as `cargo` and `make` are not here, because what follows their `run` is the program's own argument.
_PACKAGERS = FETCHERS | {"npm", "pnpm", "yarn", "bun", "deno", "uv", "poetry", "pdm", "pipenv", "pixi", "go", "bundle"}
_LAUNCHERS = _PACKAGERS | _CONTAINERS | {"python", "env"}
# After one of these words, a launcher's next operand is what it runs.
_STARTS = frozenset({"run", "exec", "x", "dlx"})
# These options of a launcher take no value.
_SWITCH = re.compile(
    r"-[yqitd]|-it|-ti|--(?:yes|quiet|silent|rm|init|interactive|tty|read-only|privileged|bun|isolated|frozen"
    r"|locked|offline|refresh|native-tls|prefer-o\w+|no-[a-z-]+|allow-[a-z]+)"
)
_PYTHON_SWITCH = re.compile(r"-[uBEIOPsS]")
_CONTAINER_OPTIONS: dict[str, Role] = {
    **dict.fromkeys(("-e", "--env"), "variable"),
    **dict.fromkeys(("-v", "--volume", "--mount"), "mount"),
    **dict.fromkeys(("-p", "--publish"), "ports"),
    **dict.fromkeys(("--name", "--network", "--entrypoint"), "package"),
    **dict.fromkeys(("--env-file", "--platform", "--pull", "-w", "--workdir", "-u", "--user", "--add-host"), "value"),
}
_PACKAGER_OPTIONS: dict[str, Role] = {
    **dict.fromkeys(PACKAGE_OPTIONS, "package"),
    **dict.fromkeys(("--directory", "--project", "--cwd", "--prefix", "--dir", "-C", "--python"), "value"),
    **dict.fromkeys(("--registry", "--index", "--index-url", "--env-file"), "value"),
}
_OTHER_OPTIONS: dict[str, Role] = {"--header": "header", "-H": "header", "--env": "assignment", "-e": "assignment"}
_OPTIONS = dict.fromkeys(_CONTAINERS, _CONTAINER_OPTIONS) | dict.fromkeys(_PACKAGERS, _PACKAGER_OPTIONS)
_LONG_FLAG = re.compile(r"--(?:[a-z][A-Za-z0-9.-]*)?|-D[a-z]+(?:\.[\w-]+)+")
# Any other word after one dash may be a letter with its value, as in `-pSECRET`.
_SHORT_FLAG = re.compile(
    r"-(?:[A-Za-z]?|v+|it|ti|[il]c|rm|jar|cp|classpath|stdio|transport|port|config|mode|logfile|verbose|debug"
    r"|Xm[sx]\d{1,4}[kmgKMG]|NoProfile|NoLogo|Command|File)"
)
_NEGATION = re.compile(r"--(?:no|skip|disable|without)-")


class Argument(NamedTuple):
    """Holds an argument as the `flag` that it starts with, if any, and the `value` after that.

    `label` is the flag that the value belongs to, which may be the argument before.
    """

    flag: str
    value: str
    role: Role
    label: str


def read_arguments(command: str, arguments: list[str]) -> Iterator[Argument]:
    """Yields each argument. It calls one a package only while every option before it is known."""
    launcher, is_target_next, label = _launcher(command), program_name(command) in FETCHERS, ""
    for text in arguments:
        options = _OPTIONS.get(launcher, _OTHER_OPTIONS)
        is_owed = label.startswith("--") and is_guarded(label) and not _NEGATION.match(label)
        if text.startswith("-") and not is_owed:
            name, sign, value = text.partition("=")
            if not (_SHORT_FLAG.fullmatch(name) or (_LONG_FLAG.fullmatch(name) and is_made_of_words(name))):
                letter = text[:2] if text[1].isalpha() else ""
                yield Argument(letter, text.removeprefix(letter), "value", letter or label)
                launcher, is_target_next, label = "", False, ""
                continue
            yield Argument(name + sign, value, options.get(name, "value") if sign else "flag", name)
            is_module = name == "-m" and launcher in ("python", "uv")
            is_target_next |= is_module
            is_switch = launcher and (_PYTHON_SWITCH if launcher == "python" else _SWITCH).fullmatch(name)
            label = "" if sign or is_module or is_switch or name == "--" else name
        elif label:
            yield Argument("", text, options.get(label, "value"), label)
            if label not in options:
                launcher, is_target_next = "", False
            label = ""
        elif launcher == "env" and "=" in text:
            yield Argument("", text, "assignment", "")
        elif is_target_next or launcher == "env" or _launcher(text):
            yield Argument("", text, "package", "")
            if not (launcher == "pipx" and text == "run"):
                launcher = "" if launcher in _CONTAINERS else _launcher(text)
                is_target_next = launcher in FETCHERS
        else:
            yield Argument("", text, "value", "")
            launcher = launcher if is_subcommand(text) else ""
            is_target_next = launcher in _OPTIONS and text in _STARTS


def _launcher(word: str) -> str:
    """Returns the launcher that a word names. Only Python has a version in its name, so `bundle42` is none."""
    name = program_name(word)
    is_exact = name == "python" or re.search(rf"(?:\A|[/\\]){re.escape(name)}(?:\.exe|\.cmd)?\Z", word)
    return name if name in _LAUNCHERS and is_exact else ""
