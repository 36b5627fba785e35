// A proxy without --dev and --consume has no fault switch and no stream, and the page says why.
// It still shows records if $READ_BACK is "true".

import assert from "node:assert/strict";

import { openTopic, see, send, withConsole } from "./browser.js";

await withConsole(async (page) => {
  await see(page, "#stream-note", "--consume");
  assert.ok(await page.locator("#faults").isHidden());
  assert.equal(await page.locator(".partition").count(), 2);
  assert.equal(await page.getByRole("img", { name: /leader/ }).count(), 2);

  await send(page, { value: '"plain"' }, "written");
  if (process.env.READ_BACK === "true") {
    await see(page, ".record", "plain");
    await see(page, "#history-note", "Press Refresh");
  }

  await openTopic(page, "missing");
  await see(page, "#report", "The topic does not exist");
  assert.ok(await page.locator("#first-record").isHidden());
  assert.match(await send(page, {}, "not_written"), /unknown_topic/);
});
