"""Runs one session of the real Claude Code in this folder, and prints what each of its shell calls gave back.

The arguments are the commands that its scripted model asks for. They do run, so they must be harmless.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
COMMANDS: list[str] = sys.argv[1:]
# Only a hang takes this long.
PATIENCE_SECONDS: int = 300
results: dict[str, object] = {}


def events(number: int | None) -> Iterator[Json]:
    """The model's streamed answer: the call of that number, or else the end of its turn."""
    if number is None:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"call_{os.getpid()}_{number}", "name": "Bash", "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps({"command": COMMANDS[number]})}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request: Json = json.loads(self.rfile.read(int(self.headers["content-length"])))
        blocks = (block for message in request.get("messages", []) for block in message["content"] if isinstance(block, dict))
        results.update({block["tool_use_id"]: block["content"] for block in blocks if block["type"] == "tool_result"})
        # A request that offers no tools is a side one, as for a title.
        number = len(results) if request.get("tools") and len(results) < len(COMMANDS) else None
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events(number)).encode())

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("error: a real agent runs only where there is no network")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    settings = {
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        "ANTHROPIC_API_KEY": "made-up",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    agent = ["claude", "-p", "Work.", "--permission-mode", "bypassPermissions"]
    subprocess.run(agent, env=os.environ | settings, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, timeout=PATIENCE_SECONDS, check=True)
    for result in results.values():
        print(json.dumps(result))


if __name__ == "__main__":
    main()
