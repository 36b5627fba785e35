// Reads server-sent events from a response. The browser's own EventSource cannot send a key in a
// header, and hides the comment in which ackgate says why it closes a stream.

/**
 * One item of a stream. Its type is an event's type, or "comment" or "retry" for a line of that kind.
 * @typedef {object} StreamItem
 * @property {string} type
 * @property {string} data
 * @property {string} [id] Only an event has one.
 */

/** An EventStreamParser reads streams as ackgate writes them: lines end with LF, and an event has one line of data. */
export class EventStreamParser {
  #unfinishedLine = "";

  /** @type {Record<string, string>} */
  #fields = {};

  /**
   * Takes the next piece of the stream, which may end anywhere, and returns the items that it completes.
   * @param {string} text
   * @returns {StreamItem[]}
   */
  push(text) {
    const lines = text.split("\n");
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop() ?? "";
    return lines.flatMap((line) => this.#readLine(line));
  }

  /**
   * @param {string} line
   * @returns {StreamItem[]}
   */
  #readLine(line) {
    if (line === "") {
      const { event = "message", data, id } = this.#fields;
      this.#fields = {};
      return data === undefined ? [] : [{ type: event, data, id }];
    }
    const colon = line.indexOf(":");
    const name = line.slice(0, colon);
    const value = line.slice(colon + 1).trimStart();
    if (name === "") {
      return [{ type: "comment", data: value }];
    }
    if (name === "retry") {
      return [{ type: "retry", data: value }];
    }
    this.#fields[name] = value;
    return [];
  }
}
