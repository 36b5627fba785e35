// Calls ackgate's public API with the user's key. The key is kept only in this module's memory, and
// leaves it only in the Authorization header.

/**
 * The members of an error's body that the console uses. docs/api.md describes them.
 * @typedef {object} Problem
 * @property {string} code
 * @property {string} detail
 * @property {string} [outcome]
 */

/**
 * @typedef {object} Answer
 * @property {number} status The HTTP status, or 0 if no whole answer came.
 * @property {Headers} headers
 * @property {string} text The body as it came.
 * @property {any} json The parsed body, or undefined if it is not JSON.
 * @property {Problem} [problem] It is set if the answer is an error that ackgate itself gave.
 */

/** The API's root is the parent of this script's folder, whatever prefix the browser reaches it by. */
const root = new URL("../", import.meta.url);

/** How long the console waits for an answer, unless the request has a deadline of its own. */
const defaultTimeoutMs = 20_000;

let key = "";

/** @param {string} newKey */
export function setKey(newKey) {
  key = newKey;
}

/** @returns {boolean} */
export function hasKey() {
  return key !== "";
}

/**
 * Returns the full URL of a path below the API's root.
 * @param {string} path It has no slash at its start.
 * @returns {string}
 */
export function urlOf(path) {
  return new URL(path, root).href;
}

/**
 * Sends a request, and returns when the response's headers have come. It rejects as fetch does.
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export function fetchWithKey(path, options) {
  const headers = new Headers(options.headers);
  // With this header a 401 has no Basic challenge, so the browser shows no login dialog of its own.
  headers.set("X-Requested-With", "fetch");
  if (hasKey()) {
    headers.set("Authorization", `Bearer ${key}`);
  }
  return fetch(urlOf(path), { ...options, headers, cache: "no-store", redirect: "error" });
}

/**
 * Sends a request, and reads its whole answer. It never rejects: a failure is an answer with the status 0.
 * @param {string} path
 * @param {RequestInit} [options]
 * @param {number} [timeoutMs]
 * @returns {Promise<Answer>}
 */
export async function call(path, options = {}, timeoutMs = defaultTimeoutMs) {
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = options.signal ? AbortSignal.any([options.signal, timeout]) : timeout;
  try {
    const response = await fetchWithKey(path, { ...options, signal });
    return await readAnswer(response);
  } catch {
    return { status: 0, headers: new Headers(), text: "", json: undefined };
  }
}

/**
 * Reads a response's whole body.
 * @param {Response} response
 * @returns {Promise<Answer>}
 */
export async function readAnswer(response) {
  const text = await response.text();
  const json = parseIfJSON(text);
  const isProblem = !response.ok && typeof json?.code === "string" && typeof json?.detail === "string";
  return { status: response.status, headers: response.headers, text, json, problem: isProblem ? json : undefined };
}

/**
 * Returns a sentence that says why a request failed.
 * @param {Answer} answer
 * @returns {string}
 */
export function describeFailure(answer) {
  if (answer.problem) {
    return `ackgate says: ${answer.problem.detail}.`;
  }
  if (answer.status === 0) {
    return "No answer came from ackgate.";
  }
  return `The answer has the status ${answer.status} and is not one of ackgate's, so it may be from a load balancer.`;
}

/**
 * Returns the value of a JSON text, or undefined if the text is not JSON.
 * @param {string} text
 * @returns {any}
 */
export function parseIfJSON(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
