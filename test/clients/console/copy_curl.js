// The Copy button puts the curl command on the clipboard. Where the page has no clipboard, it selects the command.

import assert from "node:assert/strict";

import { fillForm, see, withConsole } from "./browser.js";

const clipboardRights = { permissions: ["clipboard-read", "clipboard-write"] };

await withConsole(async (page) => {
  await fillForm(page, { value: '"to be copied"' });
  await see(page, "#curl", "to be copied");
  const command = await page.locator("#curl").textContent();

  await page.getByRole("button", { name: "Copy" }).click();
  await see(page, "#curl-note", "The command was copied.");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, command);

  // A page that is served over plain HTTP from another machine has no navigator.clipboard.
  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await page.getByRole("button", { name: "Copy" }).click();
  await see(page, "#curl-note", "The command is selected");
  const selected = await page.evaluate(() => getSelection().toString());
  assert.equal(selected, command);
}, clipboardRights);
