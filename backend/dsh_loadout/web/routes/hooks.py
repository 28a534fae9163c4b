from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import hooks
from dsh_loadout.sessions.hook_trials import hook_detail, run_hook_trial
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.hooks import HookDetail, HookRun, SaveHook, TryHook
from dsh_loadout.wire.replies import Outcome


@get("hook")
async def get_hook(daemon: TheDaemon, id: FromQuery[str]) -> HookDetail:
    return hook_detail(daemon.inventory, daemon.secrets, daemon.hooks, id)


@post("hooks/save")
async def save_hook(daemon: TheDaemon, data: JSONBody[SaveHook]) -> Outcome:
    return await hooks.save_hook(daemon.writer, data)


@post("hooks/try")
async def try_hook(daemon: TheDaemon, data: JSONBody[TryHook]) -> HookRun:
    return await run_hook_trial(daemon.inventory, daemon.hooks, daemon.bridges, data)
