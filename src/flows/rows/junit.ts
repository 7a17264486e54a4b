import type { RowResult } from "./journal.ts";

/** XML 1.0 has no way to write most control characters. */
const xml = (text: string) =>
  text
    .toWellFormed()
    .replace(/[^\P{Cc}\t\n]|[\ufffe\uffff]/gu, "\ufffd")
    .replace(/[&<>"\t\n]/g, (character) => `&#${character.charCodeAt(0)};`);

/** One test case for each row. A halt is a failure, and a row whose outcome is not known is an error. */
export function junitReport(flow: string, results: RowResult[]): string {
  const seconds = (some: RowResult[]) => some.reduce((sum, { elapsed_ms = 0 }) => sum + elapsed_ms, 0) / 1000;
  const cases = results.map((result) => {
    const { row, status, error = status, outputs = {}, image } = result;
    const fault =
      status === "done"
        ? ""
        : `<${status === "halted" ? "failure" : "error"} type="${status}" message="${xml(error)}"/>`;
    const said = [
      ...Object.entries(outputs).map(([name, value]) => `${name}: ${value}`),
      ...(image ? [`[[ATTACHMENT|${image}]]`] : []),
    ];
    const printed = said.length ? `<system-out>${xml(said.join("\n"))}</system-out>` : "";
    return `    <testcase classname="${xml(flow)}" name="${row ? `row ${row}` : xml(flow)}" time="${seconds([result])}">${fault}${printed}</testcase>`;
  });
  const failures = results.filter(({ status }) => status === "halted").length;
  const errors = results.filter(({ status }) => status !== "done").length - failures;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite name="${xml(flow)}" tests="${results.length}" failures="${failures}" errors="${errors}" time="${seconds(results)}">`,
    ...cases,
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
