from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import selections, workspaces
from dsh_loadout.queries import loadouts
from dsh_loadout.sessions import lifecycle
from dsh_loadout.state.loadouts import situation_of
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.system.reading import is_inside
from dsh_loadout.web.routing import TheConsole, post
from dsh_loadout.wire import workspaces as wire
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named


@get("workspaces")
async def list_workspaces(console: TheConsole) -> wire.Overview:
    return loadouts.overview(console)


@get("explain")
async def explain(
    console: TheConsole, workspace: FromQuery[str | None] = None, preset: FromQuery[str | None] = None
) -> wire.Loadout:
    return loadouts.explain(console, situation_of(console, workspace, preset))


@get("selection")
async def get_selection(
    console: TheConsole, workspace: FromQuery[str | None] = None, preset: FromQuery[str | None] = None
) -> wire.SelectionView:
    return loadouts.selection_view(console, situation_of(console, workspace, preset))


@post("selection/set-mode")
async def set_mode(console: TheConsole, data: JSONBody[wire.SetMode]) -> Outcome:
    return await selections.set_mode(console, data)


@post("workspaces/add")
async def add_workspace(console: TheConsole, data: JSONBody[wire.AboutWorkspace]) -> Outcome:
    return await workspaces.add_workspace(console, data.workspace)


@post("workspaces/remove")
async def remove_workspace(console: TheConsole, data: JSONBody[wire.AboutWorkspace]) -> Outcome:
    return await workspaces.remove_workspace(console, data.workspace)


@get("workspaces/review")
async def review_workspace(console: TheConsole, workspace: FromQuery[str]) -> wire.TrustReview:
    return loadouts.trust_review(console, console.visit(real_folder(workspace)))


@post("workspaces/trust")
async def set_trust(console: TheConsole, data: JSONBody[wire.SetTrust]) -> Outcome:
    return await workspaces.set_trust(console, data)


@post("rules/set")
async def set_rule(console: TheConsole, data: JSONBody[wire.SetRule]) -> Outcome:
    return await workspaces.set_rule(console, data)


@post("rules/clear")
async def clear_rule(console: TheConsole, data: JSONBody[Named]) -> Outcome:
    return await workspaces.clear_rule(console, data.id)


@get("sessions")
async def list_sessions(console: TheConsole, workspace: FromQuery[str]) -> list[wire.SessionView]:
    """The latest first."""
    root = real_folder(workspace)
    return [session for session in console.sessions.recent() if is_inside(session.cwd, root)]


@get("sessions/choice")
async def get_choice(
    console: TheConsole, session: FromQuery[str], workspace: FromQuery[str | None] = None
) -> wire.SessionChoice:
    return lifecycle.session_choice(console, session, workspace)


@post("sessions/choose")
async def choose_preset(console: TheConsole, data: JSONBody[wire.ChoosePreset]) -> Outcome:
    return await lifecycle.choose_preset(console, data)
