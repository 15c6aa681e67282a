// Reads the pages that `tests/e2e/page.rs` has written into `target` in the working folder.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

/** @typedef {Record<"id" | "file" | "original" | "replacement" | "verdict" | "stage", string>} Entry */

/** @type {{mutants: Entry[], summary: Record<string, number>}} */
const { mutants, summary } = JSON.parse(readFileSync("target/peaberry/report.json", "utf8"));
const boundary = /** @type {Entry} */ (mutants.find((it) => it.replacement === "age > 18"));
const MARKUP = "</script><img src=x onerror=alert(1)>";
const FILES = '[aria-label="Files"] tbody a';
const browser = await launch();
// The tests share a tab, since opening one takes longer than most of them.
const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
after(() => browser.close());

/**
 * Also checks that the page throws nothing, takes no text for markup and stays in its folder.
 * @param {string} name
 * @param {string} folder
 * @param {string} hash
 * @param {() => Promise<void>} body
 */
function onPage(name, folder, hash, body) {
  test(name, async (context) => {
    await page.goto("about:blank");
    await page.setViewportSize({ width: 1280, height: 720 });
    const base = pathToFileURL(`target/${folder}/`).href;
    /** @type {string[]} */
    const faults = [];
    context.after(() => page.removeAllListeners("pageerror").removeAllListeners("request"));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (it) => it.url().startsWith(base) || faults.push(it.url()));
    await page.goto(`${base}index.html${hash}`);
    await body();
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(faults, []);
  });
}

/** Waits until the texts of the matching elements, joined by the separator, are as expected.
 * @param {string} selector @param {string | RegExp} expected */
async function shows(selector, expected, separator = "|") {
  const read = async () => (await page.locator(selector).allTextContents()).join(separator);
  const fits = (/** @type {string} */ text) =>
    typeof expected === "string" ? text === expected : expected.test(text);
  const deadline = Date.now() + 20_000;
  while (!fits(await read())) {
    assert.ok(Date.now() < deadline, `${selector} shows ${await read()}\nand not ${expected}`);
    await page.waitForTimeout(20);
  }
}

/** @param {(entry: Entry) => boolean} fits */
const count = (fits) => mutants.filter(fits).length;

onPage("the overview has the scores, the steps and what was left out", "peaberry", "", async () => {
  const scores = [summary.score, summary.weak_score, summary.score_with_suggestions];
  await shows(".figure", scores.map((it) => `${(Math.floor(it * 10) / 10).toFixed(1)}%`).join("|"));
  const unreached = count((it) => it.stage === "unreached");
  const passed = [mutants.length - unreached, summary.killed, summary.killed, summary.killed];
  await shows(".passed", passed.join("|"));
  await shows(".left-out details", /fail with no mutant.*ATest#broken/s);
  await page.click(`text=${unreached} not reached`);
  await shows(".mutants .stage", " not reached".repeat(unreached), "");
});

onPage("files come weakest first, and can be sorted and searched", "peaberry", "", async () => {
  await shows(FILES, "Z.java|A.java");
  await page.click("th >> text=Survived");
  await shows(FILES, "A.java|Z.java");
  await page.keyboard.press("/");
  await page.keyboard.type("p/z");
  await shows(FILES, "Z.java");
});

onPage("stages that are not known are not claimed", "unexplained", "", async () => {
  await shows(".flow a.uncertain", "1 reached, then unknown|1 infected, then unknown");
  await shows(".passed", /^\d+\|\d+ or more\|\d+ or more\|\d+$/);
  await shows(".card footer", /peaberry explain/);
});

onPage(
  "a link shows all that is known of its mutant",
  "peaberry",
  `#mutant=${boundary.id.slice(0, 8)}`,
  async () => {
    await shows(
      ".diff del, .diff ins",
      "/* é😀 ␛ */ return age >= 18;|/* é😀 ␛ */ return age > 18;",
    );
    await shows(".diff mark", ">=|>");
    await shows(".finding", /only with values for which the change makes no difference/);
    await shows('[aria-label="Specification"] dd', /age == 18/);
    await shows('[aria-label="Reached by"]', /ATest#adults/);
    await shows(".current .keyword", "return");
    await page.click("text=Copy test");
    await shows('[aria-label="Suggested test"] button', "Copied");
    assert.match(
      await page.evaluate(() => navigator.clipboard.readText()),
      /@Test.*isAdult\(18\)/s,
    );
  },
);

onPage("every mutant is on its exact span", "peaberry", "", async () => {
  assert.ok(mutants.some((it) => it.original.includes("\r\n")));
  for (const { id, file, original } of mutants) {
    await page.evaluate((hash) => location.assign(hash), `#file=${file}&mutant=${id}`);
    await shows(".identity code", id);
    const lines = original.replace("\x1b", "␛").split(/\r?\n\s*/);
    await shows("mark.selected", lines.join(""), "");
  }
});

onPage("spans may overlap, be empty and cover lines", "spans", "", async () => {
  await shows('[aria-label="Modules"] tbody a', /onerror/);
  await page.click(`[aria-label="Modules"] tbody a:has-text("onerror")`);
  await shows(FILES, /^script><img[^|]*$/);
  await page.click(FILES);
  await shows(".line code", "one two three|four|five");
  const expected = [
    ["one two", "X three"],
    ["two three", "one X"],
    ["", "one Xtwo three"],
    ["threefourfi", "one two Xve"],
    ["", "fiveX"],
  ];
  for (const [at, [marked, mutated]] of expected.entries()) {
    await page.evaluate(
      (id) => location.assign(`${location.hash.split("&mutant")[0]}&mutant=${id}`),
      `span${at}`,
    );
    await shows(".diff ins", mutated);
    await shows("mark.selected", marked, "");
    assert.equal(await page.locator("mark.gap.selected").count(), marked ? 0 : 1);
  }
  await shows('[aria-label="Killed by"] li', `T#${MARKUP}`);
  for (const id of ["span0", "span1", "span0"]) {
    await page.click('mark:text-is("two")');
    await shows(".identity code", id);
  }
});

onPage(
  "filters and search narrow the list, and carry over to the source",
  "peaberry",
  "#view=mutants",
  async () => {
    const extent = (/** @type {number} */ shown) =>
      shows("#view [role=status]", `${shown} of ${mutants.length} mutants`);
    await extent(mutants.length);
    await page.click(".toggles button:has-text('Survived')");
    await extent(summary.survived);
    await page.selectOption("[name=operator]", "math-operator");
    await shows(".mutants tbody td:last-child", "Z.java:2Z#twice");
    await page.fill("#view input", "isadult");
    await extent(0);
    await page.selectOption("[name=operator]", "");
    await extent(1);
    await page.click(".mutants a");
    await shows(".identity code", boundary.id);
    await shows(".pill", "1");
    await page.goBack();
    await extent(1);
  },
);

onPage("the keys alone lead everywhere", "peaberry", "", async () => {
  for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
  await shows("#view h1", "A.java");
  await page.keyboard.press("j");
  await shows('[aria-label="Killed by"] li', "ATest#adds");
  await page.keyboard.press("j");
  await shows(".panel header small", /^2 of/);
  await page.keyboard.press("k");
  await shows(".panel header small", /^1 of/);
  await page.keyboard.press("n");
  await shows(".identity code", boundary.id);
  await page.keyboard.press("Escape");
  await shows(".identity", "");
  await page.keyboard.press("Escape");
  await page.waitForSelector(FILES);
  await page.keyboard.press("?");
  await page.waitForSelector("dialog");
});

onPage("the theme follows the system until one is chosen", "peaberry", "", async () => {
  const colour = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await colour();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await colour(), light);
  await page.keyboard.press("t");
  await page.reload();
  assert.equal(await colour(), light);
});

onPage("no view is wider than a phone", "peaberry", "", async () => {
  await page.setViewportSize({ width: 360, height: 700 });
  for (const [hash, part] of [
    ["#", FILES],
    ["#view=mutants", ".mutants"],
    [`#mutant=${boundary.id}`, ".diff"],
  ]) {
    await page.evaluate((it) => location.assign(it), hash);
    await page.waitForSelector(part);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 360, hash);
  }
});

onPage("a long list comes in batches, and a search covers all of it", "many", "", async () => {
  assert.equal(await page.locator(FILES).count(), 50);
  await page.click("text=Show more (70 left)");
  assert.equal(await page.locator(FILES).count(), 120);
  await page.keyboard.press("m");
  await shows("#view .more", "Show more (20 left)");
  await page.fill("#view input", "F99.java");
  await shows(".mutants tbody td:last-child", /^F99.java[^|]*$/);
});

onPage("a part of a run says so", "partial", "", async () => {
  await shows("#overview > .notice", /shard 2 of 4.*drew 20 of 1,500 mutants. With 95%/);
  await shows(".left-out li", `${MARKUP}|p.ATest#broken|Made.java`);
});

onPage("an empty run has no score", "empty", "", async () => {
  await shows("#overview > .notice", /^No mutants.*since commit 0123456789,/);
  await shows(".figure, .flow, table", "");
});

onPage("a stale link says so", "peaberry", "#mutant=zzz", async () => {
  await shows("[role=alert]", /no mutant zzz/);
});

cpSync("target/peaberry/index.html", "target/alone/index.html");
onPage(
  "without its data the page keeps the overview and names the remedy",
  "alone",
  "",
  async () => {
    await page.click(FILES);
    await shows("[role=alert]", /Keep the folder "page" beside index.html/);
  },
);

test("the page works when served from a folder of artifacts", async (context) => {
  const server = createServer((request, response) => response.end(readFileSync(`.${request.url}`)));
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  context.after(() => server.close().closeAllConnections());
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await page.goto(`http://127.0.0.1:${port}/target/peaberry/index.html#mutant=${boundary.id}`);
  await shows(".diff ins", /é😀.*age > 18/);
});
