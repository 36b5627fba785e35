// The console works at an address with a prefix and no final slash, and does not trust an ingress's errors.

import assert from "node:assert/strict";

import { consoleURL, see, send, withConsole } from "./browser.js";

const writes = /timeout_ms/;

await withConsole(async (page) => {
  await see(page, "#stream-state", "Live");
  await send(page, { value: '"answered"' }, "written");
  await see(page, ".record", "answered");
  await see(page, "#curl", `${consoleURL}/topics/orders/records`);

  // Both of these records are written, and their answers are lost.
  await page.route(writes, async (route) => {
    await route.fetch();
    await route.fulfill({ status: 503, contentType: "text/html", body: "<h1>Service Unavailable</h1>" });
  }, { times: 1 });
  assert.match(await send(page, { value: '"replaced"' }, "unknown"), /load balancer/);

  await page.route(writes, async (route) => {
    await route.fetch();
    await route.abort();
  }, { times: 1 });
  assert.match(await send(page, { value: '"cut off"' }, "unknown"), /No answer came/);

  await page.goto(`${consoleURL}/`);
  await see(page, ".record", "cut off");
});
