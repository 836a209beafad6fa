"""A scripted MCP server. It runs nothing, and appends each line that it receives to the file in $RECEIVED.

A request's `params._meta.say`, if there is one, holds the very lines to answer it with.
"""

import json
import os
import signal
import sys
import time

if "--stubborn" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

with open(os.environ["RECEIVED"], "ab", buffering=0) as received:
    for line in sys.stdin.buffer:
        received.write(line)
        message = json.loads(line)
        meta = message.get("params", {}).get("_meta", {})
        if meta.get("die"):
            sys.exit(3)
        if "say" in meta:
            lines = meta["say"]
        elif "id" in message and "method" in message:
            result = {"content": [{"type": "text", "text": "ok"}]}
            if message["method"] == "initialize":
                result = {"protocolVersion": message["params"]["protocolVersion"], "capabilities": {}}
            lines = [json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result})]
        else:
            lines = []
        sys.stdout.buffer.write("".join(line + "\n" for line in lines).encode())
        sys.stdout.flush()

if "--stubborn" in sys.argv:
    time.sleep(600)
