// Opens the console in headless Chromium, and has the steps that the scenarios share.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

/** Only a failing test waits this long. */
const patienceMs = 60_000;

/** The browser resolves no name and uses no proxy, so it reaches only 127.0.0.1. */
const chromiumArguments = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** The address of the console, and the proxy's own. They differ behind an ingress. */
export const { CONSOLE_URL: consoleURL, PROXY_URL: proxyURL } = process.env;

/**
 * Runs a scenario on a new page. It fails if the page breaks its Content-Security-Policy, has a script
 * error, opens a dialog, or asks for anything that is not below the console's address.
 */
export async function withConsole(scenario, contextOptions = {}) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: chromiumArguments });
  const page = await browser.newPage({ locale: "en-GB", timezoneId: "UTC", ...contextOptions });
  page.setDefaultTimeout(patienceMs);
  const mistakes = watchForMistakes(page);
  try {
    await page.goto(consoleURL);
    await scenario(page, mistakes);
    assert.deepEqual(mistakes, []);
  } catch (error) {
    console.error("The page's mistakes:", mistakes, "\nThe page shows:\n", await page.locator("body").innerText());
    throw error;
  } finally {
    await browser.close();
  }
}

function watchForMistakes(page) {
  const mistakes = [];
  page.on("pageerror", (error) => mistakes.push(`script error: ${error.message}`));
  page.on("dialog", (dialog) => mistakes.push(`dialog: ${dialog.message()}`));
  page.on("console", (message) => {
    // Chromium reports a violation of the policy here. It also reports each 4xx and 5xx, which are expected.
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) {
      mistakes.push(`console: ${message.text()}`);
    }
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(consoleURL)) {
      mistakes.push(`request: ${request.url()}`);
    }
  });
  return mistakes;
}

/** Waits until a visible element that the selector finds has a text. */
export async function see(page, selector, text) {
  await page.locator(selector).filter({ hasText: text, visible: true }).first().waitFor();
}

/** Fills in the form. A field that is not named keeps its content. */
export async function fillForm(page, { key, format, value, headers, partition, idempotencyKey, acks, deadline }) {
  const isFolded = await page.getByLabel("Partition", { exact: true }).isHidden();
  if (isFolded && (headers ?? partition ?? idempotencyKey) !== undefined) {
    await page.getByText("Headers, partition and Idempotency-Key").click();
  }
  const texts = { "Record key": key, "Value": value, "Headers, one on each line": headers, "Partition": partition, "Idempotency-Key": idempotencyKey, "Deadline in ms": deadline };
  for (const [name, text] of Object.entries(texts)) {
    if (text !== undefined) {
      await page.getByRole("textbox", { name, exact: true }).fill(text);
    }
  }
  if (format !== undefined) {
    await page.getByLabel("Value format").selectOption(format);
  }
  if (acks !== undefined) {
    await page.getByRole("radio", { name: acks, exact: true }).check();
  }
}

/** Sends a record, checks its outcome, and returns the explanation. The deadline is long unless one is given. */
export async function send(page, fields, wantOutcome) {
  await fillForm(page, { deadline: "30000", ...fields });
  await page.getByRole("button", { name: "Send" }).click();
  const outcome = await page.locator("#answer .outcome").innerText();
  const explanation = await page.locator("#answer").innerText();
  assert.equal(outcome, wantOutcome, explanation);
  return explanation;
}

/** Returns one field of each record that is shown, newest first. */
export function shownFields(page, field) {
  return page.locator(`.record [data-field="${field}"] code`).allTextContents();
}

export async function openTopic(page, name) {
  await page.getByLabel("Find or open a topic").fill(name);
  await page.keyboard.press("Enter");
  await see(page, "h1", name);
}

/** Chooses a fault, and waits until the proxy has confirmed it. */
export async function chooseFault(page, label) {
  await page.getByRole("radio", { name: label }).check();
  await page.getByText("The fault is being changed.").waitFor({ state: "hidden" });
  assert.equal(await page.locator("#fault-problem").textContent(), "");
}

/** Calls the proxy directly, as another client would. */
export async function callProxy(method, path, body) {
  const response = await fetch(proxyURL + path, { method, body });
  assert.ok(response.ok, await response.text());
}
