// Decides which records are shown, and says what state the stream is in. New records come from an event
// stream, and those from before the stream began come from one read.

import { call, describeFailure } from "./api.js";
import { find } from "./dom.js";
import { isDevProxy } from "./fault_panel.js";
import { Follower } from "./follow.js";
import { rawElements, rawMembers } from "./raw_json.js";
import { addEarlierRecords, addNewRecord, clearRecords } from "./record_list.js";

/** @import { Answer } from "./api.js" */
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

/** @type {Follower | undefined} */
let follower;

/** Reads the topics, the fault and the report again. */
let refreshPage = () => {};

/**
 * Makes the Pause button work.
 * @param {() => void} onOutOfDate It is called when the stream shows that the rest of the page may be out of date.
 */
export function startRecordsPanel(onOutOfDate) {
  refreshPage = onOutOfDate;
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

/** Starts again from the latest records, if the topic is being followed. */
export function restartRecords() {
  if (mode === "following") {
    follow();
  }
}

/**
 * Makes the stream connect again, because another request has found that Kafka cannot be reached. ackgate
 * takes up to ten seconds to close an open stream, and the page must not say "Live" meanwhile.
 * @param {Answer} failure
 */
export function interruptRecords(failure) {
  follower?.interrupt({ reason: describeFailure(failure), code: failure.problem?.code });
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
  let hasLostProxy = false;

  /** @param {string} json The data of a position event. */
  function onPosition(json) {
    if (hasLostProxy && isDevProxy()) {
      // A restart empties the in-memory broker, so the shown records and the last event's id may be of another log.
      follow();
      refreshPage();
      return;
    }
    showState("Live", "good", "");
    if (!hasBegun) {
      hasBegun = true;
      showRecordsBefore(nextOffsets(json));
    }
  }

  /** @type {StreamListener} */
  const listener = {
    onEvent(type, data) {
      if (type === "message") {
        addNewRecord(data);
      } else if (type === "skipped") {
        handleGap(data);
      } else if (type === "position") {
        onPosition(data);
      }
    },
    onInterrupted({ reason, code }) {
      if (code === undefined || code === "shutting_down") {
        hasLostProxy = true;
      }
      showState("Reconnecting", "warn", `${reason} The console keeps trying.`);
    },
    onRefused(answer) {
      setMode("refused");
      showState("Not live", "warn", `New records cannot be followed. ${describeFailure(answer)}`);
      placeholder.textContent = "";
      if (hasBegun) {
        // The stream was allowed before, so the topic has been deleted or the key has lost its right.
        refreshPage();
      } else {
        showRecordsWithoutStream();
      }
    },
  };
  follower = new Follower(recordsPath, listener, requests.signal);
  follower.run();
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
    const earlier = records.filter((json) => isBefore(json, starts));
    addEarlierRecords(earlier);
    placeholder.textContent = "Records will appear here as they are written.";
  }
}

/**
 * Reports whether a record comes before the stream's first offset in its partition.
 * @param {string} json
 * @param {Map<string | undefined, bigint>} starts
 * @returns {boolean}
 */
function isBefore(json, starts) {
  const { partition, offset = "0" } = rawMembers(json);
  const start = starts.get(partition) ?? 0n;
  return BigInt(offset) < start;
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

/**
 * Tells the user that the stream could not go on at its position.
 * @param {string} json The data of a skipped event.
 */
function handleGap(json) {
  const { reason } = JSON.parse(json);
  const { partition, from_offset, to_offset } = rawMembers(json);
  if (reason === "truncated") {
    // The list has records that Kafka no longer has, and lacks those that took their offsets.
    follow();
    historyNote.textContent = `Partition ${partition} no longer has some records that were shown, so the list was read again.`;
    return;
  }
  historyNote.textContent = `In partition ${partition}, the records from offset ${from_offset} until ${to_offset} were skipped, because they are ${reason}.`;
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
