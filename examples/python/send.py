#!/usr/bin/env python3
"""Writes the VALUEs to Kafka through ackgate, all or none.

Every attempt has the same Idempotency-Key, so a resend cannot double them.
"""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
from typing import Any

ATTEMPTS = 5
DEADLINE_MS = 10_000
TIMEOUT_S = 15  # above the deadline, so that the answer is not lost

# The statuses of failures that can pass with no change to the request.
TRANSIENT = {408, 429, 503, 504}

Json = dict[str, Any]


class NotWritten(Exception):
    """The records it names are not in Kafka, and never will be."""


class Unknown(Exception):
    """Records may be in Kafka, so a resend with another key could double them."""


def post(url: str, headers: dict[str, str], records: list[Json]) -> tuple[int, int, Json]:
    """Returns the status, the seconds to wait before a resend, and the body."""
    request = urllib.request.Request(url, json.dumps(records).encode())
    for name, value in headers.items():
        request.add_unredirected_header(name, value)
    status, wait = 0, ""
    try:
        try:
            response = urllib.request.urlopen(request, timeout=TIMEOUT_S)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            status, wait = response.status, response.headers.get("Retry-After", "")
            answer = dict(json.load(response))
    except (OSError, http.client.HTTPException, ValueError, TypeError) as error:
        answer = {"detail": f"no answer from ackgate: {error}"}
    return status, int(wait) if wait.isdigit() else 1, answer


def send(base_url: str, topic: str, records: list[Json]) -> None:
    """Returns once every record is written, or raises NotWritten or Unknown."""
    url = f"{base_url.rstrip('/')}/topics/{topic}/records?timeout_ms={DEADLINE_MS}"
    request_key = str(uuid.uuid4())
    headers = {"Content-Type": "application/json", "Idempotency-Key": request_key}
    if key := os.environ.get("ACKGATE_KEY"):
        headers["Authorization"] = f"Bearer {key}"

    in_doubt, wait = False, 0
    for _ in range(ATTEMPTS):
        time.sleep(wait)
        status, wait, answer = post(url, headers, records)
        if status < 300 and "results" in answer:
            return
        if answer.get("outcome") != "not_written":
            in_doubt = True  # a later not_written speaks only of its own attempt
        elif status not in TRANSIENT:
            break

    reason = f"{status or '-'} {answer.get('detail', answer)}"
    if in_doubt:
        raise Unknown(f"{records} may be in Kafka, with Idempotency-Key {request_key}: {reason}")
    raise NotWritten(f"{records}: {reason}")


def main() -> int:
    if len(sys.argv) < 4:
        print(f"usage: {sys.argv[0]} BASE_URL TOPIC VALUE...", file=sys.stderr)
        return 2
    try:
        send(sys.argv[1], sys.argv[2], [{"value_text": value} for value in sys.argv[3:]])
    except NotWritten as error:
        print(f"not written: {error}", file=sys.stderr)
        return 1
    except Unknown as error:
        print(f"unknown: {error}", file=sys.stderr)
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main())
