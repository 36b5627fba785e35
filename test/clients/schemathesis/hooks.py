"""Adds what schemathesis cannot take from openapi.yaml: NDJSON bodies and Accept."""

import itertools
import json

import schemathesis

# Five, so that the cycle does not keep step with pairs of cases.
ACCEPTS = itertools.cycle(
    [
        "*/*",
        "application/vnd.kafka.v2+json",
        "application/json",
        "application/vnd.kafka.v1+json, application/json; q=0.8",
        "application/vnd.kafka.json.v2+json, application/json",
    ]
)


@schemathesis.hook
def before_call(_context, case, _kwargs):
    """Varies Accept, which chooses the type and the shape of some answers."""
    case.headers["Accept"] = next(ACCEPTS)


@schemathesis.serializer("application/x-ndjson")
def ndjson(_context, value):
    """Sends text as it is, and any other value as JSON: a list as a line for each item."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return value.encode(errors="surrogatepass")
    items = value if isinstance(value, list) else [value]
    return "".join(json.dumps(item, default=repr) + "\n" for item in items).encode()
