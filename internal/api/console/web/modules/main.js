// Starts the console, and reads what its panels show. It reads when the user does something, and not on a
// timer, so an idle page adds nothing to the log and uses none of the client's rate limit.

import { call, describeFailure } from "./api.js";
import { find } from "./dom.js";
import { isDevProxy, refreshFault, startFaultPanel } from "./fault_panel.js";
import { hideKeyForm, showKeyForm, startKeyForm } from "./key_form.js";
import { interruptRecords, restartRecords, showRecords, startRecordsPanel, stopRecords } from "./records_panel.js";
import { showNoReport, showReport } from "./report_panel.js";
import { setTopicToSendTo, startSendPanel } from "./send_panel.js";
import { showTopics, showTopicsFailure, startTopicList, topicInAddress } from "./topic_list.js";

/** The topic that an empty --dev offers. The README's first command uses it too. */
const firstTopic = "orders";

const workspace = find("workspace", HTMLElement);
const topicTitle = find("topic-title", HTMLElement);
const firstRecordHint = find("first-record", HTMLElement);

/** The name of the open topic, or "" if there is none. */
let openTopic = "";

/** Aborting one of these ends a read whose answer a newer one will replace. */
let topicsRead = new AbortController();
let reportRead = new AbortController();

/** Whether the proxy has a schema registry, as far as its reports have shown. */
let hasRegistry = false;

/** Reads everything again, or asks for a key if the proxy wants one. */
async function refresh() {
  topicsRead.abort();
  topicsRead = new AbortController();
  const { signal } = topicsRead;
  const [answer] = await Promise.all([call("topics", { signal }), refreshFault()]);
  if (signal.aborted) {
    return;
  }

  find("loading", HTMLElement).hidden = true;
  const needsKey = answer.status === 401;
  workspace.hidden = needsKey;
  if (needsKey) {
    // The next key may have other rights, so nothing that was read with this one may stay.
    showTopics([]);
    switchTo("");
    showKeyForm(answer);
    return;
  }
  hideKeyForm();

  if (Array.isArray(answer.json)) {
    openFirstTopicIfNone(answer.json);
    showTopics(answer.json);
  } else {
    showTopicsFailure(describeFailure(answer));
  }
  await showTopicInAddress();
}

/**
 * Puts a topic into the page's address if that has no fragment, so that a newcomer can send a record at once.
 * A mistyped link opens no topic, because its user would otherwise send records to one that they did not choose.
 * @param {string[]} topics
 */
function openFirstTopicIfNone(topics) {
  if (location.hash !== "") {
    return;
  }
  if (topics.length > 0) {
    history.replaceState(null, "", `#${topics[0]}`);
  } else if (isDevProxy()) {
    history.replaceState(null, "", `#${firstTopic}`);
  }
}

async function showTopicInAddress() {
  const name = topicInAddress();
  if (name !== openTopic || name === "") {
    switchTo(name);
  }
  if (name !== "") {
    await refreshReport();
  }
}

/**
 * Removes all that is shown of the open topic, and opens another.
 * @param {string} name It is "" for none.
 */
function switchTo(name) {
  openTopic = name;
  reportRead.abort();
  stopRecords("");
  showNoReport("The report is being read.");
  setTopicToSendTo(name);
  firstRecordHint.hidden = true;
  topicTitle.textContent = name;
  document.title = name === "" ? "ackgate console" : `${name} · ackgate console`;
  find("topic", HTMLElement).hidden = name === "";
  find("no-topic", HTMLElement).hidden = name !== "";
}

/** Reads the open topic's report, and then shows its records if the topic may exist. */
async function refreshReport() {
  reportRead.abort();
  reportRead = new AbortController();
  const { signal } = reportRead;
  const answer = await call(`topics/${openTopic}`, { signal });
  if (signal.aborted) {
    return;
  }

  const isMissing = answer.problem?.code === "unknown_topic";
  firstRecordHint.hidden = !(isMissing && isDevProxy());
  if (isMissing) {
    showNoReport("The topic does not exist, so it has no partitions.");
    stopRecords("The topic does not exist. If you create it elsewhere, press Refresh.");
    return;
  }
  if (Array.isArray(answer.json?.partitions)) {
    hasRegistry = answer.json.schemas !== undefined;
    showReport(answer.json);
  } else {
    showNoReport(`The report could not be read. ${describeFailure(answer)}`);
  }
  if (answer.problem?.code === "kafka_unavailable") {
    interruptRecords(answer);
  }
  showRecords(openTopic, hasRegistry);
}

startKeyForm(refresh);
startTopicList();
startSendPanel(refresh);
startRecordsPanel(refresh);
startFaultPanel(refresh);
find("refresh", HTMLButtonElement).addEventListener("click", () => {
  restartRecords();
  refresh();
});
// A user who comes back from a terminal may have created a topic or changed the fault there.
window.addEventListener("focus", () => {
  if (!workspace.hidden) {
    refresh();
  }
});
window.addEventListener("hashchange", () => {
  if (!workspace.hidden) {
    showTopicInAddress();
    topicTitle.focus();
  }
});
refresh();
