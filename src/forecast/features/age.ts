import { CLOSE_KINSHIPS, KINSHIPS } from "./kinships.ts";
import { Field } from "./records.ts";

/** Logarithms of run times, against which an age is set; then what else is noted at the start. */
const RUNS = ["completedRun", "longestCompletedRun", "failedRun", "lastRun"] as const;
const NOTED = [
  ...RUNS,
  "completedRunVariance",
  "longShare",
  "longerShare",
  "quickShare",
  "running",
] as const;
const NOTED_FIELDS = NOTED.map((name) => Field[name]);
const LEAST_VARIANCE = 0.01;

const ofCloseKin = (names: readonly string[], prefix: string): string[] =>
  KINSHIPS.slice(0, CLOSE_KINSHIPS).flatMap((kin) =>
    names.map((name) => `${prefix}.${kin}.${name}`),
  );

const AT_START = [...ofCloseKin(NOTED, "start"), "wait", "nodeShare"];
export const AGE_FEATURES: readonly string[] = [
  ...AT_START,
  ...ofCloseKin([...RUNS, "deviations"], "past"),
  "age",
  "limitUsed",
];

/** What is known when an attempt starts: its kin's run times, its wait and its node's record. */
export interface Outset {
  readonly values: Float64Array;
  readonly records: readonly number[];
  readonly waitSeconds: number;
  readonly nodeFailureShare: number;
}

/** `first` is the row's first column of age. */
export function writeOutset(outset: Outset, row: Float32Array, first: number): void {
  const { values, records } = outset;
  let at = first;
  for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) {
    for (const field of NOTED_FIELDS) row[at++] = values[records[kin] + field];
  }
  row[at++] = outset.waitSeconds;
  row[at] = outset.nodeFailureShare;
}

/** Sets an age against what `writeOutset` noted. */
export function writeAge(
  ageSeconds: number,
  limitSeconds: number,
  row: Float32Array,
  first: number,
): void {
  const logAge = Math.log1p(ageSeconds);
  let at = first + AT_START.length;
  for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) {
    const runs = first + kin * NOTED.length;
    for (let run = 0; run < RUNS.length; run++) row[at++] = logAge - row[runs + run];
    row[at++] = (logAge - row[runs]) / Math.sqrt(row[runs + RUNS.length] + LEAST_VARIANCE);
  }
  row[at++] = logAge;
  row[at] = ageSeconds / limitSeconds;
}
