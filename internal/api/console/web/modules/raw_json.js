// Takes JSON apart without changing its text. JSON.parse would round integers above 2^53, respell
// numbers, and drop or reorder members, so the console would show a record that is not in Kafka.

/**
 * Returns the text of each element of a JSON array.
 * @param {string} array valid JSON
 * @returns {string[]}
 */
export function rawElements(array) {
  return splitTopLevel(array);
}

/**
 * Returns the text of each member of a JSON object, by the member's name.
 * @param {string} object valid JSON
 * @returns {Record<string, string | undefined>}
 */
export function rawMembers(object) {
  const namesAndValues = splitTopLevel(object);
  const members = Object.create(null);
  for (let i = 0; i < namesAndValues.length; i += 2) {
    const name = JSON.parse(namesAndValues[i]);
    members[name] = namesAndValues[i + 1];
  }
  return members;
}

/**
 * Cuts the content of an array or object at each comma and colon that is not in a string or a nested value.
 * @param {string} json
 * @returns {string[]}
 */
function splitTopLevel(json) {
  const content = json.trim().slice(1, -1).trim();
  if (content === "") {
    return [];
  }
  const pieces = [];
  let start = 0;
  let depth = 0;
  for (let i = 0; i < content.length; i++) {
    const character = content[i];
    if (character === '"') {
      i = closingQuote(content, i);
    } else if (character === "{" || character === "[") {
      depth++;
    } else if (character === "}" || character === "]") {
      depth--;
    } else if (depth === 0 && (character === "," || character === ":")) {
      pieces.push(content.slice(start, i).trim());
      start = i + 1;
    }
  }
  pieces.push(content.slice(start).trim());
  return pieces;
}

/**
 * Returns the index of the quote that ends a string.
 * @param {string} json
 * @param {number} openingQuote
 * @returns {number}
 */
function closingQuote(json, openingQuote) {
  let i = openingQuote + 1;
  while (i < json.length && json[i] !== '"') {
    i += json[i] === "\\" ? 2 : 1;
  }
  return i;
}
