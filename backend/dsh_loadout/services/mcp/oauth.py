"""Signs in to remote servers: discovery, registration, PKCE and refresh are the SDK's; the callback route is ours."""

import contextlib
from typing import Any
from urllib.parse import urlsplit

import httpx2
from mcp.client.oauth import (
    AuthorizationRequiredError,
    Challenge,
    OAuthApp,
    OAuthError,
    OAuthStore,
    RegisteredClient,
    ServerSettings,
    UserAuth,
)

from dsh_loadout.formats.redaction import redact
from dsh_loadout.services.mcp.model import Launch
from dsh_loadout.services.mcp.remote import http_client
from dsh_loadout.system.environment import LOOPBACK_HOSTS
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault, Refusal

# The SDK can serve many users and browsers. We have one user, and the `state` alone ties a callback to its request.
_USER = _SESSION = "local"


class Grants:
    """Stores OAuth grants by address, so servers with the same address share one."""

    def __init__(self, store: OAuthStore) -> None:
        self._store = store
        self._challenges: dict[str, Challenge | None] = {}

    async def auth(self, launch: Launch) -> UserAuth | None:
        """Returns the HTTP authentication that adds and refreshes the token, or None without OAuth.

        Where the user must act, a request fails instead.
        """
        if not launch.declaration.uses_oauth():
            return None
        tokens = await self._auth(launch).get_tokens()
        return self._auth(launch, tokens.authorization_server.issuer if tokens else None)

    async def has_grant(self, launch: Launch) -> bool:
        return await self._auth(launch).get_tokens() is not None

    async def revoke(self, launch: Launch) -> None:
        """Deletes a grant, and asks its authorization server to revoke it."""
        with contextlib.suppress(OAuthError):
            tokens = await self._auth(launch).get_tokens()
            await self._auth(launch, tokens.authorization_server.issuer if tokens else None).delete_tokens()

    def challenged(self, launch: Launch, error: AuthorizationRequiredError) -> None:
        """Remembers the server's last challenge, which says what scopes the next sign-in must ask for."""
        self._challenges[launch.declaration.url] = error.challenge

    async def begin(self, launch: Launch, redirect_uri: str, *, again: bool) -> tuple[str, str, UserAuth]:
        """Returns the page to open, the `state` that its callback will carry, and what `finish` needs."""
        tried: list[str] = []
        # A path of its own for each authorization server keeps one from passing off another's code. A client that
        # was registered by hand, or that names its port, has one fixed path.
        callback_uri = redirect_uri if _has_fixed_callback(launch) else f"{redirect_uri}/{{issuer_hash}}"
        try:
            if again:
                await self._auth(launch).delete_tokens()
            # This only learns which issuer the server names. The next step checks the issuer's metadata.
            found = await self._auth(launch, tried=tried, skip_issuer_metadata_validation=True).discover()
            issuer = found.authorization_server.issuer
            # A harness reached over plain HTTP on another machine has a callback that is not HTTPS. Only this first
            # step, which sends no secret, overlooks that.
            asking = self._auth(launch, issuer, tried, allow_insecure_http=not _is_secure(redirect_uri))
            challenge = self._challenges.get(launch.declaration.url)
            request = await asking.start_authorization(challenge, session_id=_SESSION, redirect_uri=callback_uri)
        except (OAuthError, ValueError) as error:
            raise _failure(launch, error, tried) from error
        if not _is_secure(request.url):
            raise Fault.SIGN_IN_FAILED.refusal(launch.name, reason=Phrase.INSECURE_SIGN_IN)
        return request.url, request.state, self._auth(launch, issuer)

    async def finish(self, launch: Launch, auth: UserAuth, callback_url: str) -> None:
        try:
            await auth.finish_authorization(callback_url, session_id=_SESSION)
        except OAuthError as error:
            raise _failure(launch, error, []) from error
        self._challenges.pop(launch.declaration.url, None)

    def _auth(self, launch: Launch, issuer: str | None = None, tried: list[str] | None = None, **more: Any) -> UserAuth:
        url, oauth = launch.declaration.url, launch.declaration.oauth

        async def note(response: httpx2.Response) -> None:
            if tried is not None and response.is_error:
                tried.append(f"{response.request.url} ({response.status_code})")

        client = None
        if oauth.client_id and issuer:
            client = RegisteredClient(
                issuer=issuer, client_id=oauth.client_id, client_secret=oauth.client_secret or None
            )
        if issuer and urlsplit(issuer.rstrip("/"))[:3] == (*urlsplit(url)[:2], ""):
            # A server of protocol 2025-03-26 signs people in itself, and its metadata may call it anything.
            more["skip_issuer_metadata_validation"] = True
        settings = ServerSettings(
            client=client,
            scopes=oauth.scope.split() or None,
            allow_fixed_redirect_uri=_has_fixed_callback(launch),
            **more,
        )
        app = OAuthApp(
            "dsh-loadout",
            store=self._store,
            client_metadata_url=oauth.client_metadata_url or None,
            server_settings={url: settings},
            http_client_factory=lambda: http_client(launch, event_hooks={"response": [note]}),
        )
        return app.auth(url, user_id=_USER)


def _has_fixed_callback(launch: Launch) -> bool:
    oauth = launch.declaration.oauth
    return bool(oauth.client_id or oauth.client_metadata_url or oauth.callback_port)


def _is_secure(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK_HOSTS)


def _failure(launch: Launch, error: Exception, tried: list[str]) -> Refusal:
    message = redact(f"{str(error).rstrip('.')}.", launch.secrets)
    addresses = redact(", ".join(dict.fromkeys(tried)), launch.secrets)
    reason = Phrase.ADDRESSES_TRIED.of(said=message, addresses=addresses) if tried else message
    return Fault.SIGN_IN_FAILED.refusal(launch.name, reason=reason)
