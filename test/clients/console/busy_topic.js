// The list of records stays bounded on a busy topic, and can be paused.

import assert from "node:assert/strict";

import { callProxy, see, shownFields, withConsole } from "./browser.js";

function numbers(from, count) {
  return Array.from({ length: count }, (_, i) => from + i);
}

function write(values) {
  return callProxy("POST", "/topics/orders/events", JSON.stringify(values));
}

async function assertShows(page, values) {
  await see(page, ".record", `offset ${values.at(-1)}`);
  assert.deepEqual(await shownFields(page, "value"), values.map(String).reverse());
}

await write(numbers(0, 50));

await withConsole(async (page) => {
  await assertShows(page, numbers(30, 20));
  await write(numbers(50, 19_950));
  await assertShows(page, numbers(19_900, 100));

  const streamEnded = page.waitForEvent("requestfailed");
  await page.getByRole("button", { name: "Pause" }).click();
  await streamEnded;
  await write([20_000]);
  await assertShows(page, numbers(19_900, 100));

  await page.getByRole("button", { name: "Resume" }).click();
  await assertShows(page, numbers(19_981, 20));
});
