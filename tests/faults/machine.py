"""A user's folders, a daemon on them in this process, and one change of every kind."""

import contextlib
import json
import re

from dsh_loadout.daemon.wiring import Daemon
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
)
from dsh_loadout.operations.imports import importer
from dsh_loadout.operations.sync import sync_workspace
from dsh_loadout.operations.undo import undo_operation
from dsh_loadout.operations.unused_folders import delete_unused_folders
from dsh_loadout.system.home import Home
from dsh_loadout.wire import requests, servers, sharing
from dsh_loadout.wire.documents import SaveDocument
from tests.faults.disk import image_of
from tests.rig.files import pack, skill, write
from tests.rig.secrets import stored_secrets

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
    daemon = Daemon(home)
    async with daemon.opened():
        await delete_unused_folders(daemon.writer)
        yield daemon


def what_counts(root):
    """The user's files with their modes, our state and secrets, the installed copies, and any litter."""

    def steady(text):
        return re.sub(r"kit-[0-9a-f]{8}", "kit-copy", text)

    found = {}
    for name, content in image_of(root).items():
        own = name.removeprefix("dsh/loadout")
        if own == "/state.json":
            found[name] = json.loads(steady(content[1].decode()))
        elif own == "/secrets.encrypted":
            found[name] = stored_secrets(root / "dsh/loadout")
        elif own == name or own.endswith(".tmp"):
            found[name] = content
    for install in json.loads((root / "dsh/loadout/state.json").read_text()).get("installs", {}).values():
        found[steady(install["copy"])] = image_of(root / "dsh/loadout/installed" / install["copy"])
    return found


def folder(daemon, name):
    return str(daemon.home.dsh.parent / name)


def switch(daemon, name="mine", enabled=False, kind="skills"):
    return switches.set_enabled(
        daemon.writer, daemon.views, requests.SetEnabled(kind=kind, names=[name], enabled=enabled)
    )


def switch_here(daemon, name="mine", enabled=False):
    request = requests.SetEnabled(kind="skills", names=[name], enabled=enabled, workspace=folder(daemon, "project"))
    return selections.set_selected(daemon.writer, daemon.loadouts, request)


def add_server(daemon, name="new"):
    return mcp_servers.add_server(
        daemon.writer, servers.AddServer(name, SERVER, servers.Policy(tool_call_timeout_ms=900))
    )


def remove_server(daemon, name="old"):
    return mcp_servers.remove_server(daemon.writer, requests.Named(name))


def copy_skill(daemon, name="copy"):
    request = SaveDocument(kind="skills", name=name, text=skill(name), copy_of="skills:@user/mine")
    return documents.save_document(daemon.writer, request)


def rename_command(daemon, old="plan", new="think"):
    return documents.save_document(
        daemon.writer, SaveDocument(kind="commands", name=new, text="Go.", id=f"commands:@user/{old}")
    )


def delete(daemon, key="commands:@user/plan"):
    return documents.delete_document(daemon.writer, key)


def link(daemon, linked=True):
    return bridge_link.set_linked(daemon.writer, requests.SetLinked(linked))


def patch_harness(daemon, change="disable"):
    fragment = harness_servers.preview_patch(
        daemon.inventory, daemon.secrets, daemon.home, servers.HarnessChange(change, "theirs")
    ).fragment
    return harness_servers.write_patch(daemon.writer, servers.HarnessChange(change, "theirs", fragment=fragment))


def add_source(daemon):
    return sources.add_source(daemon.writer, requests.AddSource(location=folder(daemon, "kit.tar.gz"), id="shop"))


def remove_source(daemon):
    return sources.remove_source(daemon.writer, requests.Named("shop"))


def install(daemon, **options):
    return suites.install(daemon.writer, requests.Install([requests.Reviewed("kit", options=options)]))


def install_with_secret(daemon):
    return install(daemon, token="first-value")


def configure(daemon, **options):
    return suites.configure(
        daemon.writer,
        daemon.servers,
        daemon.languages,
        requests.Configure("kit", options or {"token": "second-value", "a": "1"}),
    )


def uninstall(daemon):
    return suites.uninstall(daemon.writer, requests.AboutSuites(["kit"]))


def import_secrets(daemon):
    found = {"mcpServers": {"moved": SERVER | {"env": {"API_KEY": "a-value"}}}}
    return importer.run_import(daemon.writer, sharing.Import(text=json.dumps(found)))


def lock(daemon):
    return lock_file.write_lock(daemon.writer, daemon.loadouts, sharing.WriteLock(workspace=folder(daemon, "project")))


def sync(daemon):
    return sync_workspace(daemon.writer, sharing.Sync(folder(daemon, "project")))


def undo(daemon):
    return undo_operation(daemon.writer, requests.Undo())
