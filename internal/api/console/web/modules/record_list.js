// Draws the list of records, newest first. The number of records and the length of each are bounded,
// so a busy topic cannot fill the browser's memory.

import { element, find } from "./dom.js";
import { rawElements, rawMembers } from "./raw_json.js";

/** @typedef {ReturnType<typeof rawMembers>} Members */

const maxRecords = 100;
const maxCharacters = 2000;
const maxHeaders = 20;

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

/**
 * @param {string} json
 * @returns {HTMLElement}
 */
function drawRecord(json) {
  const record = rawMembers(json);
  const position = element("span", { class: "position" }, `Partition ${record.partition}, offset ${record.offset}`);
  const time = element("span", { class: "hint" }, formatTimestamp(record.timestamp));
  const item = element("li", { class: "record" }, element("div", { class: "title-row" }, position, time));
  if (record.key !== "null") {
    item.append(...drawRow("key", drawKey(record)));
  }
  item.append(...drawRow("value", drawValue(record)));
  item.append(...drawHeaders(rawElements(record.headers ?? "[]")));

  for (const error of [record.key_decode_error, record.value_decode_error]) {
    if (error !== undefined) {
      item.append(...drawRow("error", [drawText(JSON.parse(error))]));
    }
  }
  return item;
}

/**
 * @param {Members} record
 * @returns {HTMLElement[]}
 */
function drawKey({ key = "", key_base64 }) {
  if (key_base64 !== undefined) {
    return [drawTag("base64"), drawText(JSON.parse(key_base64))];
  }
  // A key is a JSON string, unless it was decoded with a schema.
  return [drawText(key.startsWith('"') ? JSON.parse(key) : key)];
}

/**
 * @param {Members} record
 * @returns {HTMLElement[]}
 */
function drawValue({ value = "", value_text, value_base64, value_schema_id }) {
  if (value_base64 !== undefined) {
    return [drawTag("base64"), drawText(JSON.parse(value_base64))];
  }
  if (value_text !== undefined) {
    return [drawTag("text"), drawText(JSON.parse(value_text))];
  }
  if (value_schema_id !== undefined) {
    return [drawTag(`schema ${value_schema_id}`), drawText(value)];
  }
  return value === "null" ? [drawTag("tombstone")] : [drawText(value)];
}

/**
 * @param {string[]} headers The JSON of each header.
 * @returns {HTMLElement[]}
 */
function drawHeaders(headers) {
  const rows = headers.slice(0, maxHeaders).flatMap((json) => {
    const { key, value, value_base64 } = JSON.parse(json);
    if (value_base64 !== undefined) {
      return drawRow("header", [drawText(`${key}: ${value_base64}`), drawTag("value in base64")]);
    }
    return drawRow("header", value === null ? [drawText(key), drawTag("no value")] : [drawText(`${key}: ${value}`)]);
  });
  if (headers.length > maxHeaders) {
    rows.push(...drawRow("header", [drawTag(`${headers.length - maxHeaders} more are not shown`)]));
  }
  return rows;
}

/**
 * @param {string} label
 * @param {HTMLElement[]} content
 * @returns {HTMLElement[]}
 */
function drawRow(label, content) {
  return [element("span", { class: "hint" }, label), element("div", { "data-field": label }, ...content)];
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function drawText(text) {
  const shown = element("span", {}, element("code", {}, text.slice(0, maxCharacters)));
  if (text.length > maxCharacters) {
    shown.append(" ", drawTag(`${text.length - maxCharacters} more characters`));
  }
  return shown;
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function drawTag(text) {
  return element("span", { class: "tag" }, text);
}

/**
 * @param {string | undefined} milliseconds
 * @returns {string}
 */
function formatTimestamp(milliseconds) {
  if (milliseconds === undefined) {
    return "no timestamp";
  }
  const date = new Date(Number(milliseconds));
  return Number.isNaN(date.getTime()) ? `${milliseconds} ms` : date.toLocaleString();
}
