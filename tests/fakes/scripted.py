"""An MCP server that lists the tools in its first argument, as JSON, and returns each call's `result` argument.

`$KEY` in a result becomes the variable API_KEY. A call with no `result` gets its own parameters back as text, and one
with `hang` gets no answer.
"""

import json
import os
import sys


def tool(name, **more):
    return {"name": name, "inputSchema": {"type": "object"}, **more}


def scripted(*tools, **more):
    """Declares this server."""
    return {"command": sys.executable, "args": ["-I", "-S", __file__, json.dumps(tools)], **more}


def serve():
    for line in sys.stdin:
        request = json.loads(line)
        params = request.get("params", {})
        arguments = params.get("arguments") or {}
        if "id" not in request or arguments.get("hang"):
            continue
        if request["method"] == "initialize":
            info = {"name": "scripted", "version": "1"}
            result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
        elif request["method"] == "tools/list":
            result = {"tools": json.loads(sys.argv[1])}
        else:
            result = arguments.get("result", {"content": [{"type": "text", "text": json.dumps(params)}]})
        reply = json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})
        print(reply.replace("$KEY", os.environ.get("API_KEY", "")), flush=True)


if __name__ == "__main__":
    serve()
