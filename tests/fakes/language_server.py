"""Stands for a language server that we know nothing about. Its arguments name its habits."""

import json
import sys

HABITS = set(sys.argv[1:])
START = {"start": {"line": 0, "character": 0}}


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def messages():
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        yield json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def progress(kind):
    send(method="$/progress", params={"token": "index", "value": {"kind": kind, "title": "Indexing"}})


def publish(uri, text):
    found = [{"range": START, "message": "It is wrong."}] * ("wrong" in text)
    send(method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": found})


def main():
    heard, is_indexed = [], False
    for message in messages():
        method, params = message.get("method"), message.get("params") or {}
        document = params.get("textDocument", {})
        if method == "initialize":
            if "never-finishes" in HABITS:
                progress("begin")
            send(id=message["id"], result={"capabilities": {"hoverProvider": True}})
        elif method == "initialized" and "registers-pulling" in HABITS:
            wanted = [{"id": "1", "method": "textDocument/diagnostic"}]
            send(id="register", method="client/registerCapability", params={"registrations": wanted})
        elif method == "workspace/didChangeWatchedFiles":
            heard += [f"{change['type']} {change['uri'].rsplit('/', 1)[1]}" for change in params["changes"]]
        elif method == "textDocument/didOpen" and "publishes-on-opening" in HABITS:
            publish(document["uri"], document["text"])
        elif method == "textDocument/didOpen" and "exits-on-opening" in HABITS:
            sys.exit(3)
        elif method == "textDocument/didClose":
            publish(document["uri"], "")
        elif method == "textDocument/diagnostic":
            send(id=message["id"], result={"kind": "full", "items": [{"range": START, "message": "It was pulled."}]})
        elif method == "textDocument/hover" and "indexes-when-asked" in HABITS and not is_indexed:
            progress("begin")
            send(id=message["id"], result={"contents": "Too early."})
            progress("end")
            is_indexed = True
        elif method == "textDocument/hover":
            send(id=message["id"], result={"contents": ", ".join(sorted(heard)) or "Nothing has changed."})
        elif method and "id" in message:
            send(id=message["id"], error={"code": -32601, "message": "No such method."})


main()
