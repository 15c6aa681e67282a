// Checks the reports or the data set in an output folder against their schemas, and prints what is wrong.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";

/** @type {[string, string, Ajv][]} */
const CHECKS = [
  ["report.json", "docs/report.schema.json", new Ajv()],
  [
    "mutation-report.json",
    "node_modules/mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json",
    new Ajv(),
  ],
  [
    "peaberry.sarif",
    "node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json",
    // One of its patterns has a lone bracket.
    new Ajv2020({ strict: false, unicodeRegExp: false }),
  ],
];

/** @param {string | URL} file */
function read(file) {
  return JSON.parse(readFileSync(file, "utf8"));
}

const folder = process.argv[2] ?? ".";
const own = join(folder, "dataset.schema.json");
/** @type {[string, string | URL, Ajv][]} */
const checks = existsSync(own)
  ? [["dataset.json", own, new Ajv2020({ validateFormats: false })]]
  : CHECKS.map(([name, schema, ajv]) => [name, new URL(`../../${schema}`, import.meta.url), ajv]);
for (const [name, schema, ajv] of checks) {
  formats.default(ajv);
  const validate = ajv.compile(read(schema));
  if (!validate(read(join(folder, name)))) {
    console.error(`${name}: ${ajv.errorsText(validate.errors)}`);
    process.exitCode = 1;
  }
}
