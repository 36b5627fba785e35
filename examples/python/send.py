#!/usr/bin/env python3
"""Writes each VALUE to Kafka through ackgate, and resends only when that is safe."""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
from typing import Any

ATTEMPTS = 5
DEADLINE_MS = 10_000
TIMEOUT_S = 15  # above the deadline, so that the answer is not lost

# The codes of failures that can pass with no change to the record.
TRANSIENT = {
    "body_timeout", "rate_limited", "buffer_full", "not_enough_replicas",
    "kafka_unavailable", "issuer_unavailable", "shutting_down", "expired", "timeout",
}

Json = dict[str, Any]


class NotWritten(Exception):
    """The records it names are not in Kafka, and never will be."""


class Unknown(Exception):
    """Records may be in Kafka, so a resend could double them."""


def post(url: str, headers: dict[str, str], records: list[Json]) -> tuple[int, int, Json]:
    """Returns the status, the seconds to wait before a resend, and the body."""
    request = urllib.request.Request(url, json.dumps(records).encode())
    for name, value in headers.items():
        request.add_unredirected_header(name, value)
    try:
        response = urllib.request.urlopen(request, timeout=TIMEOUT_S)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        wait = response.headers.get("Retry-After", "")
        return response.status, int(wait) if wait.isdigit() else 1, json.load(response)


def send(base_url: str, topic: str, records: list[Json]) -> None:
    """Returns once every record is written, or raises NotWritten or Unknown."""
    url = f"{base_url.rstrip('/')}/topics/{topic}/records?timeout_ms={DEADLINE_MS}"
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("ACKGATE_KEY"):
        headers["Authorization"] = f"Bearer {key}"

    for attempt in range(1, ATTEMPTS + 1):
        try:
            status, wait, answer = post(url, headers, records)
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise Unknown(f"{records} may be in Kafka: no answer: {error}") from error
        if status < 300 and "results" in answer:
            return

        if answer.get("outcome") == "not_written":
            codes = {answer["code"]}
        elif answer.get("outcome") == "partial":
            results = answer["results"]
            records = [r for r, result in zip(records, results) if result["outcome"] == "not_written"]
            codes = {result["code"] for result in results if result["outcome"] == "not_written"}
        else:
            raise Unknown(f"{records} may be in Kafka: {status} {answer}")

        if not codes <= TRANSIENT or attempt == ATTEMPTS:
            raise NotWritten(f"{records}: {status} {answer['detail']}")
        time.sleep(wait)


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
