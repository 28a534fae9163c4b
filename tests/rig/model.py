"""Serves a model on loopback, in the Anthropic Messages protocol. It records requests and answers from a script."""

import json
import re
import time
from collections import deque

from tests.rig.servers import serving


class Request:
    def __init__(self, body, session):
        self.body, self.session, self.at = body, session, time.perf_counter()

    @property
    def blocks(self):
        """Returns every block on the user's side of the conversation, in order."""
        contents = [message["content"] for message in self.body["messages"] if message["role"] == "user"]
        as_blocks = [[{"type": "text", "text": item}] if isinstance(item, str) else item for item in contents]
        return [block for content in as_blocks for block in content]

    @property
    def text(self):
        return "\n".join(block.get("text", "") for block in self.blocks)

    @property
    def skills(self):
        """Maps each skill to its description. A change appends a new catalog, and the last one counts."""
        catalogs = re.findall(r"<available_skills>(.*?)</available_skills>", self.text, re.DOTALL)
        return dict(re.findall(r"^- `(.+?)`: (.*)$", catalogs[-1], re.MULTILINE)) if catalogs else {}

    @property
    def tools(self):
        """Returns the tools of MCP servers, by name."""
        return {tool["name"]: tool for tool in self.body["tools"] if tool["name"].startswith("mcp_")}

    @property
    def system(self):
        """Returns the system prompt. A change appends a new prompt, and the last one counts."""
        later = [message["content"] for message in self.body["messages"] if message["role"] == "system"]
        system = [self.body["system"], *later][-1]
        return system if isinstance(system, str) else "\n".join(block["text"] for block in system)

    @property
    def size(self):
        """Counts the bytes of the prompts, and of the tools as the provider writes them for the model."""
        tools = (
            {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
            for tool in self.body["tools"]
        )
        return len(
            "".join([self.system, self.text, *(json.dumps(tool, ensure_ascii=False) for tool in tools)]).encode()
        )

    @property
    def tool_result(self):
        content = [block for block in self.blocks if block["type"] == "tool_result"][-1]["content"]
        return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class Model:
    def __init__(self, world):
        self.requests = []
        # Each passage that it was asked to translate. It answers in capitals.
        self.translated = []
        self._script = deque()
        self.url = world.cleanup.enter_context(serving(lambda handler: self._respond(handler)))
        endpoints = ("DEEPSEEK_BASE_URL", "DEEPSEEK_SEARCH_BASE_URL", "DEEPSEEK_WEB_API_BASE_URL")
        world.environment |= dict.fromkeys(endpoints, self.url) | {"DEEPSEEK_API_KEY": "not-a-key"}

    def will_call(self, tool, /, **arguments):
        """Adds a tool call to the script. With nothing scripted, the model says "Done."."""
        self._script.append((tool, arguments))

    def forget(self):
        for record in (self.requests, self.translated, self._script):
            record.clear()

    def _respond(self, handler):
        content = handler.rfile.read(int(handler.headers.get("content-length", 0)))
        if not handler.path.endswith("/v1/messages"):
            handler.answer(404)
            return
        body = json.loads(content)
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
        # A request with no tools asks for the session's title.
        if body.get("tools"):
            self.requests.append(Request(body, handler.headers.get("x-deepseek-harness-session-id")))
            if self._script:
                tool, arguments = self._script.popleft()
                block = {"type": "tool_use", "id": f"call_{len(self.requests)}", "name": tool, "input": {}}
                delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
        elif "JSON array of passages" in json.dumps(body["system"]):
            passages = json.loads(Request(body, None).text)
            self.translated += passages
            delta["text"] = json.dumps([f"译{passage.upper()}" for passage in passages])
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": "message", "role": "assistant", "model": body["model"], "content": [], "usage": usage}
        events = [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        handler.answer(200, stream.encode(), content_type="text/event-stream")
