import { expect, test } from "vitest";
import type { Evaluation } from "../../src/commands/evaluate/index.ts";
import { forestall } from "../cli.ts";
import { sharedPath } from "../shared.ts";

async function evaluated(path: string, ...flags: string[]): Promise<Evaluation> {
  const ended = await forestall(["evaluate", sharedPath(`traces/${path}`), "--json", ...flags]);
  expect(ended.status, ended.stderr).toBe(0);
  return JSON.parse(ended.stdout);
}

test("Google 2011 from day 14: few wrong forecasts, and stop keeps its budgets", async () => {
  const { scores, remedies } = await evaluated("google-2011/month", "--from", "1209600");
  expect(scores[0].failure.errorShare).toBeLessThanOrEqual(0.039);
  expect(scores[0].failure.brier).toBeLessThan(0.96 * 0.031);
  expect(remedies.stop.netShare).toBeGreaterThan(0.67);
  expect(remedies.stop.wrongShare).toBeLessThanOrEqual(0.01);
  expect(remedies.stop.usefulLostShare).toBeLessThanOrEqual(0.05);
});

test("KTH: 4% under LightGBM's Brier score, and calibrated", async () => {
  const { scores, remedies } = await evaluated("swf/KTH-SP2-1996-2.1-cln.swf.gz");
  expect(scores[0].failure.brier).toBeLessThan(0.96 * 0.1419);
  expect(scores[0].failure.calibrationError).toBeLessThan(0.025);
  expect(remedies.stop.netShare).toBeGreaterThanOrEqual(0);
});

test.each(["google-2011/first-day", "nextflow/openproblems-a.txt", "nextflow/openproblems-b.txt"])(
  "%s: no worse than the constant, and stop loses nothing",
  async (path) => {
    const { scores, remedies } = await evaluated(path);
    expect(scores[0].failure.brier).toBeLessThanOrEqual(scores[2].failure.brier);
    expect(remedies.stop.netShare).toBeGreaterThanOrEqual(0);
  },
);

test("Nextflow: a quarter of the memory waste, with at most 3% of tasks running out", async () => {
  let product = 1;
  for (const [name, asRequested] of Object.entries({
    eager: 3028,
    methylseq: 32481,
    rnaseq: 1655,
  })) {
    const { scores } = await evaluated(`nextflow/${name}.csv.gz`, "--from", "0");
    expect(scores[2].memory?.wastedGibHours).toBeCloseTo(asRequested, 0);
    expect(scores[0].memory?.ranOutShare).toBeLessThanOrEqual(0.03);
    product *= Number(scores[0].memory?.wastedGibHours) / asRequested;
  }
  expect(Math.cbrt(product)).toBeLessThanOrEqual(0.25);
});
