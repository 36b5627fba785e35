// Follows a topic as an event stream. When the stream ends, it connects again with the id of the last
// event, so that no record is missed or repeated. docs/following.md describes the stream.

import { describeFailure, fetchWithKey, readAnswer } from "./api.js";
import { EventStreamParser } from "./event_stream.js";

/** @import { Answer } from "./api.js" */
/** @import { StreamItem } from "./event_stream.js" */

/**
 * Why a connection has ended.
 * @typedef {object} Interruption
 * @property {string} reason A sentence for the user.
 * @property {string} [code] The code of the error, if ackgate gave one.
 */

/**
 * @typedef {object} StreamListener
 * @property {(type: string, data: string) => void} onEvent
 * @property {(interruption: Interruption) => void} onInterrupted The stream has ended, and will be opened again.
 * @property {(answer: Answer) => void} onRefused The stream will not be opened again.
 */

/** ackgate sends a comment every five seconds, so a stream that is silent for this long is broken. */
const silenceLimitMs = 20_000;

/** How long to wait before connecting again, if ackgate has not said. */
const defaultRetryMs = 2000;

const closingPrefix = "closing ";

/** A Follower is one topic's stream, across all of its connections. */
export class Follower {
  #path;
  #listener;
  #stopped;
  #lastEventId = "";
  #retryMs = defaultRetryMs;
  #silenceTimer = 0;

  /** Aborting this ends the present connection only. */
  #connection = new AbortController();

  /** @type {Interruption} */
  #interruption = { reason: "" };

  /**
   * @param {string} path
   * @param {StreamListener} listener
   * @param {AbortSignal} stopped The listener is not called after this is aborted.
   */
  constructor(path, listener, stopped) {
    this.#path = path;
    this.#listener = listener;
    this.#stopped = stopped;
  }

  /** Follows the topic until the stream is stopped or refused. */
  async run() {
    while (!this.#stopped.aborted) {
      const refusal = await this.#connect();
      if (this.#stopped.aborted) {
        return;
      }
      if (refusal) {
        this.#listener.onRefused(refusal);
        return;
      }
      this.#listener.onInterrupted(this.#interruption);
      await new Promise((resolve) => setTimeout(resolve, this.#retryMs));
    }
  }

  /**
   * Ends the present connection. The follower then connects again, as after any other interruption.
   * @param {Interruption} interruption
   */
  interrupt(interruption) {
    this.#interruption = interruption;
    this.#connection.abort();
  }

  /**
   * Reads one connection to its end. It returns the answer if that is a refusal which a retry would get again.
   * @returns {Promise<Answer | undefined>}
   */
  async #connect() {
    this.#retryMs = defaultRetryMs;
    this.#interruption = { reason: "There is no connection to ackgate." };
    this.#connection = new AbortController();
    const signal = AbortSignal.any([this.#stopped, this.#connection.signal]);
    const headers = new Headers({ Accept: "text/event-stream" });
    if (this.#lastEventId !== "") {
      headers.set("Last-Event-ID", this.#lastEventId);
    }

    this.#restartSilenceTimer();
    try {
      const response = await fetchWithKey(this.#path, { headers, signal });
      if (response.ok && response.body) {
        await this.#readItems(response.body, signal);
        return undefined;
      }
      const answer = await readAnswer(response);
      this.#interruption = { reason: describeFailure(answer), code: answer.problem?.code };
      const isTemporary = answer.status >= 500 || answer.status === 429;
      return isTemporary ? undefined : answer;
    } catch {
      // The connection has failed or has been aborted, and this.#interruption already says so.
      return undefined;
    } finally {
      clearTimeout(this.#silenceTimer);
    }
  }

  #restartSilenceTimer() {
    clearTimeout(this.#silenceTimer);
    const reason = `Nothing has come from ackgate for ${silenceLimitMs / 1000} seconds.`;
    this.#silenceTimer = setTimeout(() => this.interrupt({ reason }), silenceLimitMs);
  }

  /**
   * @param {NonNullable<Response["body"]>} body
   * @param {AbortSignal} signal No item is handled after this is aborted, which the listener itself may do.
   */
  async #readItems(body, signal) {
    const parser = new EventStreamParser();
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    while (true) {
      const { done, value } = await reader.read();
      if (done) {
        return;
      }
      this.#restartSilenceTimer();
      for (const item of parser.push(value)) {
        signal.throwIfAborted();
        this.#handle(item);
      }
    }
  }

  /** @param {StreamItem} item */
  #handle({ type, data, id }) {
    if (type === "retry") {
      this.#retryMs = Number(data);
    } else if (type !== "comment") {
      this.#lastEventId = id ?? this.#lastEventId;
      this.#listener.onEvent(type, data);
    } else if (data.startsWith(closingPrefix)) {
      const { code, detail } = JSON.parse(data.slice(closingPrefix.length));
      this.#interruption = { reason: `ackgate says: ${detail}.`, code };
    }
  }
}
