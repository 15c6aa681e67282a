// Prints how long a reader waits for each view of the page whose path is given.

import { pathToFileURL } from "node:url";
import { launch } from "../../tests/page/browser.js";

const browser = await launch();
const page = await browser.newPage();

/** Counts until the result is painted.
 * @param {string} what @param {() => Promise<unknown>} act @param {string} result a selector */
async function time(what, act, result) {
  const start = performance.now();
  await act();
  await page.waitForSelector(result);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  console.log(`${(performance.now() - start).toFixed(0).padStart(6)} ms  ${what}`);
}

const file = '[aria-label="Files"] tbody a';
await time("a usable overview", () => page.goto(pathToFileURL(process.argv[2]).href), file);
await time("the weakest file", () => page.click(file), ".line mark");
await time("a mutant", () => page.keyboard.press("j"), ".diff");
await time("the list of all mutants", () => page.keyboard.press("m"), ".mutants tbody a");
await time(
  "a search in it",
  () => page.fill("#view input", "no-such-text"),
  ".mutants + div .empty",
);
await browser.close();
