// Explains the answer to a write, by the rules of docs/outcomes.md.

import { describeFailure } from "./api.js";
import { rawElements, rawMembers } from "./raw_json.js";

/** @import { Answer } from "./api.js" */
/** @import { WriteRequest } from "./write_request.js" */

/**
 * @typedef {object} Explanation
 * @property {"written" | "sent" | "not_written" | "unknown"} outcome
 * @property {string} meaning What has become of the record.
 * @property {string} reason Why the request failed. It is empty after a success.
 * @property {string} advice What to do next.
 */

/**
 * Explains the answer to a request with one record. Any answer that does not state the record's outcome
 * gives "unknown", because the request may have reached Kafka.
 * @param {WriteRequest} request
 * @param {Answer} answer
 * @returns {Explanation}
 */
export function explain(request, answer) {
  const outcome = answer.json?.results?.[0]?.outcome ?? answer.problem?.outcome;
  const hasIdempotencyKey = "Idempotency-Key" in request.headers;
  switch (outcome) {
    case "written":
      return explainWritten(request, answer);
    case "sent":
      return {
        outcome,
        meaning: "The record was written to the broker's socket. At acks=0 Kafka does not answer, so nobody knows whether it was stored.",
        reason: "",
        advice: "If you cannot afford to lose records, send them with acks=all.",
      };
    case "not_written":
      return explainNotWritten(answer, hasIdempotencyKey);
    default:
      return explainUnknown(answer, hasIdempotencyKey);
  }
}

/**
 * @param {WriteRequest} request
 * @param {Answer} answer
 * @returns {Explanation}
 */
function explainWritten(request, answer) {
  const results = rawElements(rawMembers(answer.text).results ?? "[]");
  const { partition, offset } = rawMembers(results[0]);
  // Kafka may give no offset when it acknowledges a retry of a record that it already has.
  const position = offset === undefined ? "at an offset that Kafka did not report" : `at offset ${offset}`;
  const place = `in partition ${partition} of ${request.topic}, ${position}`;
  if (answer.headers.get("Idempotent-Replayed") === "true") {
    return {
      outcome: "written",
      meaning: `An earlier request with this Idempotency-Key put the record ${place}. This one wrote nothing.`,
      reason: "",
      advice: "To write another record, change the Idempotency-Key.",
    };
  }
  const holders = request.acks === "all" ? "Every in-sync replica" : "The leader";
  return {
    outcome: "written",
    meaning: `${holders} has the record. It is ${place}.`,
    reason: "",
    advice: "Nothing more is needed.",
  };
}

/**
 * @param {Answer} answer
 * @param {boolean} hasIdempotencyKey
 * @returns {Explanation}
 */
function explainNotWritten(answer, hasIdempotencyKey) {
  const mayPass = answer.status >= 500 || answer.status === 408 || answer.status === 429;
  // A 502 has this outcome when Kafka refused the record, and the detail has Kafka's reason.
  const shouldResend = mayPass && answer.status !== 502;
  return {
    outcome: "not_written",
    meaning: hasIdempotencyKey
      ? "This request wrote nothing. An earlier one with the same Idempotency-Key may have written the record."
      : "This request put nothing in Kafka, and nothing of it will arrive later.",
    reason: describeFailure(answer),
    advice: shouldResend
      ? "It is safe to send the record again. Wait a moment first."
      : "Correct the cause, and then send the record again.",
  };
}

/**
 * @param {Answer} answer
 * @param {boolean} hasIdempotencyKey
 * @returns {Explanation}
 */
function explainUnknown(answer, hasIdempotencyKey) {
  return {
    outcome: "unknown",
    meaning: "The record may be in Kafka, may still arrive, or may be lost.",
    reason: describeFailure(answer),
    advice: hasIdempotencyKey
      ? "Send it again with the same Idempotency-Key until it is written. While ackgate remembers the key, the record is committed only once."
      : "Sending it again may make a duplicate, and giving up may lose it. A request that has an Idempotency-Key from its first attempt is safe to repeat.",
  };
}
