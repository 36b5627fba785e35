// Tests the console's modules that need no browser. The Go test copies them to ./web/modules.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { EventStreamParser } from "./web/modules/event_stream.js";
import { explain } from "./web/modules/outcome.js";
import { rawElements, rawMembers } from "./web/modules/raw_json.js";
import { buildWriteRequest, curlCommand, FieldError } from "./web/modules/write_request.js";

/** The state of a Lehmer generator, so that every run has the same cases. */
let seed = 1;

function randomBelow(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

function pick(choices) {
  return choices[randomBelow(choices.length)];
}

function several(make) {
  return Array.from({ length: randomBelow(5) }, make);
}

function randomText() {
  return several(() => pick([...`"'\\,:{}[]$\`!# \n\ta€😀`])).join("");
}

function randomJSON(depth) {
  switch (randomBelow(depth > 0 ? 4 : 2)) {
    case 0:
      return pick(["null", "true", "-0", "1.50", "1e400", "9007199254740993"]);
    case 1:
      return JSON.stringify(randomText());
    case 2:
      return `[${several(() => randomJSON(depth - 1)).join(" , ")}]`;
    default:
      return `{ ${several(() => `${JSON.stringify(randomText())}: ${randomJSON(depth - 1)}`).join(",")}}`;
  }
}

const fields = { topic: "t", key: "", valueField: "value", value: "1", headers: "", partition: "", idempotencyKey: "", acks: "all", deadline: "1000" };

test("JSON comes apart into the very text that it was made of", () => {
  for (let round = 0; round < 5000; round++) {
    const values = several(() => randomJSON(3));
    assert.deepEqual(rawElements(` [ ${values.join(",\n")} ]\n`), values);

    const members = values.map((value, i) => [`${randomText()}${i}`, value]);
    const object = `{${members.map(([name, value]) => `${JSON.stringify(name)} : ${value}`).join(",")}}`;
    assert.deepEqual({ ...rawMembers(object) }, Object.fromEntries(members));
  }
});

test("a stream gives the same items wherever it is cut", () => {
  const stream = 'retry: 900\nevent: position\nid: a\ndata: {}\n\n: keep-alive\nid: b\ndata: {"a": ":"}\n\nid: c\ndata: unfinished\n';
  const want = [
    { type: "retry", data: "900" },
    { type: "position", data: "{}", id: "a" },
    { type: "comment", data: "keep-alive" },
    { type: "message", data: '{"a": ":"}', id: "b" },
  ];
  for (let first = 0; first <= stream.length; first++) {
    for (let second = first; second <= stream.length; second++) {
      const parser = new EventStreamParser();
      const pieces = [stream.slice(0, first), stream.slice(first, second), stream.slice(second)];
      assert.deepEqual(pieces.flatMap((piece) => parser.push(piece)), want);
    }
  }
});

test("a shell gives curl exactly the request's URL, headers and body", () => {
  const url = "http://[::1]:8080/it's/topics/t/records?acks=all&timeout_ms=1000";
  const requests = Array.from({ length: 200 }, () => buildWriteRequest({ ...fields, key: randomText(), value: randomJSON(2), idempotencyKey: "it's $1" }));
  const commands = requests.map((request) => curlCommand(request, url, true));
  const script = ["curl() { printf '%s\\0' \"$@\"; }", "KEY=secret", ...commands].join("\n");

  const headers = ["-H", "Authorization: Bearer secret", "-H", "Content-Type: application/json", "-H", "Idempotency-Key: it's $1"];
  const want = requests.flatMap((request) => [url, ...headers, "-d", request.body]);
  assert.deepEqual(execFileSync("sh", { input: script, encoding: "utf8" }).split("\0"), [...want, ""]);
});

test("a field that would break the request is refused", () => {
  const mistakes = [{ value: "" }, { value: '1, "acks": 0' }, { deadline: "0" }, { deadline: "1&acks=0" }, { partition: "-1" }, { headers: "no colon" }, { idempotencyKey: "€" }];
  for (const mistake of mistakes) {
    assert.throws(() => buildWriteRequest({ ...fields, ...mistake }), FieldError, JSON.stringify(mistake));
  }
});

test("an offset above 2^53 is not rounded", () => {
  const text = '{"results":[{"outcome":"written","partition":0,"offset":9007199254740993}]}';
  const { meaning } = explain(buildWriteRequest(fields), { status: 200, headers: new Headers(), text, json: JSON.parse(text) });
  assert.match(meaning, /offset 9007199254740993/);
});

test("a record can be written without an offset", () => {
  const text = '{"results":[{"outcome":"written","partition":0}]}';
  const { meaning } = explain(buildWriteRequest(fields), { status: 200, headers: new Headers(), text, json: JSON.parse(text) });
  assert.match(meaning, /in partition 0 of t, at an offset that Kafka did not report/);
});

test("a success that is not ackgate's leaves the outcome unknown", () => {
  const loginPage = { status: 200, headers: new Headers(), text: "<html>", json: undefined };
  assert.equal(explain(buildWriteRequest(fields), loginPage).outcome, "unknown");
});

test("with an Idempotency-Key, not_written speaks only of this request", () => {
  const problem = { code: "expired", detail: "the deadline passed", outcome: "not_written" };
  const answer = { status: 504, headers: new Headers(), text: JSON.stringify(problem), json: problem, problem };
  const { meaning } = explain(buildWriteRequest({ ...fields, idempotencyKey: "k" }), answer);
  assert.match(meaning, /An earlier one .* may have written/);
});
