"""The conformance suite runs this as its client. It hands the scenario to the test, and ends when the test has."""

import os
import socket
import sys

port, url = sys.argv[1:]
with socket.create_connection(("127.0.0.1", int(port))) as test:
    test.sendall(f"{url} {os.environ.get('MCP_CONFORMANCE_CONTEXT', '{}')}\n".encode())
    test.recv(1)
