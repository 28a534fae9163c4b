"""A user's folders, a daemon's console on them in this process, and one change of every kind."""

import contextlib
import json
import re

from dsh_loadout.operations import (
    bridge_link,
    documents,
    harness_servers,
    lock_file,
    mcp_servers,
    selections,
    sources,
    suites,
    switches,
    writer,
)
from dsh_loadout.operations import sync as syncs
from dsh_loadout.operations import undo as undos
from dsh_loadout.operations.imports import importer as importing
from dsh_loadout.operations.unused_folders import prune
from dsh_loadout.state.console import Console
from dsh_loadout.system.home import Home
from dsh_loadout.wire import requests, servers, sharing
from dsh_loadout.wire.documents import SaveDocument
from tests.faults.disk import image_of
from tests.rig.files import pack, skill, write

# No server here can start, so that nothing runs beside the change under test.
SERVER = {"command": "no-such-program", "disabled": True}
FILES = {
    "agents/skills/mine/SKILL.md": skill("mine"),
    "agents/skills/mine/scripts/run.sh": "#!/bin/sh\n",
    "agents/skills/mine/Gemfile": "gem 'a'\n",
    "agents/skills/mine/Gemfile.lock": "GEM\n",
    "agents/skills/other.md": skill("other"),
    "agents/commands/plan.md": "\ufeffPlan it.\r\n",
    "dotfiles/mcp.json": '// Mine\n{"mcpServers": {\n  "old": {"command": "old", "disabled": true}, // Keep\n}}\n',
    "dsh/cordis.patch.yml": "# Mine\n- insert:\n    - id: theirs\n      name: '@deepseek-ai/dsh-mcp-client'\n"
    "      config: {serverName: theirs, transport: stdio, command: no-such-program}\n",
    "project/.git/HEAD": "",
    "project/.dsh-scope.json": '{\n\t// Ours\n\t"default": {"mode": "blacklist"}\n}',
}
KIT = {
    ".claude-plugin/plugin.json": {"name": "kit", "userConfig": {"token": {"sensitive": True}, "a": {}, "b": {}}},
    "skills/deploy/SKILL.md": skill("deploy"),
}


def furnish(root):
    write(root, FILES)
    (root / "agents/mcp.json").symlink_to(root / "dotfiles/mcp.json")
    for name in ("agents/skills/mine/scripts/run.sh", "agents/commands/plan.md"):
        (root / name).chmod(0o750)
    pack(write(root / "kit", KIT), root / "kit")
    return root


@contextlib.asynccontextmanager
async def started(root):
    """Does what a daemon does before it serves, without its watches and its socket."""
    home = Home(root / "dsh", root / "agents")
    home.create()
    console = Console(home)
    with contextlib.closing(console.history), contextlib.closing(console.sessions), contextlib.closing(console.usage):
        writer.recover(console)
        await console.open()
        undos.forget_secrets(console)
        await prune(console)
        try:
            yield console
        finally:
            await console.servers.close()


def what_counts(root):
    """The user's files with their modes, our state and secrets, the installed copies, and any litter."""

    def steady(text):
        return re.sub(r"kit-[0-9a-f]{8}", "kit-copy", text)

    found = {}
    for name, content in image_of(root).items():
        own = name.removeprefix("dsh/loadout")
        if own == "/state.json":
            found[name] = json.loads(steady(content[1].decode()))
        elif own == name or own == "/secrets.json" or own.endswith(".tmp"):
            found[name] = content
    for install in json.loads((root / "dsh/loadout/state.json").read_text()).get("installs", {}).values():
        found[steady(install["copy"])] = image_of(root / "dsh/loadout/installed" / install["copy"])
    return found


def folder(console, name):
    return str(console.home.dsh.parent / name)


def switch(console, name="mine", enabled=False, kind="skills"):
    return switches.set_enabled(console, requests.SetEnabled(kind, [name], enabled))


def switch_here(console, name="mine", enabled=False):
    request = requests.SetEnabled("skills", [name], enabled, workspace=folder(console, "project"))
    return selections.set_selected(console, request)


def add_server(console, name="new"):
    return mcp_servers.add_server(console, servers.AddServer(name, SERVER, servers.Policy(tool_call_timeout_ms=900)))


def remove_server(console, name="old"):
    return mcp_servers.remove_server(console, requests.Named(name))


def copy_skill(console, name="copy"):
    request = SaveDocument("skills", name, skill(name), copy_of="skills:@user/mine")
    return documents.save_document(console, request)


def rename_command(console, old="plan", new="think"):
    return documents.save_document(console, SaveDocument("commands", new, "Go.", f"commands:@user/{old}"))


def delete(console, key="commands:@user/plan"):
    return documents.delete(console, key)


def link(console, linked=True):
    return bridge_link.set_linked(console, requests.SetLinked(linked))


def patch_harness(console, change="disable"):
    fragment = harness_servers.preview(console, servers.HarnessChange(change, "theirs")).fragment
    return harness_servers.write(console, servers.HarnessChange(change, "theirs", fragment=fragment))


def add_source(console):
    return sources.add_source(console, requests.AddSource(folder(console, "kit.tar.gz"), "shop"))


def remove_source(console):
    return sources.remove_source(console, requests.Named("shop"))


def install(console, **options):
    return suites.install(console, requests.Install([requests.Reviewed("kit", options=options)]))


def install_with_secret(console):
    return install(console, token="first-value")


def configure(console, **options):
    return suites.configure(console, requests.Configure("kit", options or {"token": "second-value", "a": "1"}))


def uninstall(console):
    return suites.uninstall(console, requests.AboutSuites(["kit"]))


def import_secrets(console):
    found = {"mcpServers": {"moved": SERVER | {"env": {"API_KEY": "a-value"}}}}
    return importing.run(console, sharing.Import(text=json.dumps(found)))


def lock(console):
    return lock_file.write_lock(console, folder(console, "project"))


def sync(console):
    return syncs.sync(console, sharing.Sync(folder(console, "project")))


def undo(console):
    return undos.undo(console, requests.Undo())
