// Each fault of the in-memory broker gives the outcome that the switch says it will.

import assert from "node:assert/strict";

import { chooseFault, see, send, shownFields, withConsole } from "./browser.js";

/** A write that meets a fault lasts until its deadline. This leaves a busy machine time to reach the broker. */
const deadline = "3000";

await withConsole(async (page) => {
  await send(page, { value: '"healthy"' }, "written");
  await see(page, "#stream-state", "Live");

  await chooseFault(page, "Down");
  assert.match(await send(page, { value: '"down"', deadline }, "not_written"), /safe to send the record again/);
  await see(page, "#stream-state", "Reconnecting");

  await chooseFault(page, "Too few in-sync replicas");
  await page.getByRole("img", { name: "Broker 2: out of sync" }).waitFor();
  await see(page, ".partition", "1 of 3 in sync: too few");
  assert.match(await send(page, { value: '"too few at all"', deadline }, "not_written"), /not_enough_replicas/);
  await send(page, { value: '"too few at 1"', acks: "1" }, "written");

  await chooseFault(page, "Loses acknowledgements");
  assert.match(await send(page, { value: '"lost ack"', acks: "all", deadline }, "unknown"), /may make a duplicate/);
  await see(page, ".record", "lost ack");

  await chooseFault(page, "None");
  await send(page, { value: '"keyed"', idempotencyKey: "k1" }, "written");
  assert.match(await send(page, {}, "written"), /This one wrote nothing/);

  await chooseFault(page, "Stalled");
  await send(page, { value: '"stalled"', idempotencyKey: "", deadline }, "unknown");

  // The stream has been broken, and has neither missed nor repeated a record.
  await see(page, ".record", "keyed");
  assert.deepEqual(await shownFields(page, "value"), ['"keyed"', '"lost ack"', '"too few at 1"', '"healthy"']);

  await page.reload();
  await page.getByRole("radio", { name: "Stalled", checked: true }).waitFor();

  // The proxy changes the fault, and its answer is lost.
  await page.route(/dev\/fault$/, async (route) => {
    await route.fetch();
    await route.abort();
  }, { times: 1 });
  await page.getByRole("radio", { name: "None" }).click();
  await see(page, "#fault-problem", "may or may not have changed");
  await page.getByRole("radio", { name: "None", checked: true }).waitFor();
});
