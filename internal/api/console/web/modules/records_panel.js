// Decides which records are shown, and says what state the stream is in. New records come from an event
// stream, and those from before the stream began come from one read.

import { call, describeFailure } from "./api.js";
import { find } from "./dom.js";
import { Follower } from "./follow.js";
import { rawElements, rawMembers } from "./raw_json.js";
import { addEarlierRecords, addNewRecord, clearRecords } from "./record_list.js";

/** @import { StreamListener } from "./follow.js" */

/** How many records from before the stream are shown. */
const maxEarlierRecords = 20;

const stateTag = find("stream-state", HTMLElement);
const streamNote = find("stream-note", HTMLElement);
const historyNote = find("history-note", HTMLElement);
const placeholder = find("no-records", HTMLElement);
const pauseButton = find("pause", HTMLButtonElement);

/** The path and query by which the open topic's records are read. */
let recordsPath = "";

/** @type {"stopped" | "following" | "paused" | "refused"} */
let mode = "stopped";

/** Aborting this ends the stream and any read. */
let requests = new AbortController();

/** Makes the Pause button work. */
export function startRecordsPanel() {
  pauseButton.addEventListener("click", () => {
    if (mode === "paused") {
      follow();
      return;
    }
    requests.abort();
    setMode("paused");
    showState("Paused", "", "");
    placeholder.textContent = "";
  });
}

/**
 * Ends the stream, and shows a message in place of the records.
 * @param {string} message
 */
export function stopRecords(message) {
  reset();
  setMode("stopped");
  showState("", "", "");
  placeholder.textContent = message;
}

/**
 * Starts to show a topic's records, unless they are being followed or the user has paused them.
 * @param {string} topic
 * @param {boolean} decode Whether ackgate is to decode the records that have a schema.
 */
export function showRecords(topic, decode) {
  const path = `topics/${topic}/records?decode=${decode}`;
  const isFollowingIt = mode === "following" && path === recordsPath;
  recordsPath = path;
  if (mode !== "paused" && !isFollowingIt) {
    follow();
  }
}

function reset() {
  requests.abort();
  requests = new AbortController();
  clearRecords();
  historyNote.textContent = "";
  placeholder.textContent = "";
}

function follow() {
  reset();
  setMode("following");
  showState("Connecting", "", "");
  let hasBegun = false;

  /** @type {StreamListener} */
  const listener = {
    onEvent(type, data) {
      if (type === "message") {
        addNewRecord(data);
      } else if (type === "skipped") {
        showGap(data);
      } else if (type === "position") {
        showState("Live", "good", "");
        if (!hasBegun) {
          hasBegun = true;
          showRecordsBefore(nextOffsets(data));
        }
      }
    },
    onInterrupted(reason) {
      showState("Reconnecting", "warn", `${reason} The console keeps trying, and will go on where it stopped.`);
    },
    onRefused(answer) {
      setMode("refused");
      showState("Not live", "warn", `New records cannot be followed. ${describeFailure(answer)}`);
      placeholder.textContent = "";
      if (!hasBegun) {
        showRecordsWithoutStream();
      }
    },
  };
  new Follower(recordsPath, listener, requests.signal).run();
}

/**
 * Shows the latest records that the stream will not deliver.
 * @param {Map<string | undefined, bigint>} starts The stream's first offset in each partition.
 */
async function showRecordsBefore(starts) {
  const { records, failure } = await readLatest();
  if (failure) {
    historyNote.textContent = `Earlier records cannot be shown. ${failure}`;
  }
  if (records) {
    const isEarlier = (/** @type {string} */ json) => {
      const { partition, offset = "0" } = rawMembers(json);
      return BigInt(offset) < (starts.get(partition) ?? 0n);
    };
    addEarlierRecords(records.filter(isEarlier));
    placeholder.textContent = "Records will appear here as they are written.";
  }
}

/** Shows the latest records, which a proxy with --read-back and without --consume allows. */
async function showRecordsWithoutStream() {
  const { records } = await readLatest();
  if (records) {
    addEarlierRecords(records);
    historyNote.textContent = "These are the latest records. Press Refresh to read them again.";
    placeholder.textContent = "No record was found.";
  }
}

/**
 * Reads the JSON of the latest records, oldest first. The result is empty if the read was aborted.
 * @returns {Promise<{records?: string[], failure?: string}>}
 */
async function readLatest() {
  const { signal } = requests;
  const answer = await call(`${recordsPath}&limit=${maxEarlierRecords}`, { signal });
  if (signal.aborted) {
    return {};
  }
  if (!Array.isArray(answer.json?.records)) {
    return { failure: describeFailure(answer) };
  }
  return { records: rawElements(rawMembers(answer.text).records ?? "[]") };
}

/**
 * Returns the next offset of each partition in the data of a position event.
 * @param {string} json
 * @returns {Map<string | undefined, bigint>}
 */
function nextOffsets(json) {
  const positions = rawElements(rawMembers(json).partitions ?? "[]").map(rawMembers);
  return new Map(positions.map(({ partition, next_offset = "0" }) => [partition, BigInt(next_offset)]));
}

/** @param {string} json The data of a skipped event. */
function showGap(json) {
  const { partition, from_offset, to_offset, reason } = rawMembers(json);
  historyNote.textContent = `In partition ${partition}, the stream had to go from offset ${from_offset} to ${to_offset}. The reason is ${reason}.`;
}

/** @param {typeof mode} newMode */
function setMode(newMode) {
  mode = newMode;
  pauseButton.textContent = mode === "paused" ? "Resume" : "Pause";
  pauseButton.hidden = mode === "stopped" || mode === "refused";
}

/**
 * @param {string} label
 * @param {"" | "good" | "warn"} tone
 * @param {string} note
 */
function showState(label, tone, note) {
  stateTag.textContent = label;
  stateTag.className = `tag ${tone}`;
  streamNote.textContent = note;
}
