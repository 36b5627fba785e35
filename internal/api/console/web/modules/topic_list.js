// Draws the list of topics, and lets the user open one. The open topic is the fragment of the page's
// address, so a reload keeps it and a link can name it.

import { element, find } from "./dom.js";

const maxTopics = 200;

const nameField = find("topic-name", HTMLInputElement);
const list = find("topic-list", HTMLElement);
const note = find("topics-note", HTMLElement);

/** @type {string[]} */
let topics = [];

/** The topic that the list marks as open. */
let drawnAsOpen = "";

/** Why the list is empty or out of date. */
let explanation = "";

/** Makes the field that finds and opens topics work. */
export function startTopicList() {
  nameField.addEventListener("input", () => {
    const isLegal = isTopicName(nameField.value.trim());
    nameField.setCustomValidity(isLegal ? "" : "A topic's name has 1 to 249 ASCII letters, digits, dots, underscores and hyphens.");
    draw();
  });
  find("topic-form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    location.hash = nameField.value.trim();
    nameField.value = "";
    draw();
  });
  window.addEventListener("hashchange", draw);
}

/**
 * Returns the topic that the page's address names, or "" if it names none.
 * @returns {string}
 */
export function topicInAddress() {
  const name = location.hash.slice(1);
  return isTopicName(name) ? name : "";
}

/** @param {string[]} names */
export function showTopics(names) {
  const hasChanged = names.join() !== topics.join() || drawnAsOpen !== topicInAddress();
  topics = names;
  explanation = names.length === 0 ? "There are no topics to show." : "";
  // Drawing the links again would take the keyboard's focus from one of them.
  if (hasChanged) {
    draw();
  } else {
    drawNote();
  }
}

/** @param {string} reason Why the list could not be read. */
export function showTopicsFailure(reason) {
  explanation = `The topics could not be listed. ${reason}`;
  drawNote();
}

/**
 * Reports whether Kafka allows a name. Such a name needs no escaping in a URL, and cannot lead to another path.
 * @param {string} name
 * @returns {boolean}
 */
function isTopicName(name) {
  return /^[\w.-]{1,249}$/.test(name) && name !== "." && name !== "..";
}

/** @returns {string[]} */
function matchingTopics() {
  const filter = nameField.value.trim().toLowerCase();
  return topics.filter((name) => name.toLowerCase().includes(filter));
}

function draw() {
  drawnAsOpen = topicInAddress();
  list.replaceChildren(...matchingTopics().slice(0, maxTopics).map(drawTopic));
  drawNote();
}

function drawNote() {
  const leftOut = matchingTopics().length - maxTopics;
  const limit = leftOut > 0 ? `${leftOut} more are not shown. Type a part of a name to find one.` : "";
  note.textContent = `${explanation} ${limit}`.trim();
}

/**
 * @param {string} name
 * @returns {HTMLElement}
 */
function drawTopic(name) {
  const link = element("a", { href: `#${name}` }, name);
  if (name === topicInAddress()) {
    link.setAttribute("aria-current", "true");
  }
  return element("li", {}, link);
}
