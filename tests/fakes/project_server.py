"""A small MCP server whose instructions and tools depend on the folder that it starts in.

It has one more tool for each line of `tools.txt` there. With the argument `needy`, it exits if that file is missing.
"""

import json
import os
import sys
from pathlib import Path

extra = Path("tools.txt").read_text().split() if Path("tools.txt").exists() else None
if extra is None and "needy" in sys.argv:
    sys.exit("This folder is no project.")


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(name, text):
    if name == "write":
        try:
            Path(text).write_text("written")
        except OSError as error:
            return error.strerror
        return "written"
    send(id="roots", method="roots/list")
    roots = [root["uri"] for root in json.loads(sys.stdin.readline())["result"]["roots"]]
    return json.dumps(
        {"pid": os.getpid(), "cwd": os.getcwd(), "env": dict(os.environ), "args": sys.argv[1:], "roots": roots}
    )


for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    if request["method"] == "initialize":
        result = {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}}}
        result |= {"serverInfo": {"name": "local", "version": "1"}, "instructions": f"Made for {extra or 'nobody'}."}
    elif request["method"] == "tools/list":
        schema = {"type": "object", "properties": {"text": {"type": "string"}}}
        names = ["facts", "write", *(extra or [])]
        result = {
            "tools": [{"name": name, "description": f"The {name} tool.", "inputSchema": schema} for name in names]
        }
    else:
        params = request["params"]
        result = {
            "content": [{"type": "text", "text": call(params["name"], (params.get("arguments") or {}).get("text"))}]
        }
    send(id=request["id"], result=result)
