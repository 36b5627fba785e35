// Follows a topic as an event stream. When the stream ends, it connects again with the id of the last
// event, so that no record is missed or repeated. docs/following.md describes the stream.

import { describeFailure, fetchWithKey, readAnswer } from "./api.js";
import { EventStreamParser } from "./event_stream.js";

/** @import { Answer } from "./api.js" */
/** @import { StreamItem } from "./event_stream.js" */

/**
 * @typedef {object} StreamListener
 * @property {(type: string, data: string) => void} onEvent
 * @property {(reason: string) => void} onInterrupted The stream has ended, and will be opened again.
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
  #reasonForEnd = "";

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
      this.#listener.onInterrupted(this.#reasonForEnd);
      await new Promise((resolve) => setTimeout(resolve, this.#retryMs));
    }
  }

  /**
   * Reads one connection to its end. It returns the answer if that is a refusal which a retry would get again.
   * @returns {Promise<Answer | undefined>}
   */
  async #connect() {
    this.#retryMs = defaultRetryMs;
    this.#reasonForEnd = "The connection to ackgate ended.";
    const headers = new Headers({ Accept: "text/event-stream" });
    if (this.#lastEventId !== "") {
      headers.set("Last-Event-ID", this.#lastEventId);
    }

    const silence = new AbortController();
    let silenceTimer = 0;
    const restartSilenceTimer = () => {
      clearTimeout(silenceTimer);
      silenceTimer = setTimeout(() => silence.abort(), silenceLimitMs);
    };
    restartSilenceTimer();
    try {
      const response = await fetchWithKey(this.#path, { headers, signal: AbortSignal.any([this.#stopped, silence.signal]) });
      if (response.ok && response.body) {
        await this.#readItems(response.body, restartSilenceTimer);
        return undefined;
      }
      const answer = await readAnswer(response);
      this.#reasonForEnd = describeFailure(answer);
      const mayPass = answer.status >= 500 || answer.status === 429;
      return mayPass ? undefined : answer;
    } catch {
      this.#reasonForEnd = "The connection to ackgate failed.";
      return undefined;
    } finally {
      clearTimeout(silenceTimer);
    }
  }

  /**
   * @param {NonNullable<Response["body"]>} body
   * @param {() => void} onText It is called whenever any text arrives.
   */
  async #readItems(body, onText) {
    const parser = new EventStreamParser();
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    while (true) {
      const { done, value } = await reader.read();
      if (done || this.#stopped.aborted) {
        return;
      }
      onText();
      for (const item of parser.push(value)) {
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
      const { detail } = JSON.parse(data.slice(closingPrefix.length));
      this.#reasonForEnd = `ackgate says: ${detail}.`;
    }
  }
}
