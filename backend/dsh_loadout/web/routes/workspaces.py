from litestar import get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.operations import selections, workspaces
from dsh_loadout.queries.loadouts import explain_loadout, selection_view
from dsh_loadout.queries.workspaces import overview, trust_review
from dsh_loadout.sessions.preset_choice import choose_session_preset, session_choice
from dsh_loadout.state.workspaces import real_folder
from dsh_loadout.system.reading import is_inside
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire import workspaces as wire
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named


@get("workspaces")
async def list_workspaces(daemon: TheDaemon) -> wire.Overview:
    return overview(daemon.loadouts)


@get("explain")
async def explain(
    daemon: TheDaemon, workspace: FromQuery[str | None] = None, preset: FromQuery[str | None] = None
) -> wire.Loadout:
    return explain_loadout(daemon.loadouts, daemon.loadouts.context_of(workspace, preset))


@get("selection")
async def get_selection(
    daemon: TheDaemon, workspace: FromQuery[str | None] = None, preset: FromQuery[str | None] = None
) -> wire.SelectionView:
    return selection_view(daemon.loadouts, daemon.loadouts.context_of(workspace, preset))


@post("selection/set-mode")
async def set_mode(daemon: TheDaemon, data: JSONBody[wire.SetMode]) -> Outcome:
    return await selections.set_mode(daemon.writer, daemon.loadouts, data)


@post("workspaces/add")
async def add_workspace(daemon: TheDaemon, data: JSONBody[wire.AboutWorkspace]) -> Outcome:
    return await workspaces.add_workspace(daemon.writer, data.workspace)


@post("workspaces/remove")
async def remove_workspace(daemon: TheDaemon, data: JSONBody[wire.AboutWorkspace]) -> Outcome:
    return await workspaces.remove_workspace(daemon.writer, data.workspace)


@get("workspaces/review")
async def review_workspace(daemon: TheDaemon, workspace: FromQuery[str]) -> wire.TrustReview:
    return trust_review(daemon.inventory, daemon.inventory.visit(real_folder(workspace)), daemon.secrets.known)


@post("workspaces/trust")
async def set_trust(daemon: TheDaemon, data: JSONBody[wire.SetTrust]) -> Outcome:
    return await workspaces.set_trust(daemon.writer, data)


@post("rules/set")
async def set_rule(daemon: TheDaemon, data: JSONBody[wire.SetRule]) -> Outcome:
    return await workspaces.set_rule(daemon.writer, data)


@post("rules/clear")
async def clear_rule(daemon: TheDaemon, data: JSONBody[Named]) -> Outcome:
    return await workspaces.clear_rule(daemon.writer, data.id)


@get("sessions")
async def list_sessions(daemon: TheDaemon, workspace: FromQuery[str]) -> list[wire.SessionView]:
    """Lists a workspace's recent sessions, the latest first."""
    root = real_folder(workspace)
    return [session for session in daemon.session_store.recent() if is_inside(session.cwd, root)]


@get("sessions/choice")
async def get_choice(
    daemon: TheDaemon, session: FromQuery[str], workspace: FromQuery[str | None] = None
) -> wire.SessionChoice:
    return session_choice(daemon.loadouts, daemon.sessions, session, workspace)


@post("sessions/choose")
async def choose_preset(daemon: TheDaemon, data: JSONBody[wire.ChoosePreset]) -> Outcome:
    return await choose_session_preset(daemon.sessions, daemon.inventory, daemon.bridges, data)
