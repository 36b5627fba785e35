// With clients listed, the page shows nothing without a key, and with one only what that key may see.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { fillForm, openTopic, see, send, withConsole } from "./browser.js";

const key = "the-key-of-the-shop";

async function enterKey(page, text) {
  await page.getByLabel("Key or token").fill(text);
  await page.keyboard.press("Enter");
}

async function assertShowsNoData(page) {
  await see(page, "h1", "Enter your key");
  assert.ok(await page.locator("#workspace").isHidden());
  assert.doesNotMatch(await page.content(), /shop\.|payroll|classified/);
}

await withConsole(async (page) => {
  const urls = [];
  page.on("request", (request) => urls.push(request.url()));

  await assertShowsNoData(page);
  const refusal = page.waitForResponse(/topics$/);
  await enterKey(page, "wrong");
  assert.equal(await (await refusal).headerValue("WWW-Authenticate"), 'Bearer realm="ackgate"');
  await see(page, "#key-problem", "The key was refused");
  await assertShowsNoData(page);

  await enterKey(page, key);
  await see(page, "#stream-state", "Live");
  assert.deepEqual(await page.locator("#topic-list a").allTextContents(), ["shop.orders", "shop.write-only"]);
  await send(page, { value: '"from the page"' }, "written");
  await see(page, ".record", "from the page");

  await page.getByRole("radio", { name: "Down" }).click();
  await see(page, "#fault-problem", "manage_topics");
  await page.getByRole("radio", { name: "None", checked: true }).waitFor();

  await fillForm(page, { value: '"from curl"' });
  const command = await page.locator("#curl").textContent();
  execFileSync("sh", ["-c", command], { env: { PATH: process.env.PATH, KEY: key } });
  await see(page, ".record", "from curl");

  await page.getByRole("link", { name: "shop.write-only" }).click();
  await see(page, "#stream-note", "read_topics");
  assert.equal(await page.locator(".record").count(), 0);

  await openTopic(page, "payroll");
  await see(page, "#report", "matches none of the topics or read_topics");
  assert.match(await send(page, { value: '"intruder"' }, "not_written"), /HTTP 403/);

  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie, location.href]));
  const typed = await page.locator("#key").inputValue();
  for (const place of [await page.content(), stored, typed, ...urls]) {
    assert.ok(!place.includes(key) && !place.includes("classified"), place);
  }

  // The key stops working, and nothing that was read with it stays in the page.
  await openTopic(page, "shop.orders");
  await see(page, ".record", "from curl");
  await page.route(/topics/, (route) => route.continue({ headers: { ...route.request().headers(), authorization: "Bearer revoked" } }));
  await page.getByRole("button", { name: "Refresh" }).click();
  await see(page, "#key-problem", "The key was refused");
  await assertShowsNoData(page);
  await page.unrouteAll();

  await enterKey(page, key);
  await page.getByRole("button", { name: "Forget the key" }).click();
  await assertShowsNoData(page);
});
