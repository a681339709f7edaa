import fc from "fast-check";
import { expect, test } from "vitest";
import { anyRuns, repeat, reportOf } from "../../commands/report/histories.fixture.ts";
import { reportPage } from "./page.tsx";
import { reportText } from "./text.ts";

test("no history leaves a hole in the text or the page", () => {
  const property = fc.property(anyRuns, (runs) => {
    const report = reportOf(runs, { cpuPrice: 1 });
    expect(reportText(report) + reportPage(report)).not.toMatch(/NaN|undefined|Infinity|\[object/);
  });
  fc.assert(property, { seed: 1, numRuns: 40, examples: [[[]]] });
});

test("the headline says what its shares leave out", () => {
  const text = reportText(
    reportOf([{ outcome: "unknown" }, { outcome: "failed", limitSeconds: 3600 }]),
  );
  expect(text.replaceAll("\n", " ")).toMatch(/50% .* no outcome .* 50% .* ended at the time limit/);
});

test("long names that differ at the end can be told apart", () => {
  const runs = repeat(2, (index) => ({ name: `${"pipeline:".repeat(9)}step${index}` }));
  expect(reportText(reportOf(runs))).toMatch(/….*step0 .*\n.*….*step1 /);
});
