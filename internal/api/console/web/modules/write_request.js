// Turns the fields of the form into a request that writes one record. The console sends that request
// and shows it as a curl command, so the two cannot differ.

/**
 * The fields of the form, as the user typed them.
 * @typedef {object} Fields
 * @property {string} topic
 * @property {string} key
 * @property {string} valueField One of value, value_text and value_base64.
 * @property {string} value
 * @property {string} headers
 * @property {string} partition
 * @property {string} idempotencyKey
 * @property {string} acks
 * @property {string} deadline
 */

/**
 * @typedef {object} WriteRequest
 * @property {string} topic
 * @property {string} acks
 * @property {number} deadlineMs
 * @property {string} path
 * @property {Record<string, string>} headers
 * @property {string} body
 */

/** A FieldError says which field the user must correct. */
export class FieldError extends Error {}

/**
 * Returns the request for the fields, or throws a FieldError. It checks only what it needs to build a
 * well-formed request, and leaves every other check to ackgate.
 * @param {Fields} fields
 * @returns {WriteRequest}
 */
export function buildWriteRequest(fields) {
  const deadline = fields.deadline.trim();
  if (!/^[1-9]\d{0,8}$/.test(deadline)) {
    throw new FieldError("The deadline must be a whole number of milliseconds, from 1 to 999999999.");
  }
  return {
    topic: fields.topic,
    acks: fields.acks,
    deadlineMs: Number(deadline),
    path: `topics/${fields.topic}/records?acks=${fields.acks}&timeout_ms=${deadline}`,
    headers: httpHeaders(fields.idempotencyKey.trim()),
    body: recordJSON(fields),
  };
}

/**
 * Returns the request as a command for a POSIX shell. The command names the variable KEY in place of the key.
 * @param {WriteRequest} request
 * @param {string} url
 * @param {boolean} needsKey
 * @returns {string}
 */
export function curlCommand(request, url, needsKey) {
  const lines = [`curl ${shellQuote(url)}`];
  if (needsKey) {
    lines.push('-H "Authorization: Bearer $KEY"');
  }
  for (const [name, value] of Object.entries(request.headers)) {
    lines.push(`-H ${shellQuote(`${name}: ${value}`)}`);
  }
  lines.push(`-d ${shellQuote(request.body)}`);
  return lines.join(" \\\n  ");
}

/**
 * @param {string} text
 * @returns {string}
 */
function shellQuote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {string} idempotencyKey
 * @returns {Record<string, string>}
 */
function httpHeaders(idempotencyKey) {
  /** @type {Record<string, string>} */
  const headers = { "Content-Type": "application/json" };
  if (/[^ -~]/.test(idempotencyKey)) {
    throw new FieldError("An Idempotency-Key may have only printable ASCII characters.");
  }
  if (idempotencyKey !== "") {
    headers["Idempotency-Key"] = idempotencyKey;
  }
  return headers;
}

/**
 * Returns the record's JSON. It is joined from text, so that no number in the value is rounded.
 * @param {Fields} fields
 * @returns {string}
 */
function recordJSON(fields) {
  const members = [];
  if (fields.key !== "") {
    members.push(`"key": ${JSON.stringify(fields.key)}`);
  }
  members.push(`"${fields.valueField}": ${valueJSON(fields)}`);

  const headers = recordHeaders(fields.headers);
  if (headers.length > 0) {
    members.push(`"headers": ${JSON.stringify(headers)}`);
  }

  const partition = fields.partition.trim();
  if (!/^\d{0,9}$/.test(partition)) {
    throw new FieldError("The partition must be a whole number from 0. Leave it empty to let ackgate choose.");
  }
  if (partition !== "") {
    members.push(`"partition": ${Number(partition)}`);
  }
  return `{${members.join(", ")}}`;
}

/**
 * @param {Fields} fields
 * @returns {string}
 */
function valueJSON(fields) {
  if (fields.valueField !== "value") {
    return JSON.stringify(fields.value);
  }
  try {
    JSON.parse(fields.value);
  } catch (error) {
    throw new FieldError(`The value is not JSON. Correct it, or choose the format Text. (${error})`);
  }
  return fields.value.trim();
}

/**
 * Reads a header from each line that is not blank.
 * @param {string} text
 * @returns {{key: string, value: string}[]}
 */
function recordHeaders(text) {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines.map((line) => {
    const colon = line.indexOf(":");
    if (colon < 0) {
      throw new FieldError("Write each header as its name, a colon and its value.");
    }
    return { key: line.slice(0, colon).trim(), value: line.slice(colon + 1).trim() };
  });
}
