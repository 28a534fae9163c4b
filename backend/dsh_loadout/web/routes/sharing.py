from litestar import get
from litestar.params import JSONBody

from dsh_loadout.operations import lock_file
from dsh_loadout.operations.imports import importer
from dsh_loadout.operations.plain_values import remember_export
from dsh_loadout.operations.sync import sync_review, sync_workspace
from dsh_loadout.queries.export import draft_export
from dsh_loadout.queries.lock_draft import draft_lock
from dsh_loadout.queries.lock_file import workspace_drift
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire import sharing as wire
from dsh_loadout.wire.replies import Outcome


@post("import/preview")
async def preview_import(daemon: TheDaemon, data: JSONBody[wire.Import]) -> wire.ImportPreview:
    """Shows what an import would bring, and changes and fetches nothing."""
    return await importer.preview_import(daemon.inventory, daemon.secrets, daemon.bridges, daemon.home, data)


@post("import")
async def run_import(daemon: TheDaemon, data: JSONBody[wire.Import]) -> wire.Reported:
    return await importer.run_import(daemon.writer, data)


@get("export")
async def export(daemon: TheDaemon) -> wire.Exported:
    _, preview = await draft_export(daemon.views, daemon.secrets, wire.ShareChoices())
    return wire.Exported(preview.text, preview.secrets)


@post("export/preview")
async def preview_export(daemon: TheDaemon, data: JSONBody[wire.ShareChoices]) -> wire.SharePreview:
    """Gives the export under these choices, and remembers none of them."""
    return (await draft_export(daemon.views, daemon.secrets, data))[1]


@post("export/remember")
async def remember_plain_values(daemon: TheDaemon, data: JSONBody[wire.ShareChoices]) -> Outcome:
    """Remembers which values of an export are plain."""
    return await remember_export(daemon.writer, daemon.views, data)


@post("lock/preview")
async def preview_lock(daemon: TheDaemon, data: JSONBody[wire.WriteLock]) -> wire.SharePreview:
    """Shows what the lock file would hold under these choices, and changes nothing."""
    return (await draft_lock(daemon.loadouts, daemon.secrets, data)).preview


@post("lock")
async def write_lock(daemon: TheDaemon, data: JSONBody[wire.WriteLock]) -> wire.Reported:
    return await lock_file.write_lock(daemon.writer, daemon.loadouts, data)


@post("sync/check")
async def check_sync(daemon: TheDaemon, data: JSONBody[wire.AboutLock]) -> wire.Drift:
    """Compares this machine with a lock file, and changes and fetches nothing."""
    return await workspace_drift(daemon.inventory, daemon.secrets, daemon.bridges, data.workspace, data.environment)


@post("sync/review")
async def review_sync(daemon: TheDaemon, data: JSONBody[wire.Sync]) -> wire.SyncReview:
    """Fetches what a lock file names for review, and installs nothing."""
    return await sync_review(daemon.writer, data)


@post("sync")
async def sync(daemon: TheDaemon, data: JSONBody[wire.Sync]) -> wire.Reported:
    return await sync_workspace(daemon.writer, data)
