// Draws one record. Its length is bounded, so a large record cannot fill the page.

import { element } from "./dom.js";
import { rawElements, rawMembers } from "./raw_json.js";

/** @typedef {ReturnType<typeof rawMembers>} Members */

/** The most UTF-16 code units that are shown of a key, a value or a header. */
const maxLength = 2000;
const maxHeaders = 20;

/**
 * Matches the control characters other than tab and line feed. A browser hides these, or obeys them:
 * after a right-to-left override, it would show the number 12 as 21.
 */
const controlCharacters = /(?![\t\n])[\p{Control}\p{Bidi_Control}]/gu;

/**
 * Draws a record as an item of the list.
 * @param {string} json
 * @returns {HTMLElement}
 */
export function drawRecord(json) {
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
  const rows = headers.slice(0, maxHeaders).flatMap((json) => drawRow("header", drawHeader(json)));
  if (headers.length > maxHeaders) {
    rows.push(...drawRow("header", [drawTag(`${headers.length - maxHeaders} more are not shown`)]));
  }
  return rows;
}

/**
 * @param {string} json
 * @returns {HTMLElement[]}
 */
function drawHeader(json) {
  const { key, value, value_base64 } = JSON.parse(json);
  if (value_base64 !== undefined) {
    return [drawText(`${key}: ${value_base64}`), drawTag("value in base64")];
  }
  if (value === null) {
    return [drawText(key), drawTag("no value")];
  }
  return [drawText(`${key}: ${value}`)];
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
 * Draws the start of a text, and says so if the text is empty or goes on.
 * @param {string} text
 * @returns {HTMLElement}
 */
function drawText(text) {
  if (text === "") {
    return drawTag("empty");
  }
  // The first cut bounds the work, and the second bounds the text that the names have made longer.
  const named = firstPart(text).replace(controlCharacters, nameCharacter);
  const shown = element("span", {}, element("code", {}, firstPart(named)));
  if (text.length > maxLength || named.length > maxLength) {
    shown.append(" ", drawTag("the rest is not shown"));
  }
  return shown;
}

/**
 * Returns as much of a text as may be shown. It does not cut a character in half.
 * @param {string} text
 * @returns {string}
 */
function firstPart(text) {
  const part = text.slice(0, maxLength);
  const endsInHalfACharacter = /[\ud800-\udbff]$/.test(part);
  return endsInHalfACharacter ? part.slice(0, -1) : part;
}

/**
 * Returns a character's code point in angle brackets, such as <U+202E>.
 * @param {string} character
 * @returns {string}
 */
function nameCharacter(character) {
  const digits = character.charCodeAt(0).toString(16).toUpperCase();
  return `<U+${digits.padStart(4, "0")}>`;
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
