"""An MCP server behind OAuth, with its authorization server. Both live under a sub-path, and it checks PKCE."""

import base64
import hashlib
import json
import secrets
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.rig.servers import serving


class Guarded:
    """Empty `valid` to make every access token expire. With `has_metadata` off, nothing can be discovered.

    `acts` has the arguments of each call. One whose `text` is "401" is rejected only once it has been acted on.
    """

    def __init__(self, world, *, has_metadata=True, claims_to_be=None):
        self.valid, self.grants, self.registered, self._challenges = set(), [], [], {}
        self.acts = []
        self._has_metadata, self._claims_to_be = has_metadata, claims_to_be
        self.origin = world.cleanup.enter_context(serving(lambda handler: self.respond(handler)))
        self.config = {"type": "http", "url": f"{self.origin}/team/mcp"}

    def respond(self, handler):
        address, body = urlsplit(handler.path), handler.rfile.read(int(handler.headers.get("content-length", 0)))
        issuer = f"{self.origin}/team/auth"

        def reply(content, status=200):
            handler.answer(status, json.dumps(content).encode(), content_type="application/json")

        if address.path == "/team/mcp":
            self._serve(handler, body, reply)
        elif not self._has_metadata:
            handler.answer(404)
        elif address.path == "/.well-known/oauth-protected-resource/team/mcp":
            reply({"resource": self.config["url"], "authorization_servers": [issuer]})
        elif address.path == "/.well-known/oauth-authorization-server/team/auth":
            endpoints = {f"{name}_endpoint": f"{issuer}/{name}" for name in ("authorization", "token", "registration")}
            reply({"issuer": self._claims_to_be or issuer, "code_challenge_methods_supported": ["S256"], **endpoints})
        elif address.path.endswith("/registration"):
            self.registered.append(json.loads(body))
            reply(self.registered[-1] | {"client_id": "made-here"}, 201)
        elif address.path.endswith("/authorization"):
            query, code = dict(parse_qsl(address.query)), secrets.token_hex()
            self._challenges[code] = query["code_challenge"]
            # A page with a link, so that the way back is a navigation from another site, as it is for real.
            back = f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
            handler.answer(200, f'<a href="{back}">Allow</a>'.encode(), content_type="text/html")
        elif address.path.endswith("/token"):
            self._grant(dict(parse_qsl(body.decode())), reply)
        else:
            handler.answer(404)

    def _grant(self, form, reply):
        if form["grant_type"] == "authorization_code":
            proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
            assert proof.decode() == self._challenges.pop(form["code"])
        self.grants.append((form["grant_type"], form.get("client_id")))
        token = f"planted-{secrets.token_hex()}"
        self.valid.add(f"Bearer {token}")
        reply({"access_token": token, "token_type": "Bearer", "refresh_token": "planted-refresh"})

    def _serve(self, handler, body, reply):
        if handler.headers.get("authorization") not in self.valid:
            handler.answer(401, www_authenticate="Bearer")
            return
        request = json.loads(body or "{}")
        info = {"name": "guarded", "version": "1"}
        tool = {"name": "whoami", "description": handler.headers["authorization"], "inputSchema": {"type": "object"}}
        results = {
            "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info},
            "tools/list": {"tools": [tool]},
            "tools/call": {"content": [{"type": "text", "text": f"You sent {handler.headers['authorization']}"}]},
        }
        if request.get("method") == "tools/call":
            self.acts.append(request["params"].get("arguments"))
            if self.acts[-1] == {"text": "401"}:
                handler.answer(401, www_authenticate="Bearer")
                return
        if "id" not in request:
            handler.answer(202 if body else 405)
        elif request["method"] in results:
            reply({"jsonrpc": "2.0", "id": request["id"], "result": results[request["method"]]})
        else:
            reply({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "No such method"}})
