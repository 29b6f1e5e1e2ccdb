"""Stands where an OpenTelemetry Collector would, before a Jaeger too old to take OTLP.

It decodes strictly with OpenTelemetry's own protobuf classes, forwards spans with its Zipkin
exporter, and prints each request that it accepts as a line of JSON. The first line is its port.
"""

import base64
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from google.protobuf.json_format import ParseDict
from opentelemetry.exporter.zipkin.json import ZipkinExporter
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode

REQUESTS = {"/v1/traces": ExportTraceServiceRequest, "/v1/logs": ExportLogsServiceRequest}
exporter = ZipkinExporter(endpoint=sys.argv[1])


def ids_in_base64(fields):
    """OTLP writes ids in hexadecimal, where protobuf's JSON has base64."""
    for key in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
        fields[key] = base64.b64encode(bytes.fromhex(fields[key])).decode()
    return fields


def attributes(message):
    return {it.key: getattr(it.value, it.value.WhichOneof("value")) for it in message.attributes}


def readable(span, resource):
    def context(span_id):
        return SpanContext(int.from_bytes(span.trace_id, "big"), int.from_bytes(span_id, "big"), False)

    assert (len(span.trace_id), len(span.span_id)) == (16, 8)
    return ReadableSpan(
        name=span.name,
        context=context(span.span_id),
        parent=context(span.parent_span_id) if span.parent_span_id else None,
        resource=Resource(attributes(resource)),
        attributes=attributes(span),
        kind=SpanKind(span.kind - 1),
        status=Status(StatusCode(span.status.code), span.status.message or None),
        start_time=span.start_time_unix_nano,
        end_time=span.end_time_unix_nano,
    )


def forward(request):
    groups = getattr(request, "resource_spans", [])
    spans = [readable(s, g.resource) for g in groups for scope in g.scope_spans for s in scope.spans]
    try:
        return not spans or exporter.export(spans) == SpanExportResult.SUCCESS
    except OSError:
        return False


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = ParseDict(json.loads(body, object_hook=ids_in_base64), REQUESTS[self.path]())
        is_accepted = forward(request)
        if is_accepted:
            print(body.decode(), flush=True)
        self.send_response(200 if is_accepted else 503)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 0), Receiver)
print(server.server_port, flush=True)
server.serve_forever()
