// Draws the list of records, newest first. The number of records is bounded, so a busy topic cannot fill
// the browser's memory.

import { find } from "./dom.js";
import { drawRecord } from "./record.js";

const maxRecords = 100;

/** Records that arrive within this time are drawn together, and only the newest of them. */
const drawDelayMs = 50;

const list = find("record-list", HTMLElement);

/**
 * The JSON of the records that are not drawn yet, oldest first.
 * @type {string[]}
 */
let waiting = [];

export function clearRecords() {
  waiting = [];
  list.replaceChildren();
}

/**
 * Adds a record that is newer than all the others.
 * @param {string} json
 */
export function addNewRecord(json) {
  if (waiting.length === 0) {
    setTimeout(drawWaiting, drawDelayMs);
  }
  waiting.push(json);
  if (waiting.length > maxRecords) {
    waiting.shift();
  }
}

/**
 * Adds records that are older than all the others.
 * @param {string[]} records Their JSON, oldest first.
 */
export function addEarlierRecords(records) {
  list.append(...records.map(drawRecord).reverse());
  dropOldest();
}

function drawWaiting() {
  list.prepend(...waiting.map(drawRecord).reverse());
  waiting = [];
  dropOldest();
}

function dropOldest() {
  while (list.childElementCount > maxRecords) {
    list.lastElementChild?.remove();
  }
}
