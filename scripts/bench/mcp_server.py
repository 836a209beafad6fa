"""An MCP server that answers at once and touches no file, so that only a proxy's time is left to measure."""

import json
import sys

RESULTS: dict[str, object] = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "bench", "version": "1"},
    },
    "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("fs_read", "fs_write")]},
    "tools/call": {"content": [{"type": "text", "text": "export const total = price * 3;\n" * 30}]},
}

for line in sys.stdin:
    if "id" in (request := json.loads(line)):
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": RESULTS[request["method"]]}), flush=True)
