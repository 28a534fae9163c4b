import html
from typing import Any, Literal

from litestar import MediaType, Request, Response, get
from litestar.params import FromQuery, JSONBody

from dsh_loadout.calls.sign_in import CALLBACK
from dsh_loadout.operations import secrets
from dsh_loadout.queries.secrets import credentials, left_by_server, left_by_source
from dsh_loadout.web.routing import TheDaemon, post
from dsh_loadout.wire.credentials import Credentials, Forget, SecretRow, SetSecret
from dsh_loadout.wire.problems import Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.servers import SignIn, SignInPage

_CLOSING_PAGE = (
    '<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark"><title>dsh-loadout</title>'
    '<p>{}</p><p lang="zh-CN">{}</p>'
)
# The address holds an authorization code, and through the proxy the page has the harness's origin.
_CLOSING_HEADERS = {"content-security-policy": "default-src 'none'", "referrer-policy": "no-referrer"}


@get("secrets")
async def list_secrets(daemon: TheDaemon) -> list[SecretRow]:
    """Lists the secrets' names. No route returns a secret's value."""
    return credentials(daemon.inventory, daemon.secrets, daemon.grants).secrets


@get("credentials")
async def list_credentials(daemon: TheDaemon) -> Credentials:
    """Lists the secrets' names and the sign-ins."""
    return credentials(daemon.inventory, daemon.secrets, daemon.grants)


@get("credentials/of")
async def list_credentials_of(
    daemon: TheDaemon, kind: FromQuery[Literal["server", "source"]], id: FromQuery[str]
) -> Credentials:
    """Lists the secrets and sign-ins that removing a server or a source would leave unused."""
    left_by = left_by_server if kind == "server" else left_by_source
    return left_by(daemon.inventory, daemon.secrets, daemon.grants, id)


@post("secrets/set")
async def set_secret(daemon: TheDaemon, data: JSONBody[SetSecret]) -> Outcome:
    return await secrets.set_secret(daemon.writer, daemon.servers, daemon.languages, data)


@post("secrets/remove")
async def remove_secret(daemon: TheDaemon, data: JSONBody[Named]) -> Outcome:
    return await secrets.forget(daemon.writer, daemon.servers, daemon.languages, Forget([data.id]))


@post("credentials/forget")
async def forget_credentials(daemon: TheDaemon, data: JSONBody[Forget]) -> Outcome:
    """Removes secrets, and signs out. This cannot be undone."""
    return await secrets.forget(daemon.writer, daemon.servers, daemon.languages, data)


@post("oauth/begin")
async def begin_sign_in(daemon: TheDaemon, data: JSONBody[SignIn]) -> SignInPage:
    return await daemon.sign_ins.begin(data)


@get(["oauth/callback", "oauth/callback/{issuer:str}"], include_in_schema=False)
async def finish_sign_in(daemon: TheDaemon, request: Request[Any, Any, Any]) -> Response[str]:
    rest = f"{request.scope['path'].removeprefix(CALLBACK)}?{request.scope['query_string'].decode()}"
    try:
        name = await daemon.sign_ins.finish(request.query_params.get("state", ""), rest)
        status, words = (
            200,
            (f"You are signed in to {name}. You can close this tab.", f"已登录 {name}，可以关闭此标签页。"),
        )
    except Refusal as refusal:
        status, words = 400, (refusal.problem.message, "登录失败，详情见扩展页面的“活动”。")
    page = _CLOSING_PAGE.format(*map(html.escape, words))
    return Response(page, status_code=status, media_type=MediaType.HTML, headers=_CLOSING_HEADERS)
