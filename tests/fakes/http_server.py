"""An MCP server on HTTP whose sessions, pages and answers a test controls."""

import contextlib
import json
import queue
import secrets
import threading

from tests.rig.servers import serving
from tests.rig.waiting import PATIENCE_SECONDS

HUGE_CHARACTERS = 40_000_000


class HttpServer:
    """Offers one tool, `act`, and notes the `text` of each call in `acts`.

    A text that is a number is the status that it answers with, once it has acted. "huge" gets a result past the limit,
    "hold" waits for `released`, and "cut" gets a stream that must be resumed. `style` is "json", "events" or "sse".
    `pages` maps each cursor to the names on its page and the next cursor. Any other cursor gets `otherwise`.
    """

    def __init__(self, world, style="json", *, has_sessions=False, forgotten_status=404, pages=None, otherwise=None):
        self.acts, self.sessions, self.handshakes, self.released = [], set(), 0, threading.Event()
        self.style, self.has_sessions, self.forgotten_status = style, has_sessions, forgotten_status
        self.pages, self.otherwise = pages or {None: (["act"], None)}, otherwise
        self._stream, self._cut = None, None
        self.origin = world.cleanup.enter_context(serving(lambda handler: self._respond(handler)))
        world.cleanup.callback(self._end)
        self.config = {"type": "sse" if style == "sse" else "http", "url": f"{self.origin}/mcp"}

    def _end(self):
        self.released.set()
        if self._stream:
            self._stream.put(None)

    def _respond(self, handler):
        request = json.loads(handler.rfile.read(int(handler.headers.get("content-length", 0))) or "{}")
        session = handler.headers.get("mcp-session-id")
        if handler.path == "/moved":
            handler.answer(307, location="/mcp")
        elif handler.command == "GET" and self.style == "sse":
            self._send_stream(handler)
        elif "last-event-id" in handler.headers:
            handler.answer(200, _event(self._cut), content_type="text/event-stream")
        elif handler.command != "POST":
            handler.answer(405)
        elif session and session not in self.sessions:
            handler.answer(self.forgotten_status)
        elif "id" not in request:
            handler.answer(202)
        else:
            self._answer(handler, request)

    def _answer(self, handler, request):
        method, params, headers = request["method"], request.get("params", {}), {}
        text = params.get("arguments", {}).get("text", "")
        if method == "initialize":
            self.handshakes += 1
            if self.has_sessions:
                headers["mcp_session_id"] = secrets.token_hex()
                self.sessions.add(headers["mcp_session_id"])
        if method == "tools/call":
            self.acts.append(text)
        if text.isdigit():
            handler.answer(int(text), location="/mcp")
            return
        if self.style == "sse":
            handler.answer(202)
        if text == "hold":
            self.released.wait(PATIENCE_SECONDS)
        reply = self._outcome(method, params, text) | {"jsonrpc": "2.0", "id": request["id"]}
        if text == "cut":
            self._cut = reply
            handler.answer(200, b"id: 1\nretry: 1\ndata:\n\n", content_type="text/event-stream")
        elif self.style == "sse":
            self._stream.put(_event(reply))
        elif self.style == "events":
            handler.answer(200, _event(reply), content_type="text/event-stream", **headers)
        else:
            handler.answer(200, json.dumps(reply).encode(), content_type="application/json", **headers)

    def _outcome(self, method, params, text):
        if method == "initialize":
            about = {"capabilities": {"tools": {}, "prompts": {}}, "serverInfo": {"name": "remote", "version": "1"}}
            return {"result": {"protocolVersion": "2025-06-18", **about}}
        if method == "tools/call":
            return {
                "result": {"content": [{"type": "text", "text": "x" * HUGE_CHARACTERS if text == "huge" else text}]}
            }
        if method.endswith("/list") and (page := self.pages.get(params.get("cursor"), self.otherwise)):
            items = [{"name": name, "inputSchema": {"type": "object"}} for name in page[0]]
            return {"result": {method.removesuffix("/list"): items, "nextCursor": page[1]}}
        return {"result": {}} if method == "ping" else {"error": {"code": -32602, "message": "That is not known."}}

    def _send_stream(self, handler):
        if self._stream:
            self._stream.put(None)
        stream = self._stream = queue.Queue()
        stream.put(b"event: endpoint\r\ndata: /messages\r\n\r\n")
        handler.send_response(200)
        handler.send_header("content-type", "text/event-stream")
        handler.end_headers()
        with contextlib.suppress(ConnectionError):
            for event in iter(stream.get, None):
                handler.wfile.write(event)


def _event(message):
    return b"event: message\r\ndata: %s\r\n\r\n" % json.dumps(message).encode()
