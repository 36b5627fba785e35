#!/usr/bin/env node
// Writes each VALUE to Kafka through ackgate, and resends only when that is safe.

import { setTimeout as sleep } from "node:timers/promises";

const ATTEMPTS = 5;
const DEADLINE_MS = 10_000;
const TIMEOUT_MS = 15_000; // above the deadline, so that the answer is not lost

// The codes of failures that can pass with no change to the record.
const TRANSIENT = new Set([
  "body_timeout", "rate_limited", "buffer_full", "not_enough_replicas",
  "kafka_unavailable", "issuer_unavailable", "shutting_down", "expired", "timeout",
]);

/** @typedef {{outcome: string, code: string}} Result */
/** @typedef {Result & {detail: string, results: Result[]}} Problem */

/** The records it names are not in Kafka, and never will be. */
class NotWritten extends Error {}

/** Records may be in Kafka, so a resend could double them. */
class Unknown extends Error {}

/**
 * Resolves once every record is written, or rejects with NotWritten or Unknown.
 * @param {string} baseUrl
 * @param {string} topic
 * @param {object[]} records
 * @returns {Promise<void>}
 */
async function send(baseUrl, topic, records) {
  const url = `${baseUrl.replace(/\/$/, "")}/topics/${topic}/records?timeout_ms=${DEADLINE_MS}`;
  const headers = new Headers({ "Content-Type": "application/json" });
  if (process.env.ACKGATE_KEY) headers.set("Authorization", `Bearer ${process.env.ACKGATE_KEY}`);

  for (let attempt = 1; ; attempt++) {
    const body = JSON.stringify(records);
    /** @type {Response} */ let response;
    /** @type {Problem} */ let problem;
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      response = await fetch(url, { method: "POST", headers, body, signal, redirect: "error" });
      const text = await response.text();
      if (response.ok) return;
      problem = JSON.parse(text);
    } catch (error) {
      throw new Unknown(`${body} may be in Kafka: no answer: ${error}`);
    }

    /** @type {Result[]} */ let failures = [problem];
    if (problem.outcome === "partial") {
      records = records.filter((_, i) => problem.results[i].outcome === "not_written");
      failures = problem.results.filter((result) => result.outcome === "not_written");
    } else if (problem.outcome !== "not_written") {
      throw new Unknown(`${body} may be in Kafka: ${response.status} ${JSON.stringify(problem)}`);
    }

    if (!failures.every(({ code }) => TRANSIENT.has(code)) || attempt === ATTEMPTS) {
      throw new NotWritten(`${JSON.stringify(records)}: ${response.status} ${problem.detail}`);
    }
    const wait = response.headers.get("Retry-After") ?? "";
    await sleep(1000 * (/^\d+$/.test(wait) ? Number(wait) : 1));
  }
}

const [baseUrl, topic, ...values] = process.argv.slice(2);
if (values.length === 0) {
  console.error("usage: send.mjs BASE_URL TOPIC VALUE...");
  process.exit(2);
}
try {
  await send(baseUrl, topic, values.map((value) => ({ value_text: value })));
} catch (error) {
  if (!(error instanceof NotWritten || error instanceof Unknown)) throw error;
  console.error(`${error instanceof Unknown ? "unknown" : "not written"}: ${error.message}`);
  process.exitCode = error instanceof Unknown ? 3 : 1;
}
