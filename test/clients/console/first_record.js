// A newcomer opens an empty --dev, and sends a first record with the keyboard alone.

import assert from "node:assert/strict";

import { callProxy, consoleURL, openTopic, see, send, shownFields, withConsole } from "./browser.js";

async function tabTo(page, id) {
  for (let presses = 0; presses < 30; presses++) {
    await page.keyboard.press("Tab");
    const focused = await page.evaluate(() => document.activeElement.id);
    if (focused === id) {
      return;
    }
  }
  assert.fail(`the Tab key does not reach #${id}`);
}

await withConsole(async (page) => {
  await see(page, "#first-record", "Press Send");
  await tabTo(page, "deadline");
  await page.keyboard.type("30000");
  await tabTo(page, "send");
  await page.keyboard.press("Enter");

  await see(page, "#answer", "It is in partition 0 of orders, at offset 0.");
  await see(page, ".record", '{"n":1}');
  await see(page, "#topic-list a[aria-current]", "orders");
  await see(page, "#report", "Survives nothing for certain");
  await page.getByRole("img", { name: "Broker 0: leader" }).waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.id), "send");
  assert.ok(await page.locator("#first-record").isHidden());

  await see(page, "#stream-state", "Live");
  await callProxy("POST", "/topics/orders/records", '{"value": "from another client"}');
  await see(page, ".record", "from another client");

  assert.match(await send(page, { value: "2", acks: "1" }, "written"), /The leader has the record/);
  assert.match(await send(page, { value: "3", acks: "0" }, "sent"), /HTTP 202/);
  await see(page, ".record", "offset 3");
  const newestFirst = ["3", "2", '"from another client"', '{"n":1}'];
  assert.deepEqual(await shownFields(page, "value"), newestFirst);

  // Neither the page nor the proxy lets a mistake through.
  assert.match(await send(page, { acks: "all", partition: "7" }, "not_written"), /Correct the cause/);
  await page.getByRole("textbox", { name: "Value", exact: true }).fill('1, "partition": 0');
  await page.getByRole("button", { name: "Send" }).click();
  await see(page, "#form-problem", "The value is not JSON");

  await page.reload();
  await see(page, ".record", "offset 3");
  assert.deepEqual(await shownFields(page, "value"), newestFirst);

  // The user creates a topic in a terminal, and comes back to the page.
  await openTopic(page, "payments");
  await see(page, "#no-records", "The topic does not exist");
  await callProxy("POST", "/topics/payments/records", '{"value": "from a terminal"}');
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await see(page, ".record", "from a terminal");

  // A mistyped link opens no other topic in its place.
  await page.goto(`${consoleURL}/#payments,`);
  await page.reload();
  await see(page, "#topic-list", "payments");
  assert.ok(await page.getByRole("button", { name: "Send" }).isHidden());
});
