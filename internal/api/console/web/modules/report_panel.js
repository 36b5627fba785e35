// Draws a topic's report: its partitions with their replicas, and what each acks level survives.

import { element, find } from "./dom.js";

/**
 * The members of GET /topics/{topic} that the console uses. docs/api.md describes them.
 * @typedef {object} Report
 * @property {string} default_acks
 * @property {string} min_acks
 * @property {number | null} min_insync_replicas
 * @property {Record<string, string>} durability
 * @property {string[]} warnings
 * @property {Partition[]} partitions
 * @property {object} [schemas] It is present if the proxy has a schema registry.
 */

/**
 * @typedef {object} Partition
 * @property {number} partition
 * @property {number} leader It is negative if there is none.
 * @property {number[]} replicas
 * @property {number[]} in_sync_replicas
 */

const maxPartitions = 120;

/** The acks levels, from the weakest to the strongest. */
const levels = ["0", "1", "all"];

const box = find("report", HTMLElement);
const readAt = find("report-time", HTMLElement);

/** @param {string} message It is shown in place of a report. */
export function showNoReport(message) {
  readAt.textContent = "";
  box.replaceChildren(element("p", { class: "hint" }, message));
}

/** @param {Report} report */
export function showReport(report) {
  readAt.textContent = `as of ${new Date().toLocaleTimeString()}`;
  const warnings = report.warnings.map((warning) => element("p", { class: "notice warn" }, warning));
  box.replaceChildren(...drawPartitions(report), drawLegend(), drawLevels(report), ...warnings);
}

/**
 * Draws the partitions. Those in trouble come first, so that the limit does not hide them.
 * @param {Report} report
 * @returns {HTMLElement[]}
 */
function drawPartitions({ partitions, min_insync_replicas: minInSync }) {
  const troubled = partitions.filter((partition) => healthOf(partition, minInSync).tone !== "");
  const healthy = partitions.filter((partition) => healthOf(partition, minInSync).tone === "");
  const shown = [...troubled, ...healthy].slice(0, maxPartitions);

  const count = partitions.length === 1 ? "1 partition" : `${partitions.length} partitions`;
  const limit = shown.length < partitions.length ? `, of which ${shown.length} are shown` : "";
  const summary = `The topic has ${count}${limit}. Its min.insync.replicas is ${minInSync ?? "not known"}.`;
  const items = shown.map((partition) => drawPartition(partition, minInSync));
  return [element("p", {}, summary), element("ul", { class: "partitions", "aria-label": "Partitions", tabindex: "0" }, ...items)];
}

/**
 * @param {Partition} partition
 * @param {number | null} minInSync
 * @returns {HTMLElement}
 */
function drawPartition(partition, minInSync) {
  const { tone, text } = healthOf(partition, minInSync);
  const replicas = partition.replicas.map((broker) => drawReplica(broker, partition));
  return element(
    "li",
    { class: `partition ${tone}` },
    element("div", { class: "replicas" }, element("span", {}, `Partition ${partition.partition}`), ...replicas),
    element("p", { class: "hint" }, text),
  );
}

/**
 * @param {Partition} partition
 * @param {number | null} minInSync
 * @returns {{tone: "" | "warn" | "bad", text: string}}
 */
function healthOf({ leader, replicas, in_sync_replicas: inSync }, minInSync) {
  const count = `${inSync.length} of ${replicas.length} in sync`;
  if (leader < 0) {
    return { tone: "bad", text: "no leader" };
  }
  if (minInSync !== null && inSync.length < minInSync) {
    return { tone: "bad", text: `${count}: too few` };
  }
  return { tone: inSync.length < replicas.length ? "warn" : "", text: count };
}

/**
 * @param {number} broker
 * @param {Partition} partition
 * @returns {HTMLElement}
 */
function drawReplica(broker, { leader, in_sync_replicas: inSync }) {
  let state = "out of sync";
  if (broker === leader) {
    state = "leader";
  } else if (inSync.includes(broker)) {
    state = "in sync";
  }
  const label = `Broker ${broker}: ${state}`;
  return element("span", { class: "replica", "data-state": state, role: "img", "aria-label": label, title: label }, String(broker));
}

/** @returns {HTMLElement} */
function drawLegend() {
  const legend = element("p", { class: "legend hint", "aria-hidden": "true" }, "Brokers, by id:");
  for (const state of ["leader", "in sync", "out of sync"]) {
    const sample = element("span", { class: "replica", "data-state": state });
    legend.append(" ", element("span", {}, sample, ` ${state}`));
  }
  return legend;
}

/**
 * @param {Report} report
 * @returns {HTMLElement}
 */
function drawLevels(report) {
  const rows = levels.flatMap((level) => {
    const description = element("dd", {}, report.durability[level], " ");
    if (level === report.default_acks) {
      description.append(element("span", { class: "tag info" }, "default"));
    }
    if (levels.indexOf(level) < levels.indexOf(report.min_acks)) {
      description.append(element("span", { class: "tag bad" }, "not allowed on this topic"));
    }
    return [element("dt", {}, `acks=${level}`), description];
  });
  return element("dl", { class: "levels" }, ...rows);
}
