// A record's text reaches Kafka and the page unchanged, also by way of the curl command.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { callProxy, see, send, shownFields, withConsole } from "./browser.js";

const { MARKUP: markup, NUMBERS: numbers } = process.env;

async function runShownCurl(page) {
  const command = await page.locator("#curl").textContent();
  execFileSync("sh", ["-c", command], { env: { PATH: process.env.PATH } });
}

async function assertShowsExactly(page) {
  await see(page, ".record", "offset 3");
  assert.deepEqual(await shownFields(page, "value"), [numbers, numbers, markup, markup]);
  assert.deepEqual(await shownFields(page, "key"), Array(4).fill(markup));
  assert.deepEqual(await shownFields(page, "header"), Array(4).fill(`<b>name</b>: ${markup}`));
  assert.equal(await page.locator("main :is(img, script, b)").count(), 0);
}

await withConsole(async (page, mistakes) => {
  await send(page, { key: markup, format: "Text", value: markup, headers: `<b>name</b>: ${markup}` }, "written");
  await runShownCurl(page);
  await send(page, { format: "JSON", value: `\n${numbers}\n` }, "written");
  await runShownCurl(page);
  await assertShowsExactly(page);

  // After a reload the records come from a read, and not from the stream.
  await page.reload();
  await assertShowsExactly(page);

  await callProxy("POST", "/topics/orders/records", '[{"key_base64": "/w==", "value_base64": "/v8="}, {"key": "gone", "value": null}]');
  await see(page, ".record", "tombstone");
  await see(page, '[data-field="key"]', "base64/w==");
  await see(page, '[data-field="value"]', "base64/v8=");

  // A control character is named and not obeyed, and a long text is cut between two characters.
  const longStart = "x".repeat(1999);
  const oddRecords = [{ value_text: "\u0007".repeat(1000) }, { key: "", value_text: "\u202e12\u0000\n\tשלום" }, { value_text: `${longStart}😀` }];
  await callProxy("POST", "/topics/orders/records", JSON.stringify(oddRecords));
  await see(page, ".record", longStart);
  await see(page, '[data-field="key"]', "empty");
  const [longValue, controlValue, onlyControls] = await shownFields(page, "value");
  assert.equal(await page.getByText("the rest is not shown").count(), 2);
  assert.equal(longValue, longStart);
  assert.equal(onlyControls, "<U+0007>".repeat(250));
  assert.equal(controlValue, "<U+202E>12<U+0000>\n\tשלום");

  // The policy would stop a script that tried to make markup, and these tests would notice the attempt.
  const violation = page.waitForEvent("console");
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = "<b>markup</b>")), /TrustedHTML/);
  await violation;
  assert.match(mistakes.pop(), /TrustedHTML/);
});
