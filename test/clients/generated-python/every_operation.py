"""Calls every operation of openapi.yaml through the client that openapi-python-client made of it.

Usage: every_operation.py DEV_URL REFUSING_URL

generated_test.go starts both proxies, and afterwards checks what Kafka holds.
generated-typescript/every_operation.mts writes the same records.
"""

import io
import json
import sys
from typing import Any, TypeVar

from ackgate_client import Client
from ackgate_client.api.dev import get_fault, set_fault
from ackgate_client.api.groups import commit, describe_group, leave, poll, reset_offsets
from ackgate_client.api.records import read_records, write_events, write_raw, write_records, write_transaction
from ackgate_client.api.sources import ask_source, write_to_source
from ackgate_client.api.spec import get_spec
from ackgate_client.api.topics import delete_topic, describe_topic, list_topics, put_topic
from ackgate_client.models import (
    Acks,
    CursorRequest,
    DryRun,
    Event,
    Fault,
    FaultState,
    GroupReport,
    Header,
    HeaderMap,
    PollAnswer,
    PollRequest,
    Problem,
    Record,
    RecordOutcome,
    RecordPage,
    RequestOutcome,
    ResetRequest,
    SourceAnswer,
    TopicConfigs,
    TopicReport,
    TopicState,
    TopicStep,
    TransactionAnswer,
    TransactionRecord,
    TransactionRequest,
    WriteAnswer,
    WriteRequest,
)
from ackgate_client.types import File

Model = TypeVar("Model")


def expect(model: type[Model], answer: object) -> Model:
    """Returns an answer that the client parsed as this model, and fails on any other."""
    assert isinstance(answer, model), f"want a {model.__name__}, got {answer!r}"
    return answer


def want(got: object, wanted: object) -> None:
    assert got == wanted, f"got {got!r}, want {wanted!r}"


def offsets_of(answer: object) -> list[object]:
    return [result.offset for result in expect(WriteAnswer, answer).results]


def manage_topics(client: Client) -> None:
    state = TopicState(partitions=1, configs=TopicConfigs.from_dict({"retention.ms": 86_400_000}))
    plan = expect(DryRun, put_topic.sync("orders", client=client, body=state, dry_run=True))
    want(plan.steps, [TopicStep.CREATE_TOPIC])
    for topic in ("orders", "scratch"):
        created = expect(TopicReport, put_topic.sync(topic, client=client, body=state))
        want(created.topic, topic)

    report = expect(TopicReport, describe_topic.sync("orders", client=client))
    want([partition.in_sync_replicas for partition in report.partitions], [[0]])
    want(report.default_acks, Acks.ALL)
    assert report.durability["all"]

    want(delete_topic.sync_detailed("scratch", client=client).status_code, 204)
    names = expect(list, list_topics.sync(client=client))
    assert "orders" in names and "scratch" not in names, names


def write_each_form_of_body(client: Client) -> None:
    request = WriteRequest(
        acks=Acks.ALL,
        records=[
            Record(key="u1", value={"n": 1}, headers=HeaderMap.from_dict({"source": "test"})),
            Record(value=[1, "two", None]),
            Record(key="u1", value=None),
        ],
    )
    # The second request is a repeat, and must write nothing.
    for replayed in (None, "true"):
        response = write_records.sync_detailed("orders", client=client, body=request, idempotency_key="first")
        want(offsets_of(response.parsed), [0, 1, 2])
        want(response.headers.get("Idempotent-Replayed"), replayed)

    records = [Record(value_text="text", headers=[Header(key="a", value="1"), Header(key="a", value="2")])]
    answer = expect(WriteAnswer, write_records.sync("orders", client=client, body=records, acks=Acks.LEADER))
    want(answer.acks, Acks.LEADER)
    want(answer.results[0].outcome, RecordOutcome.WRITTEN)

    response = write_records.sync_detailed("orders", client=client, body=Record(value=7), prefer="return=minimal")
    want(response.status_code, 204)


def write_events_and_bytes(client: Client) -> None:
    one = write_events.sync("events", client=client, body=Event.from_dict({"id": 1}), key="/id")
    want(offsets_of(one), [0])
    two = write_events.sync("events", client=client, body=[{"id": 2}, {"id": 3}])
    want(offsets_of(two), [1, 2])
    cloud_event = write_events.sync(
        "events",
        client=client,
        body=Event.from_dict({"id": 4}),
        ce_specversion="1.0",
        ce_id="e4",
        ce_source="/till",
        ce_type="sale",
    )
    want(offsets_of(cloud_event), [3])
    raw = write_raw.sync("events", client=client, body=File(io.BytesIO(b"\x00\xff")), key="bytes")
    want(offsets_of(raw), [4])


def write_to_two_topics(client: Client) -> None:
    records = [TransactionRecord(topic="orders", value={"n": 2}), TransactionRecord(topic="invoices", value=250)]
    answer = expect(TransactionAnswer, write_transaction.sync(client=client, body=TransactionRequest(records=records)))
    want([result.topic for result in answer.results], ["orders", "invoices"])


def deliver_to_a_source(client: Client) -> None:
    handshake = ask_source.sync_detailed("hooks", client=client, web_hook_request_origin="events.example.com")
    want(handshake.headers["WebHook-Allowed-Origin"], "events.example.com")
    delivery = Event.from_dict({"action": "opened"})
    text = expect(str, write_to_source.sync("hooks", client=client, body=delivery))
    want(SourceAnswer.from_dict(json.loads(text)).topic, "hooks")
    want(write_to_source.sync("xml-answer", client=client, body=delivery), "<Response/>")
    want(write_to_source.sync("empty-answer-at-acks-0", client=client, body=delivery), "")


def keep_exact_values(client: Client) -> None:
    big = 2**63 + 1
    want(offsets_of(write_records.sync("exact", client=client, body=Record(value={"id": big}))), [0])
    want(offsets_of(write_raw.sync("exact", client=client, body=File(io.BytesIO(b"plain text")))), [1])
    page = expect(RecordPage, read_records.sync("exact", client=client))
    want(page.records[0].value, {"id": big})


def write_a_plain_dictionary(client: Client) -> None:
    # A program without type checks may pass a dictionary. The client must not take it for a list of its keys.
    untyped: Any = {"id": 1}
    want(offsets_of(write_events.sync("untyped", client=client, body=untyped)), [0])
    page = expect(RecordPage, read_records.sync("untyped", client=client))
    want([record.value for record in page.records], [untyped])


def write_at_acks_0(client: Client) -> None:
    answer = write_records.sync("unacknowledged", client=client, body=Record(value=1), acks=Acks.NONE)
    want(expect(WriteAnswer, answer).results[0].outcome, RecordOutcome.SENT)


def read_back(client: Client) -> None:
    page = expect(RecordPage, read_records.sync("orders", client=client, partition=0, offset=0, limit=3))
    want([record.value for record in page.records], [{"n": 1}, [1, "two", None], None])
    want(page.records[0].headers, [Header(key="source", value="test")])


def consume(client: Client) -> None:
    # A later poll cannot change the session timeout, so it must not send a default for it.
    request = PollRequest(topics=["events"], start="earliest", session_timeout_ms=120_000, max_records=2)
    offsets: list[int] = []
    while len(offsets) < 5:
        polled = expect(PollAnswer, poll.sync("billing", client=client, body=request))
        offsets += [record.offset for record in polled.records]
        request = PollRequest(cursor=polled.cursor, max_records=2)
    want(offsets, [0, 1, 2, 3, 4])
    want(polled.records[-1].value_base64, "AP8=")

    cursor = CursorRequest(cursor=polled.cursor)
    want(commit.sync_detailed("billing", client=client, body=cursor).status_code, 204)
    group = expect(GroupReport, describe_group.sync("billing", client=client))
    want((len(group.members), group.lag), (1, 0))

    want(leave.sync_detailed("billing", client=client, body=cursor).status_code, 204)
    group = expect(GroupReport, reset_offsets.sync("billing", client=client, body=ResetRequest(to="earliest")))
    want((len(group.members), group.lag), (0, 5))


def get_the_spec(client: Client) -> None:
    text = expect(str, get_spec.sync(client=client))
    assert text.startswith("openapi: "), text[:100]


def meet_a_refusal(client: Client) -> None:
    record = Record(value="never", partition=9)
    problem = expect(Problem, write_records.sync("orders", client=client, body=record, x_request_id="r1"))
    want((problem.status, problem.code), (422, "invalid_record"))
    want((problem.outcome, problem.request_id), (RequestOutcome.NOT_WRITTEN, "r1"))


def meet_a_fault(client: Client) -> None:
    fault = FaultState(fault=Fault.BELOW_MIN_ISR)
    want(set_fault.sync(client=client, body=fault), fault)
    want(get_fault.sync(client=client), fault)
    answer = write_records.sync("faulty", client=client, body=Record(value=1), acks=Acks.ALL, timeout_ms=500)
    problem = expect(Problem, answer)
    assert problem.status in (503, 504), problem
    healthy = FaultState(fault=Fault.NONE)
    want(set_fault.sync(client=client, body=healthy), healthy)


def meet_a_partial_failure(client: Client) -> None:
    records = [Record(value="kept", partition=0), Record(value="refused", partition=1)]
    problem = expect(Problem, write_records.sync("halves", client=client, body=records))
    want((problem.status, problem.outcome), (502, RequestOutcome.PARTIAL))
    assert problem.results
    want([result.outcome for result in problem.results], [RecordOutcome.WRITTEN, RecordOutcome.NOT_WRITTEN])
    want(problem.results[1].code, "topic_not_authorized")


def main(dev_url: str, refusing_url: str) -> None:
    with Client(dev_url, raise_on_unexpected_status=True) as client:
        manage_topics(client)
        write_each_form_of_body(client)
        write_events_and_bytes(client)
        write_to_two_topics(client)
        deliver_to_a_source(client)
        keep_exact_values(client)
        write_a_plain_dictionary(client)
        write_at_acks_0(client)
        read_back(client)
        consume(client)
        get_the_spec(client)
        meet_a_refusal(client)
        meet_a_fault(client)
    with Client(refusing_url, raise_on_unexpected_status=True) as client:
        meet_a_partial_failure(client)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
