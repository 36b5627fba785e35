// The page does not go on showing records that Kafka no longer has.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";

import { consoleURL, proxyURL, see, shownFields, withConsole } from "./browser.js";

const secondProxyURL = process.env.SECOND_PROXY_URL;

/** The values that the Go test has written to the topic orders of each proxy, newest first. */
const firstLog = ['"a1"', '"a0"'];
const secondLog = ['"b2"', '"b1"', '"b0"'];

/** The proxy to which the relay passes the browser's requests. */
let target = proxyURL;

const relay = createServer((request, response) => {
  const { method, headers } = request;
  const forwarded = forward(target + request.url, { method, headers, agent: false }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers);
    answer.pipe(response);
  });
  forwarded.on("error", () => response.destroy());
  response.on("close", () => forwarded.destroy());
  request.pipe(forwarded);
});
relay.listen(new URL(consoleURL).port, "127.0.0.1");
await once(relay, "listening");

/** To the browser, this looks like a restart of ackgate. */
function switchTo(url) {
  target = url;
  relay.closeAllConnections();
}

async function assertShows(page, newestFirst) {
  for (const value of newestFirst) {
    await see(page, ".record", value);
  }
  assert.deepEqual(await shownFields(page, "value"), newestFirst);
}

await withConsole(async (page) => {
  await assertShows(page, firstLog);

  // The second proxy's topic is longer, so it would accept the id of the last event.
  switchTo(secondProxyURL);
  await assertShows(page, secondLog);
  await see(page, "#topic-list", "only-in-second");

  // From here on, the page takes the proxies for ones without --dev, whose logs outlast a restart.
  await page.route(/dev\/fault$/, (route) => route.fulfill({ status: 404 }));
  await page.reload();
  await assertShows(page, secondLog);

  // The stream reports that the shorter log was truncated.
  switchTo(proxyURL);
  await see(page, "#history-note", "no longer has some records");
  await assertShows(page, firstLog);

  // The stream cannot tell that a longer log is another one, so the user must press Refresh.
  switchTo(secondProxyURL);
  await see(page, ".record", "b2");
  await page.getByRole("button", { name: "Refresh" }).click();
  await assertShows(page, secondLog);

  await fetch(`${secondProxyURL}/topics/orders`, { method: "DELETE" });
  await see(page, "#no-records", "The topic does not exist");
});
relay.close();
relay.closeAllConnections();
