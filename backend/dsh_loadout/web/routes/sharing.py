from litestar import get
from litestar.params import JSONBody

from dsh_loadout.operations import lock_file
from dsh_loadout.operations import sync as syncs
from dsh_loadout.operations.imports import importer as importing
from dsh_loadout.queries import export as exports
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire import sharing as wire


@post("import/preview")
async def preview_import(console: TheConsole, data: JSONBody[wire.Import]) -> wire.ImportPreview:
    """It changes and fetches nothing."""
    return await importing.preview(console, data)


@post("import")
async def run_import(console: TheConsole, data: JSONBody[wire.Import]) -> wire.Reported:
    return await importing.run(console, data)


@get("export")
async def export(console: TheConsole) -> wire.Exported:
    return exports.export(console)


@post("lock")
async def write_lock(console: TheConsole, data: JSONBody[wire.AboutLock]) -> wire.Reported:
    return await lock_file.write_lock(console, data.workspace)


@post("sync/check")
async def check_sync(console: TheConsole, data: JSONBody[wire.AboutLock]) -> wire.Drift:
    """It changes and fetches nothing."""
    return await lock_file.drift(console, data.workspace, data.environment)


@post("sync/review")
async def review_sync(console: TheConsole, data: JSONBody[wire.Sync]) -> wire.SyncReview:
    """It fetches what the lock names, and installs nothing."""
    return await syncs.review_sync(console, data)


@post("sync")
async def sync(console: TheConsole, data: JSONBody[wire.Sync]) -> wire.Reported:
    return await syncs.sync(console, data)
