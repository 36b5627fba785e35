// A record that has a schema is shown as JSON, and one that cannot be decoded is shown with the reason.

import assert from "node:assert/strict";

import { callProxy, see, withConsole } from "./browser.js";

const schema = JSON.stringify({ type: "record", name: "Order", fields: [{ name: "id", type: "long" }] });
const registration = await fetch(`${process.env.REGISTRY_URL}/subjects/orders-value/versions`, {
  method: "POST",
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify({ schema }),
});
assert.ok(registration.ok, await registration.text());
await callProxy("POST", "/topics/orders/records?value_schema=latest", '{"value": {"id": 9007199254740993}}');

await withConsole(async (page) => {
  await see(page, '[data-field="value"]', 'schema 1{"id":9007199254740993}');

  // These bytes name the schema with the id 99, which the registry does not have.
  await callProxy("POST", "/topics/orders/records", '{"value_base64": "AAAAAGMC"}');
  await see(page, '[data-field="error"]', "99");
});
