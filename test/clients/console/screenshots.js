// Takes pictures of the console, wide and narrow and light and dark, into the folder $SCREENSHOTS.
// It fails if the page is ever wider than its window.

import assert from "node:assert/strict";
import { join } from "node:path";

import { callProxy, chooseFault, openTopic, see, send, withConsole } from "./browser.js";

const wide = { width: 1280, height: 800 };
const narrow = { width: 360, height: 740 };

await withConsole(async (page) => {
  async function takePictures(name) {
    for (const [size, viewport] of Object.entries({ wide, narrow })) {
      await page.setViewportSize(viewport);
      const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
      assert.ok(overflow <= 0, `the ${size} page is ${overflow} pixels too wide`);
      for (const colorScheme of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme });
        const path = join(process.env.SCREENSHOTS, `${name}-${size}-${colorScheme}.png`);
        await page.screenshot({ path, fullPage: true, caret: "initial" });
      }
    }
    await page.setViewportSize(wide);
  }

  await see(page, "#first-record", "Send");
  await takePictures("empty");

  await callProxy("PUT", "/topics/orders", '{"partitions": 2}');
  await callProxy("PUT", "/topics/payments", "{}");
  await callProxy("PUT", "/topics/shipments", "{}");
  await page.getByRole("button", { name: "Refresh" }).click();
  await see(page, "#stream-state", "Live");
  await send(page, { key: "ada", value: '{"order": 1041, "total": 12.50}' }, "written");
  await send(page, { key: "grace", value: '{"order": 1042, "total": 80.00}' }, "written");
  await see(page, ".record", "1042");
  await takePictures("written");

  await chooseFault(page, "Too few in-sync replicas");
  await send(page, { key: "linus", value: '{"order": 1043, "total": 7.25}', deadline: "3000" }, "not_written");
  await takePictures("not-written");

  await chooseFault(page, "Loses acknowledgements");
  await send(page, { deadline: "3000" }, "unknown");
  await see(page, ".record", "1043");
  await takePictures("unknown");

  await chooseFault(page, "None");
  await openTopic(page, "long".repeat(60));
  await send(page, { key: "k".repeat(300), value: `"${"v".repeat(3000)}"`, headers: "trace: a1" }, "written");
  await see(page, ".record", "the rest is not shown");
  await takePictures("long");
});
