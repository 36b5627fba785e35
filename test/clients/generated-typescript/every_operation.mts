// Calls every operation of openapi.yaml with openapi-fetch and the types that openapi-typescript made of it.
//
// Usage: node every_operation.mjs DEV_URL REFUSING_URL
//
// generated_test.go starts both proxies, and afterwards checks what Kafka holds.
// generated-python/every_operation.py writes the same records.

import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { components, paths } from "./ackgate.js";

type Schemas = components["schemas"];
type Json = `application/${string}json`;

const [devUrl, refusingUrl] = process.argv.slice(2);
const client = createClient<paths, Json>({ baseUrl: devUrl });
const orders = { topic: "orders" };
const events = { topic: "events" };

/** Returns the body of a success, and fails on an error. */
function dataOf<Data>(answer: { data?: Data; error?: Schemas["Problem"] }): Data {
  assert(answer.data !== undefined, JSON.stringify(answer.error));
  return answer.data;
}

function offsetsOf(answer: Schemas["WriteAnswer"]): (number | undefined)[] {
  return answer.results.map((result) => result.offset);
}

async function manageTopics(): Promise<void> {
  const body = { partitions: 1, configs: { "retention.ms": 86_400_000 } };
  const plan = await client.PUT("/topics/{topic}", { params: { path: orders, query: { dry_run: true } }, body });
  assert.deepEqual(dataOf(plan), { topic: "orders", dry_run: true, steps: ["create_topic"] });
  for (const topic of ["orders", "scratch"]) {
    const created = await client.PUT("/topics/{topic}", { params: { path: { topic } }, body });
    assert.equal(dataOf(created).topic, topic);
  }

  const report = dataOf(await client.GET("/topics/{topic}", { params: { path: orders } }));
  assert.deepEqual(report.partitions[0].in_sync_replicas, [0]);
  assert.equal(report.default_acks, "all");
  assert(report.durability.all);

  const deleted = await client.DELETE("/topics/{topic}", { params: { path: { topic: "scratch" } } });
  assert.equal(deleted.response.status, 204);
  const names = dataOf(await client.GET("/topics"));
  assert(names.includes("orders") && !names.includes("scratch"), names.join());
}

async function writeEachFormOfBody(): Promise<void> {
  const request: Schemas["WriteRequest"] = {
    acks: "all",
    records: [
      { key: "u1", value: { n: 1 }, headers: { source: "test" } },
      { value: [1, "two", null] },
      { key: "u1", value: null },
    ],
  };
  // The second request is a repeat, and must write nothing.
  for (const replayed of [null, "true"]) {
    const answer = await client.POST("/topics/{topic}/records", {
      params: { path: orders, header: { "Idempotency-Key": "first" } },
      body: request,
    });
    assert.deepEqual(offsetsOf(dataOf(answer)), [0, 1, 2]);
    assert.equal(answer.response.headers.get("Idempotent-Replayed"), replayed);
  }

  const list = await client.POST("/topics/{topic}/records", {
    params: { path: orders, query: { acks: "1" } },
    body: [{ value_text: "text", headers: [{ key: "a", value: "1" }, { key: "a", value: "2" }] }],
  });
  assert.equal(dataOf(list).acks, "1");
  assert.equal(dataOf(list).results[0].outcome, "written");

  const minimal = await client.POST("/topics/{topic}/records", {
    params: { path: orders, header: { Prefer: "return=minimal" } },
    body: { value: 7 },
  });
  assert.equal(minimal.response.status, 204);
}

async function writeEventsAndBytes(): Promise<void> {
  const one = await client.POST("/topics/{topic}/events", {
    params: { path: events, query: { key: "/id" } },
    body: { id: 1 },
  });
  assert.deepEqual(offsetsOf(dataOf(one)), [0]);
  const two = await client.POST("/topics/{topic}/events", { params: { path: events }, body: [{ id: 2 }, { id: 3 }] });
  assert.deepEqual(offsetsOf(dataOf(two)), [1, 2]);

  const event: Schemas["CloudEvent"] = {
    specversion: "1.0",
    id: "e4",
    source: "/till",
    type: "sale",
    datacontenttype: "application/json",
    data: { id: 4 },
  };
  const cloudEvent = await client.POST("/topics/{topic}/events", {
    params: { path: events },
    headers: { "Content-Type": "application/cloudevents+json" },
    body: event,
  });
  assert.deepEqual(offsetsOf(dataOf(cloudEvent)), [3]);

  // openapi-fetch sends every body as JSON, unless it is given a serializer.
  const raw = await client.POST("/topics/{topic}/raw", {
    params: { path: events, query: { key: "bytes" } },
    body: "",
    bodySerializer: () => new Uint8Array([0x00, 0xff]),
  });
  assert.deepEqual(offsetsOf(dataOf(raw)), [4]);
}

async function writeToTwoTopics(): Promise<void> {
  const answer = await client.POST("/transactions", {
    body: { records: [{ topic: "orders", value: { n: 2 } }, { topic: "invoices", value: 250 }] },
  });
  const topics: string[] = dataOf(answer).results.map((result) => result.topic);
  assert.deepEqual(topics, ["orders", "invoices"]);
}

async function deliverToASource(): Promise<void> {
  const path = { name: "hooks" };
  const handshake = await client.OPTIONS("/sources/{name}", {
    params: { path, header: { "WebHook-Request-Origin": "events.example.com" } },
  });
  assert.equal(handshake.response.headers.get("WebHook-Allowed-Origin"), "events.example.com");
  const delivery = await client.POST("/sources/{name}", { params: { path }, body: { action: "opened" } });
  // A source may be set to answer with any JSON, so the answer's type is unknown.
  const answer = dataOf(delivery) as Schemas["SourceAnswer"];
  assert.equal(answer.topic, "hooks");

  for (const [name, wanted] of [["xml-answer", "<Response/>"], ["empty-answer-at-acks-0", undefined]] as const) {
    const other = await client.POST("/sources/{name}", { params: { path: { name } }, body: { id: 1 }, parseAs: "text" });
    assert(other.response.ok, JSON.stringify(other.error));
    assert.equal(other.data, wanted);
  }
}

async function keepExactValues(): Promise<void> {
  const params = { path: { topic: "exact" } };
  // JSON.parse would round this integer, so it is written and read as text.
  const big = '{"id":9223372036854775809}';
  const written = await client.POST("/topics/{topic}/records", { params, body: { value_text: big } });
  assert.deepEqual(offsetsOf(dataOf(written)), [0]);
  const raw = await client.POST("/topics/{topic}/raw", { params, body: "plain text", bodySerializer: (text) => text });
  assert.deepEqual(offsetsOf(dataOf(raw)), [1]);
  const page = dataOf(await client.GET("/topics/{topic}/records", { params, parseAs: "text" }));
  assert(page.includes(`"value":${big}`), page);
}

async function writeAtAcks0(): Promise<void> {
  const params = { path: { topic: "unacknowledged" }, query: { acks: "0" } } as const;
  const full = await client.POST("/topics/{topic}/records", { params, body: { value: 1 } });
  assert.equal(dataOf(full).results[0].outcome, "sent");
  const minimal = await client.POST("/topics/{topic}/records", {
    params: { ...params, header: { Prefer: "return=minimal" } },
    body: { value: 2 },
  });
  assert.deepEqual([minimal.response.status, minimal.data], [202, undefined]);
}

async function readBack(): Promise<void> {
  const query = { partition: 0, offset: 0, limit: 3 };
  const page = dataOf(await client.GET("/topics/{topic}/records", { params: { path: orders, query } }));
  const values = page.records.map((record) => record.value);
  assert.deepEqual(values, [{ n: 1 }, [1, "two", null], null]);
  assert.deepEqual(page.records[0].headers, [{ key: "source", value: "test" }]);
}

async function consume(): Promise<void> {
  const params = { path: { group: "billing" } };
  let request: Schemas["PollRequest"] = { topics: ["events"], start: "earliest", max_records: 2 };
  let cursor = "";
  const records: Schemas["ConsumedRecord"][] = [];
  while (records.length < 5) {
    const polled: Schemas["PollAnswer"] = dataOf(await client.POST("/groups/{group}/poll", { params, body: request }));
    records.push(...polled.records);
    cursor = polled.cursor;
    request = { cursor, max_records: 2 };
  }
  const offsets = records.map((record) => record.offset);
  assert.deepEqual(offsets, [0, 1, 2, 3, 4]);
  assert.equal(records[4].value_base64, "AP8=");

  const committed = await client.POST("/groups/{group}/commit", { params, body: { cursor } });
  assert.equal(committed.response.status, 204);
  const group = dataOf(await client.GET("/groups/{group}", { params }));
  assert.deepEqual([group.members.length, group.lag], [1, 0]);

  const left = await client.POST("/groups/{group}/leave", { params, body: { cursor } });
  assert.equal(left.response.status, 204);
  const moved = dataOf(await client.PUT("/groups/{group}/offsets", { params, body: { to: "earliest" } }));
  assert.deepEqual([moved.members.length, moved.lag], [0, 5]);
}

async function getTheSpec(): Promise<void> {
  const text = dataOf(await client.GET("/openapi.yaml", { parseAs: "text" }));
  assert.match(text, /^openapi: /);
}

async function meetARefusal(): Promise<void> {
  const { error } = await client.POST("/topics/{topic}/records", {
    params: { path: orders, header: { "X-Request-Id": "r1" } },
    body: { value: "never", partition: 9 },
  });
  assert(error !== undefined);
  const problem: Schemas["Problem"] = error;
  assert.deepEqual([problem.status, problem.code], [422, "invalid_record"]);
  assert.deepEqual([problem.outcome, problem.request_id], ["not_written", "r1"]);
}

async function meetAFault(): Promise<void> {
  const set = await client.PUT("/dev/fault", { body: { fault: "below_min_isr" } });
  assert.equal(dataOf(set).fault, "below_min_isr");
  const shown = await client.GET("/dev/fault");
  assert.equal(dataOf(shown).fault, "below_min_isr");
  const { error } = await client.POST("/topics/{topic}/records", {
    params: { path: { topic: "faulty" }, query: { acks: "all", timeout_ms: 500 } },
    body: { value: 1 },
  });
  assert(error?.status === 503 || error?.status === 504, JSON.stringify(error));
  const healed = await client.PUT("/dev/fault", { body: { fault: "none" } });
  assert.equal(dataOf(healed).fault, "none");
}

async function meetAPartialFailure(): Promise<void> {
  const refusing = createClient<paths, Json>({ baseUrl: refusingUrl });
  const { error } = await refusing.POST("/topics/{topic}/records", {
    params: { path: { topic: "halves" } },
    body: [{ value: "kept", partition: 0 }, { value: "refused", partition: 1 }],
  });
  assert(error?.results !== undefined, JSON.stringify(error));
  assert.deepEqual([error.status, error.outcome], [502, "partial"]);
  const outcomes = error.results.map((result) => result.outcome);
  assert.deepEqual(outcomes, ["written", "not_written"]);
  assert.equal(error.results[1].code, "topic_not_authorized");
}

await manageTopics();
await writeEachFormOfBody();
await writeEventsAndBytes();
await writeToTwoTopics();
await deliverToASource();
await keepExactValues();
await writeAtAcks0();
await readBack();
await consume();
await getTheSpec();
await meetARefusal();
await meetAFault();
await meetAPartialFailure();
