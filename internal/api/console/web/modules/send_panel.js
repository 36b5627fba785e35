// Runs the form that sends a record, and shows the answer and the curl command.

import { call, hasKey, urlOf } from "./api.js";
import { element, find } from "./dom.js";
import { explain } from "./outcome.js";
import { buildWriteRequest, curlCommand, FieldError } from "./write_request.js";

/** @import { Answer } from "./api.js" */
/** @import { Fields, WriteRequest } from "./write_request.js" */

/** ackgate answers by the deadline. The console waits this much longer, so that it does not lose that answer. */
const graceMs = 5000;

const tones = { written: "good", sent: "info", not_written: "bad", unknown: "warn" };

const form = find("send-form", HTMLFormElement);
const sendButton = find("send", HTMLButtonElement);
const formProblem = find("form-problem", HTMLElement);
const answerBox = find("answer", HTMLElement);
const curlBox = find("curl", HTMLElement);
const curlNote = find("curl-note", HTMLElement);

let topic = "";
let isSending = false;

/**
 * Makes the form work.
 * @param {() => void} onAnswer It is called after each answer.
 */
export function startSendPanel(onAnswer) {
  form.addEventListener("input", showCurl);
  form.addEventListener("keydown", ignoreHeldEnter);
  sendButton.addEventListener("click", ignoreRepeatedClick);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const request = readForm();
    if (request instanceof FieldError) {
      formProblem.textContent = request.message;
    } else if (!isSending) {
      await send(request);
      onAnswer();
    }
  });
  find("copy-curl", HTMLButtonElement).addEventListener("click", copyCurl);
}

/**
 * Makes a double click send one record. The answer often comes before the second click, so it is not
 * enough to ignore clicks while a request is on its way.
 * @param {MouseEvent} event
 */
function ignoreRepeatedClick(event) {
  const clickCount = event.detail;
  if (clickCount > 1) {
    event.preventDefault();
  }
}

/**
 * Makes an Enter key that is held down send one record. In a text area, it still adds lines.
 * @param {KeyboardEvent} event
 */
function ignoreHeldEnter(event) {
  const isInTextArea = event.target instanceof HTMLTextAreaElement;
  if (event.key === "Enter" && event.repeat && !isInTextArea) {
    event.preventDefault();
  }
}

/**
 * Chooses the topic that the form sends to. A write that is on its way still gets its answer shown.
 * @param {string} name
 */
export function setTopicToSendTo(name) {
  if (name !== topic && !isSending) {
    answerBox.replaceChildren();
  }
  topic = name;
  showCurl();
}

/** @returns {WriteRequest | FieldError} */
function readForm() {
  /** @type {Fields} */
  const fields = {
    topic,
    key: find("record-key", HTMLInputElement).value,
    valueField: find("value-field", HTMLSelectElement).value,
    value: find("record-value", HTMLTextAreaElement).value,
    headers: find("record-headers", HTMLTextAreaElement).value,
    partition: find("record-partition", HTMLInputElement).value,
    idempotencyKey: find("idempotency-key", HTMLInputElement).value,
    acks: String(new FormData(form).get("acks")),
    deadline: find("deadline", HTMLInputElement).value,
  };
  try {
    return buildWriteRequest(fields);
  } catch (error) {
    if (error instanceof FieldError) {
      return error;
    }
    throw error;
  }
}

/** @param {WriteRequest} request */
async function send(request) {
  setSending(true);
  answerBox.className = "notice info";
  answerBox.replaceChildren(`The record is on its way to ${request.topic}. The answer is due within ${request.deadlineMs} ms.`);

  const started = performance.now();
  const options = { method: "POST", headers: request.headers, body: request.body };
  const answer = await call(request.path, options, request.deadlineMs + graceMs);
  const tookMs = Math.round(performance.now() - started);

  setSending(false);
  showAnswer(request, answer, tookMs);
}

/** @param {boolean} sending */
function setSending(sending) {
  isSending = sending;
  // A button that is really disabled would lose the keyboard's focus.
  sendButton.setAttribute("aria-disabled", String(sending));
}

/**
 * @param {WriteRequest} request
 * @param {Answer} answer
 * @param {number} tookMs
 */
function showAnswer(request, answer, tookMs) {
  const { outcome, meaning, reason, advice } = explain(request, answer);
  const status = answer.status === 0 ? "no answer" : `HTTP ${answer.status} ${answer.problem?.code ?? ""}`.trim();
  const facts = [request.topic, `acks=${request.acks}`, status, `${tookMs} ms`].join(" · ");

  answerBox.className = `notice ${tones[outcome]}`;
  answerBox.replaceChildren(
    element("div", { class: "title-row" }, element("span", { class: "outcome" }, outcome), element("span", { class: "hint" }, facts)),
    element("p", {}, meaning),
    element("p", {}, element("strong", {}, "Next: "), advice),
    element("p", { class: "hint" }, reason),
  );
  if (answer.text !== "") {
    answerBox.append(element("details", {}, element("summary", {}, "The answer's body"), element("pre", {}, answer.text.trim())));
  }
}

function showCurl() {
  formProblem.textContent = "";
  const request = readForm();
  if (request instanceof FieldError) {
    curlBox.textContent = "";
    curlBox.hidden = true;
    curlNote.textContent = request.message;
    return;
  }
  curlBox.textContent = curlCommand(request, urlOf(request.path), hasKey());
  curlBox.hidden = false;
  curlNote.textContent = hasKey() ? "Set the shell variable KEY to your key first." : "";
}

async function copyCurl() {
  if (curlBox.hidden) {
    return;
  }
  try {
    await navigator.clipboard.writeText(curlBox.textContent);
    curlNote.textContent = "The command was copied.";
  } catch {
    // A page has no clipboard over plain HTTP, except on localhost.
    getSelection()?.selectAllChildren(curlBox);
    curlNote.textContent = "The browser does not let this page copy. The command is selected, so you can copy it yourself.";
  }
}
