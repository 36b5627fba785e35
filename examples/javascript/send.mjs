#!/usr/bin/env node
// Writes the VALUEs to Kafka through ackgate, all or none. Every attempt has the same
// Idempotency-Key, so a resend cannot double them.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const ATTEMPTS = 5;
const DEADLINE_MS = 10_000;
const TIMEOUT_MS = 15_000; // above the deadline, so that the answer is not lost

// The statuses of failures that can pass with no change to the request.
const TRANSIENT = new Set([408, 429, 503, 504]);

/** The records it names are not in Kafka, and never will be. */
class NotWritten extends Error {}

/** Records may be in Kafka, so a resend with another key could double them. */
class Unknown extends Error {}

/**
 * Gives no outcome if no answer of ackgate's came.
 * @param {string} url
 * @param {Headers} headers
 * @param {string} body
 * @returns {Promise<{status: number, waitSeconds: number, outcome?: string, detail: string}>}
 */
async function post(url, headers, body) {
  let status = 0, waitSeconds = 1;
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "error" });
    const wait = response.headers.get("Retry-After") ?? "";
    if (/^\d+$/.test(wait)) waitSeconds = Number(wait);
    status = response.status;
    const { outcome, detail } = await response.json();
    return { status, waitSeconds, outcome, detail: `${status} ${detail}` };
  } catch (error) {
    return { status, waitSeconds, detail: `no answer from ackgate: ${error}` };
  }
}

/**
 * Resolves once every record is written, or rejects with NotWritten or Unknown.
 * @param {string} baseUrl
 * @param {string} topic
 * @param {object[]} records
 * @returns {Promise<void>}
 */
async function send(baseUrl, topic, records) {
  const url = `${baseUrl.replace(/\/$/, "")}/topics/${topic}/records?timeout_ms=${DEADLINE_MS}`;
  const body = JSON.stringify(records);
  const requestKey = randomUUID();
  const headers = new Headers({ "Content-Type": "application/json", "Idempotency-Key": requestKey });
  if (process.env.ACKGATE_KEY) headers.set("Authorization", `Bearer ${process.env.ACKGATE_KEY}`);

  let inDoubt = false;
  for (let attempt = 1; ; attempt++) {
    const { status, waitSeconds, outcome, detail } = await post(url, headers, body);
    if (status >= 200 && status < 300) return;

    const refused = outcome === "not_written";
    inDoubt ||= !refused; // a later not_written speaks only of its own attempt
    if ((refused && !TRANSIENT.has(status)) || attempt === ATTEMPTS) {
      if (inDoubt) throw new Unknown(`${body} may be in Kafka, with Idempotency-Key ${requestKey}: ${detail}`);
      throw new NotWritten(`${body}: ${detail}`);
    }
    await sleep(1000 * waitSeconds);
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
