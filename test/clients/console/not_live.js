// Once any answer says that Kafka cannot be reached, the page stops saying "Live". It does not wait for
// the proxy to close the stream. The broker here is healthy, so the proxy never would.

import { callProxy, see, send, withConsole } from "./browser.js";

const outage = { status: 503, json: { code: "kafka_unavailable", detail: "Kafka cannot be reached" } };

await withConsole(async (page) => {
  await send(page, { value: '"before"' }, "written");
  await see(page, "#stream-state", "Live");

  await page.route(/topics\/orders/, (route) => route.fulfill(outage));
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await see(page, "#stream-note", "Kafka cannot be reached");
  await see(page, "#stream-state", "Reconnecting");
  await see(page, ".record", "before");

  await callProxy("POST", "/topics/orders/records", '{"value": "meanwhile"}');
  await page.unrouteAll();
  await see(page, ".record", "meanwhile");
  await see(page, "#stream-state", "Live");
});
