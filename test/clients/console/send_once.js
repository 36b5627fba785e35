// A double click, or an Enter key that is held down, sends one record. The Go test reads the topic.

import { fillForm, see, send, withConsole } from "./browser.js";

await withConsole(async (page) => {
  await send(page, { value: '"first"' }, "written");

  // The answer comes between the two clicks, as it does from a proxy that is nearby.
  await fillForm(page, { value: '"clicked"' });
  await page.getByRole("button", { name: "Send" }).click();
  await see(page, "#answer", "at offset 1.");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await fillForm(page, { value: '"held"' });
  await page.getByLabel("Record key").focus();
  await page.keyboard.down("Enter");
  await see(page, "#answer", "at offset 2.");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");

  await send(page, { value: '"last"' }, "written");
});
