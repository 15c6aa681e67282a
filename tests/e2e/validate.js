// Checks the reports in some output folders against their schemas, and prints what is wrong.
import { readFileSync } from "node:fs";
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

for (const [name, schema, ajv] of CHECKS) {
  formats.default(ajv);
  const validate = ajv.compile(read(new URL(`../../${schema}`, import.meta.url)));
  for (const folder of process.argv.slice(2)) {
    if (!validate(read(join(folder, name)))) {
      console.error(`${name}: ${ajv.errorsText(validate.errors)}`);
      process.exitCode = 1;
    }
  }
}
