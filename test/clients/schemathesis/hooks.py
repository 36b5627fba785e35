"""Adds what schemathesis cannot take from the OpenAPI documents: NDJSON bodies, Accept, and real groups.

It also lists the answers to its cases in the file that ANSWERS_FILE names.
"""

import collections
import itertools
import json
import os
import urllib.request

import schemathesis

from instances import use_real_instance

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

# Both documents have a GET for these paths, and Accept selects which of them describes the answer.
SHARED_PATHS = ("/topics", "/topics/{topic}")

# The number of cases so far, by path.
CASES = collections.Counter()
TOPIC_NUMBERS = itertools.count()
LONGEST_WAIT_MS = 50


@schemathesis.hook
def before_load_schema(_context, document):
    """Lists the media types of each x-other-content as ordinary ones, so that their bodies are generated too."""
    for item in document["paths"].values():
        body = item.get("post", {}).get("requestBody", {})
        if "x-other-content" in body:
            body["content"].update(body.pop("x-other-content"))


@schemathesis.hook
def before_call(_context, case, _kwargs):
    """Varies Accept, which chooses the type and the shape of some answers, and adjusts calls to groups."""
    case.headers["Accept"] = next_accept(case)
    CASES[case.path] += 1
    if case.path.startswith("/groups/") and CASES[case.path] % 3 == 0:
        use_real_names(case)
    if "reports" in (case.operation.tags or []) and CASES[case.path] % 3 == 0:
        use_reported_names(case)
    if "consumers" in (case.operation.tags or []):
        use_real_instance(case)
    if "topics" in (case.operation.tags or []):
        use_own_topic(case)
    if case.path == "/groups/{group}/poll" and isinstance(case.body, dict):
        shorten_wait(case.body)
    if case.path == "/dev/fault" and isinstance(case.body, dict):
        keep_broker_healthy(case.body)


@schemathesis.hook
def after_call(_context, case, response):
    """Notes the answer to a case. The calls that only prepare a case do not come here."""
    with open(os.environ["ANSWERS_FILE"], "a", encoding="utf-8") as answers:
        print(case.method.upper(), case.path, response.status_code, case.media_type, file=answers)


def next_accept(case):
    """Returns the next Accept header with which the case's own document describes the answer."""
    if case.method.upper() != "GET" or case.path not in SHARED_PATHS:
        return next(ACCEPTS)
    is_v2 = "v2" in case.operation.tags
    return next(accept for accept in ACCEPTS if ("vnd.kafka" in accept) == is_v2)


def use_real_names(case):
    """Puts in a group, cursor or topic that exists, which a generated one never does."""
    route = case.path.removeprefix("/groups/{group}")
    body = case.body if isinstance(case.body, dict) else {}
    if route == "":
        case.path_parameters["group"] = "committing"
    elif route == "/commit":
        case.path_parameters["group"] = "committing"
        body["cursor"] = os.environ["COMMITTING_CURSOR"]
    elif route == "/leave":
        case.path_parameters["group"] = "leaving"
        body["cursor"] = os.environ["LEAVING_CURSOR"]
    elif route == "/poll":
        # A new group does not wait for the members that earlier cases left behind.
        case.path_parameters["group"] = f"polling-{CASES[case.path]}"
        body["topics"] = ["orders"]
        body.pop("cursor", None)
    elif "to" in body:
        body["topics"] = ["orders"]


def use_reported_names(case):
    """Fills the path of a read-only route with the names of things that exist."""
    existing = {
        "cluster": os.environ["CLUSTER_ID"],
        "topic": "orders",
        "topic_name": "orders",
        "partition": 0,
        "broker": 0,
        "group": "reported",
        "consumer": os.environ["CONSUMER_ID"],
    }
    for name in case.path_parameters:
        case.path_parameters[name] = existing[name]


def use_own_topic(case):
    """Keeps a case from changing "orders", which other routes need. Every third gets a new topic."""
    parameters = case.path_parameters or {}
    body = case.body if isinstance(case.body, dict) else {}
    topic = f"managed-{next(TOPIC_NUMBERS)}"
    if parameters.get("topic") == "orders":
        parameters["topic"] = topic
    for name in ("partitions", "partitions_count"):
        # The broker of --dev keeps every partition in memory.
        if isinstance(body.get(name), int) and 4 < body[name] <= 10_000:
            body[name] = 4
    if CASES[case.path] % 3 != 0:
        return
    if "cluster" in parameters:
        parameters["cluster"] = os.environ["CLUSTER_ID"]
    if "config" in parameters:
        parameters["config"] = "retention.ms"
    if "topic_name" in body:
        body["topic_name"] = topic
    if "topic" in parameters:
        parameters["topic"] = topic
        create = urllib.request.Request(f"{os.environ['PROXY_URL']}/topics/{topic}", b'{"partitions": 1}', method="PUT")
        urllib.request.urlopen(create, timeout=30).close()


def keep_broker_healthy(body):
    """Keeps a case from starting a fault, which would make the later cases wait for their deadlines."""
    if body.get("fault") in ("down", "stall", "lose_acks", "below_min_isr"):
        body["fault"] = "none"


def shorten_wait(body):
    """Keeps a valid poll from waiting for minutes. A wait_ms that is not valid is left as it is."""
    wait = body.get("wait_ms")
    if wait is None or (isinstance(wait, (int, float)) and LONGEST_WAIT_MS < wait <= 300_000):
        body["wait_ms"] = LONGEST_WAIT_MS


@schemathesis.serializer("application/x-ndjson")
def ndjson(_context, value):
    """Sends text as it is, and any other value as JSON: a list as a line for each item."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return value.encode(errors="surrogatepass")
    items = value if isinstance(value, list) else [value]
    return "".join(json.dumps(item, default=repr) + "\n" for item in items).encode()
