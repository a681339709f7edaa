import { columnNamed, ROW_WIDTH } from "./columns.ts";
import { CLOSE_KINSHIPS } from "./kinships.ts";
import { Field } from "./records.ts";

/** Logarithms of run times, against which an age is set. */
const RUN_FIELDS = [Field.completedRun, Field.longestCompletedRun, Field.failedRun, Field.lastRun];
const FIELDS = [
  ...RUN_FIELDS,
  Field.completedRunVariance,
  Field.longShare,
  Field.longerShare,
  Field.quickShare,
  Field.running,
];
const LIMIT = columnNamed("limit");
const LEAST_VARIANCE = 0.01;

const START_WIDTH = CLOSE_KINSHIPS * FIELDS.length + 2;
export const AGE_ROW_WIDTH: number = ROW_WIDTH + START_WIDTH + CLOSE_KINSHIPS + 2;

/** What is known when an attempt starts: its kin's run times, its wait and its node's record. */
export function snapshotAtStart(
  values: Float64Array,
  records: readonly number[],
  waitSeconds: number,
  nodeFailureShare: number,
): number[] {
  const snapshot: number[] = new Array(START_WIDTH);
  let at = 0;
  for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) {
    for (const field of FIELDS) snapshot[at++] = values[records[kin] + field];
  }
  snapshot[at++] = waitSeconds;
  snapshot[at] = nodeFailureShare;
  return snapshot;
}

/** Describes an attempt that has reached an age: as at submission, then by that age. */
export function writeAgeRow(
  atSubmission: Float32Array,
  atStart: readonly number[],
  ageSeconds: number,
  row: Float32Array,
): Float32Array {
  const logAge = Math.log1p(ageSeconds);
  row.set(atSubmission);
  row.set(atStart, ROW_WIDTH);
  let at = ROW_WIDTH + START_WIDTH;
  for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) {
    const first = ROW_WIDTH + kin * FIELDS.length;
    for (let run = first; run < first + RUN_FIELDS.length; run++) row[run] = logAge - row[run];
    row[at++] = row[first] / Math.sqrt(row[first + RUN_FIELDS.length] + LEAST_VARIANCE);
  }
  row[at++] = logAge;
  row[at] = ageSeconds / atSubmission[LIMIT];
  return row;
}
