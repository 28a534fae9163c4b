"""Lists the programs that start other programs, and says where each looks for them."""

import re
from typing import NamedTuple


class Runner(NamedTuple):
    """Describes a tool that runs what a folder's `manifest` defines.

    An option in `moves` makes it work in another folder, and one in `points` only takes the manifest from there. After
    a word in `fetches`, it runs a package from a registry instead.
    """

    manifest: str
    moves: tuple[str, ...] = ()
    points: tuple[str, ...] = ()
    fetches: tuple[str, ...] = ()


RUNNERS = {
    "npm": Runner("package.json", ("--prefix", "-C"), fetches=("exec", "x")),
    "pnpm": Runner("package.json", ("--dir", "-C"), fetches=("dlx",)),
    "yarn": Runner("package.json", ("--cwd",), fetches=("dlx",)),
    "bun": Runner("package.json", ("--cwd",), fetches=("x",)),
    "deno": Runner("deno.json", ("--cwd",), ("--config",)),
    "uv": Runner("pyproject.toml", ("--directory",), ("--project",), ("tool", "--with", "--no-project", "--isolated")),
    "poetry": Runner("pyproject.toml", ("--directory", "-C"), ("--project", "-P")),
    "pdm": Runner("pyproject.toml", points=("--project", "-p")),
    "hatch": Runner("pyproject.toml"),
    "pipenv": Runner("Pipfile"),
    "pixi": Runner("pixi.toml", points=("--manifest-path",), fetches=("exec",)),
    "cargo": Runner("Cargo.toml", ("-C",), ("--manifest-path",)),
    "go": Runner("go.mod", ("-C",)),
    "bundle": Runner("Gemfile"),
    "rake": Runner("Rakefile", ("-C",)),
    "rails": Runner("Gemfile"),
    "composer": Runner("composer.json", ("--working-dir", "-d")),
    "mix": Runner("mix.exs"),
    "mvn": Runner("pom.xml", points=("--file", "-f")),
    "gradle": Runner("gradle", ("--project-dir", "-p")),
    "dotnet": Runner(".", points=("--project",), fetches=("dnx", "tool")),
    "make": Runner("Makefile", ("--directory", "-C")),
    "just": Runner("justfile", ("--working-directory", "-d")),
    "docker-compose": Runner("compose.yaml", points=("--file", "-f")),
}
# These runners read settings from the working folder even when their manifest is elsewhere.
ALWAYS_SEARCHING = frozenset({"cargo", "dotnet", "mvn"})

# These fetch a package and run it, unless the working folder has one of that name, or settings that say otherwise.
SEARCHING_FETCHERS = frozenset({"npx", "pnpx", "bunx", "pipx", "dnx"})
FETCHERS = SEARCHING_FETCHERS | {"uvx"}
# These options of a fetcher name a package, which may be a folder.
PACKAGE_OPTIONS = ("--package", "-p", "--from", "--spec", "--with", "--with-editable")
# These options of a fetcher have some other value.
FETCHER_OPTIONS = frozenset(
    {"--python", "--index", "--index-url", "--extra-index-url", "--default-index", "--find-links", "--constraints"}
    | {"--cache-dir", "--env-file", "--exclude-newer", "--registry", "--cache", "--userconfig", "--loglevel"}
)
# These tools run code that they find in the working folder: its tests, its plugins, or its settings.
LOADERS = frozenset(
    {"pytest", "tox", "nox", "mypy", "pre-commit", "eslint", "prettier", "jest", "vitest", "rspec", "phpunit"}
)
# These modules of Python's own run other code.
RUNNING_MODULES = frozenset({"unittest", "doctest", "pdb", "runpy", "cProfile", "profile", "trace", "timeit", "pydoc"})


class Interpreter(NamedTuple):
    """Describes a program whose first operand is a script.

    An option in `inline` gives code or a module's name in its place, and one in `loads` names code to load first.
    Each option in `takes` has some other value. One that `searches` reads settings from the working folder.
    """

    inline: tuple[str, ...] = ()
    loads: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    searches: bool = False


_NODE = Interpreter(
    ("-e", "--eval", "-p", "--print"),
    ("-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file"),
)
INTERPRETERS = {
    "python": Interpreter(("-m", "-c"), takes=("-X", "-W")),
    "node": _NODE,
    "tsx": _NODE._replace(searches=True),
    "ts-node": _NODE._replace(searches=True),
    "php": Interpreter(("-r",), ("-c",), ("-d",)),
    "ruby": Interpreter(("-e", "-S"), ("-I", "-r")),
    "perl": Interpreter(("-e",), ("-I",)),
    "java": Interpreter(loads=("-cp", "-classpath", "--class-path")),
    "lua": Interpreter(("-e",), searches=True),
    "rscript": Interpreter(("-e",), searches=True),
    "source": Interpreter(),
    ".": Interpreter(),
}
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish", "cmd", "powershell", "pwsh"})
# These run the rest of their command line.
WRAPPERS = frozenset(
    {"env", "exec", "command", "nohup", "nice", "timeout", "stdbuf", "time", "setsid", "sudo", "xargs"}
)
# The rest of these command lines names files in a container or on another machine.
ELSEWHERE = frozenset({"docker", "podman", "nerdctl", "ssh", "kubectl", "wsl"})
# These variables name code to load.
CODE_VARIABLES = frozenset(
    {"PATH", "PYTHONPATH", "NODE_PATH", "NODE_OPTIONS", "RUBYLIB", "PERL5LIB", "CLASSPATH", "BASH_ENV", "LD_PRELOAD"}
)

_ALIASES = {"py": "python", "pythonw": "python", "pypy": "python", "nodejs": "node"}
_DECORATION = re.compile(r"[\d.]*?(?:\.(?:exe|cmd|bat))?$")


def program_name(word: str) -> str:
    """Returns a program's name in these tables, so that `/usr/bin/python3.12` and `PYTHON.EXE` are both `python`."""
    name = re.split(r"[/\\]", word)[-1].lower()
    name = _DECORATION.sub("", name, count=1) or name
    return _ALIASES.get(name, name)
