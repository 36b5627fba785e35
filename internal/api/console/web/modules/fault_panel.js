// Runs the switch that makes the in-memory broker of --dev misbehave. docs/dev.md describes the faults.

import { call, describeFailure } from "./api.js";
import { find } from "./dom.js";

const faultPath = "dev/fault";

/** @type {Record<string, string>} */
const descriptions = {
  none: "Choose a fault, and send a record to see what a caller is told.",
  down: "The broker cannot be reached. Send a record to see not_written.",
  stall: "The broker takes records, and neither stores nor answers them. Send one to see unknown. A record that waits behind it, or has an Idempotency-Key, is not_written.",
  lose_acks: "The broker stores records, but its acknowledgements are lost. Send one to see unknown, and watch it arrive all the same.",
  below_min_isr: "Fewer replicas are in sync than min.insync.replicas. Send a record with acks=all to see not_written, and then try acks=1.",
};

const panel = find("faults", HTMLElement);
const choices = find("fault-choices", HTMLFieldSetElement);
const note = find("fault-note", HTMLElement);
const problem = find("fault-problem", HTMLElement);

/** Each request to the route waits for the one before, so the last answer is the broker's real state. */
let lastRequest = Promise.resolve();

/** While the user's latest choice is on its way, an earlier answer must not move the switch back. */
let unfinishedChanges = 0;

/** It is false once the proxy has said that it has no such route. */
let mayHaveRoute = true;

/**
 * Makes the switch work.
 * @param {() => void} onChange It is called after each attempt to change the fault.
 */
export function startFaultPanel(onChange) {
  choices.addEventListener("change", (event) => {
    const { value: fault } = /** @type {HTMLInputElement} */ (event.target);
    problem.textContent = "";
    note.textContent = "The fault is being changed.";
    unfinishedChanges++;
    lastRequest = lastRequest.then(() => changeFault(fault));
    lastRequest.then(onChange);
  });
}

/**
 * Shows the present fault. The switch stays hidden unless the proxy runs with --dev.
 * @returns {Promise<void>}
 */
export function refreshFault() {
  lastRequest = lastRequest.then(readFault);
  return lastRequest;
}

/** @returns {boolean} */
export function isDevProxy() {
  return !panel.hidden;
}

async function readFault() {
  if (!mayHaveRoute) {
    return;
  }
  const answer = await call(faultPath);
  if (answer.status === 404) {
    mayHaveRoute = false;
  } else if (typeof answer.json?.fault === "string") {
    showFault(answer.json.fault);
  }
}

/** @param {string} fault */
async function changeFault(fault) {
  const options = { method: "PUT", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ fault }) };
  const answer = await call(faultPath, options);
  unfinishedChanges--;
  if (typeof answer.json?.fault === "string") {
    showFault(answer.json.fault);
    return;
  }
  // The read that follows each change shows the present fault again.
  checkChoice("");
  note.textContent = "";
  const result = answer.problem ? "The fault was not changed." : "The fault may or may not have changed.";
  problem.textContent = `${result} ${describeFailure(answer)}`;
}

/** @param {string} fault */
function showFault(fault) {
  panel.hidden = false;
  if (unfinishedChanges === 0) {
    checkChoice(fault);
    note.textContent = descriptions[fault] ?? "";
  }
}

/** @param {string} fault */
function checkChoice(fault) {
  for (const choice of choices.querySelectorAll("input")) {
    choice.checked = choice.value === fault;
  }
}
