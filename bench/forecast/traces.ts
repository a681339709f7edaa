import { writeFileSync } from "node:fs";
import type { Evaluation } from "../../dist/commands/index.js";
import { outPath, sharedPath, type Timing, timeForestall } from "../measure.ts";

interface Trace {
  readonly path: string;
  /** Where to cut it, and how to read its outcomes. No flag tunes a forecast. */
  readonly flags?: readonly string[];
  /** From the README of the traces: LightGBM on about 35 features, fitted once at the cut. */
  readonly lightGbmBrier?: number;
}

export const TRACES: Readonly<Record<string, Trace>> = {
  google: { path: "google-2011/month", flags: ["--from", "1209600"], lightGbmBrier: 0.031 },
  kth: { path: "swf/KTH-SP2-1996-2.1-cln.swf.gz", lightGbmBrier: 0.1419 },
  ctc: { path: "swf/CTC-SP2-1996-3.1-cln.swf.gz", lightGbmBrier: 0.1425 },
  lanl: { path: "swf/LANL-CM5-1994-4.1-cln.swf.gz", lightGbmBrier: 0.1005 },
  graham: { path: "tables/graham.csv.gz", lightGbmBrier: 0.1315 },
  curie: { path: "swf/CEA-Curie-2011-2.1-cln.swf.gz" },
  thunder: { path: "swf/LLNL-Thunder-2007-1.1-cln.swf.gz" },
  metacentrum: { path: "swf/METACENTRUM-2009-2.swf.gz" },
  theta: {
    path: "tables/theta.csv.gz",
    flags: ["--map", "outcome=new_status", "--outcomes", "Pass=completed,*=failed"],
  },
  "google-day": { path: "google-2011/first-day" },
  "openproblems-a": { path: "nextflow/openproblems-a.txt" },
  "openproblems-b": { path: "nextflow/openproblems-b.txt" },
};

export const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

/** Runs `evaluate` as a user would. The result and its page stay in bench/out. */
export function timeEvaluate(
  title: string,
  path: string,
  flags: readonly string[],
): Timing & { evaluation: Evaluation } {
  const outputs = ["--json", "--html", outPath(`${title}.html`)];
  const timing = timeForestall(["evaluate", sharedPath(`traces/${path}`), ...flags, ...outputs]);
  writeFileSync(outPath(`${title}.json`), timing.stdout);
  return { ...timing, evaluation: JSON.parse(timing.stdout) };
}

export function evaluateTrace(name: string): ReturnType<typeof timeEvaluate> {
  if (!(name in TRACES)) throw new Error(`Name one of ${Object.keys(TRACES).join(", ")}.`);
  return timeEvaluate(`forecasts-${name}`, TRACES[name].path, TRACES[name].flags ?? []);
}
