"""A stand-in MCP server with one tool. It opens no file and runs nothing."""

import json
import sys

READ_FILE = {"name": "read_file", "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}}}
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "example", "version": "1"},
    },
    "tools/list": {"tools": [READ_FILE]},
    "tools/call": {"content": [{"type": "text", "text": "Hello."}]},
}

for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = RESULTS.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
