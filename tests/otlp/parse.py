"""Reads OTLP JSON lines with the official messages, and fails on any that they would not write the same way."""

import json
import sys

from google.protobuf import json_format
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData

records = 0
for line in sys.stdin:
    message = json_format.Parse(line, LogsData())
    written = json_format.MessageToDict(message, use_integers_for_enums=True)
    if written != json.loads(line):
        sys.exit(f"not as the library writes it: {line}")
    records += sum(len(scope.log_records) for resource in message.resource_logs for scope in resource.scope_logs)
print(records)
