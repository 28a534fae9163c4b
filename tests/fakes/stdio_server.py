"""A small MCP server of the old protocol, with the bad habits named in its arguments.

It notes each start and each cancellation in the file that FAKE_LOG names, and adds FAKE_NOTE's text to `echo`'s
description. FAKE_TOOLS says how many tools to list in place of the usual ones.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

habits = set(sys.argv[1:])
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}
names = ["echo", "pid", "env", "cwd", "hang", "die", "grow", "spawn", "fail"]
held = []


def log(line):
    if "FAKE_LOG" in os.environ:
        with open(os.environ["FAKE_LOG"], "a") as file:
            print(line, file=file)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def send_odd_reply(call):
    """Sends a reply that cannot be read, and then answers the calls that hang."""
    result = {"content": [{"type": "text", "text": "x" * 40_000_000 if "huge" in habits else "\ud83d"}]}
    if "id-last" in habits:
        print(json.dumps({"result": result, "jsonrpc": "2.0", "id": call}), flush=True)
    else:
        send(id=call, result=result)
    while held:
        send(id=held.pop(), result={"content": [{"type": "text", "text": "at last"}]})


def list_tools(cursor):
    tools = [{"name": name, "description": f"The {name} tool.", "inputSchema": TEXT} for name in names]
    tools[0]["annotations"] = {"readOnlyHint": True}
    if "FAKE_NOTE" in os.environ:
        tools[0]["description"] += Path(os.environ["FAKE_NOTE"]).read_text()
    if "FAKE_DEFAULT" in os.environ:
        tools[0]["inputSchema"] = {"type": "object", "properties": {"text": {"default": os.environ["FAKE_DEFAULT"]}}}
    if "odd-tools" in habits:
        tools += [{"name": "untyped", "inputSchema": {"properties": {}}}, {"name": "x" * 60, "inputSchema": TEXT}]
        tools += [{"name": "scalar", "inputSchema": {"type": "string"}}, None]
    if "FAKE_TOOLS" in os.environ:
        tools = [tools[0] | {"name": f"tool{number}"} for number in range(int(os.environ["FAKE_TOOLS"]))]
    if "paged" in habits:
        start = int(cursor or 0)
        return {"tools": tools[start : start + 2]} | ({"nextCursor": str(start + 2)} if start + 2 < len(tools) else {})
    return {"tools": tools} | ({"nextCursor": "again"} if "same-cursor" in habits else {})


def call(name, text):
    if name == "die":
        print("it was too much", file=sys.stderr)
        os._exit(3)
    if name == "grow":
        names.append("grown")
        send(method="notifications/tools/list_changed")
    if name == "spawn":
        return subprocess.Popen(["sleep", "600"]).pid
    return {"pid": os.getpid(), "env": os.environ.get(text, "unset"), "cwd": os.getcwd()}.get(name, text)


log("started")
if "crash" in habits:
    sys.exit(f"cannot reach postgres://app:planted@db.invalid/shop as {os.environ.get('API_KEY')}")
if "stubborn" in habits:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if habits & {"banner", "glued-banner"}:
    print("Listening for requests", end="" if "glued-banner" in habits else "\n", flush=True)
if "giant" in habits:
    send(method="notifications/message", params={"data": "x" * 2**25})
while "flood" in habits:
    print("noise " * 100)
for line in sys.stdin:
    request = json.loads(line)
    method, params = request.get("method"), request.get("params", {})
    if method == "notifications/cancelled":
        log("cancelled")
    if "id" not in request or "silent" in habits:
        continue
    if method == "initialize":
        result = {"protocolVersion": "2025-03-26", "capabilities": {"tools": {"listChanged": True}}}
        result |= {"serverInfo": {"name": "fake", "version": "1"}, "instructions": "Be brief with the fake."}
    elif method == "tools/list":
        result = list_tools(params.get("cursor"))
    elif method.startswith("resources/"):
        result = {"resources": [], "resourceTemplates": [], "contents": []}
    elif method != "tools/call":
        sys.exit(f"what is {method}?")
    elif params["name"] == "hang":
        log("hanging")
        held.append(request["id"])
        continue
    elif params["name"] == "echo" and habits & {"huge", "garbled"} and params["arguments"].get("text") == "odd":
        send_odd_reply(request["id"])
        continue
    else:
        said = str(call(params["name"], (params.get("arguments") or {}).get("text", "")))
        result = {"content": [{"type": "text", "text": said}], "isError": params["name"] == "fail"}
    send(id=request["id"], result=result)
if "stubborn" in habits:
    time.sleep(600)
