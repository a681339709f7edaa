import type { JobRequest } from "../../core/jobs.ts";
import { DAY } from "../../core/units.ts";
import { AGE_FEATURES, writeAge } from "./age.ts";
import { CLOSE_KINSHIPS, KINSHIPS, Kin } from "./kinships.ts";
import { LOAD_FEATURES } from "./load.ts";
import { Field } from "./records.ts";

/** The request; the cluster's load; and the running record of similar jobs. */
export const FEATURE_SETS = ["static", "load", "record"] as const;
export type FeatureSet = (typeof FEATURE_SETS)[number];

const MOST_EXTRAS = 6;

type FieldName = keyof typeof Field;
/** A record's times become ages. */
const MOMENTS: ReadonlySet<FieldName> = new Set([
  "lastSubmit",
  "lastStart",
  "lastEnd",
  "lastFailure",
  "lastSuccess",
  "lastWithdrawal",
  "newestSubmit",
]);
const OF_ALL_KIN: readonly FieldName[] = [
  "ended",
  "quickShare",
  "slowShare",
  "burstShare",
  "lastEnd",
];
const OF_CLOSE_KIN: readonly FieldName[] = [
  ...OF_ALL_KIN,
  "open",
  "running",
  "middleShare",
  "cancelShare",
  "atLimitShare",
  "earlyShare",
  "lastOutcome",
  "newestOutcome",
  "newestSubmit",
  "streak",
  "lastSubmit",
  "lastStart",
  "lastFailure",
  "lastSuccess",
  "lastWithdrawal",
  "submitGap",
  "lastRun",
  "lastUse",
  "completedRun",
  "longestCompletedRun",
  "failedRun",
];

const RECORD_COLUMNS = KINSHIPS.flatMap((kinship, kin) =>
  (kin < CLOSE_KINSHIPS ? OF_CLOSE_KIN : OF_ALL_KIN).map((name) => ({
    name: `${kinship}.${name}`,
    kin,
    field: Field[name],
    isMoment: MOMENTS.has(name),
  })),
);

const RECORD_KINS = Uint8Array.from(RECORD_COLUMNS, ({ kin }) => kin);
const RECORD_FIELDS = Uint8Array.from(RECORD_COLUMNS, ({ field }) => field);
const MOMENT_PLACES = Uint8Array.from(RECORD_COLUMNS.keys()).filter(
  (at) => RECORD_COLUMNS[at].isMoment,
);

/** The parts of a row, in order. Those of `age` are written once the job has started. */
const NAMES: Readonly<Record<FeatureSet | "age", readonly string[]>> = {
  static: [
    ...["tasks", "taskCpus", "taskMemory", "taskDisk", "priority", "gpus", "nodeCount", "limit"],
    "queue",
    ...Array.from({ length: MOST_EXTRAS }, (_, extra) => `extra${extra}`),
  ],
  record: [
    ...["usualRun", "burstPlace", "timeOfDay", "timeOfWeek", "memoryPerCpu", "memoryHeadroom"],
    ...["owner", "cpusChange", "memoryChange", "limitChange"],
    ...["owner", "name", "twin"].flatMap((kin) => [
      `${kin}.timeHeadroom`,
      `${kin}.lastHeadroom`,
      `${kin}.longestHeadroom`,
      `${kin}.outlived`,
      `${kin}.reaction`,
    ]),
    ...["name.lateness", "twin.lateness"],
    ...RECORD_COLUMNS.map(({ name }) => name),
    "leaning",
  ],
  age: AGE_FEATURES,
  load: LOAD_FEATURES,
};

const ALL_NAMES: readonly string[] = Object.values(NAMES).flat();
const RECORD_COLUMN = NAMES.static.length;
export const AGE_COLUMN: number = RECORD_COLUMN + NAMES.record.length;
export const LOAD_COLUMN: number = AGE_COLUMN + NAMES.age.length;

export function rowWidth(hasLoad: boolean): number {
  return hasLoad ? ALL_NAMES.length : LOAD_COLUMN;
}

export function columnNamed(name: string): number {
  return ALL_NAMES.indexOf(name);
}

export function columnsOf(set: keyof typeof NAMES): number[] {
  return NAMES[set].map(columnNamed);
}

export function writeStatic(request: JobRequest, queueLabel: number, row: Float32Array): void {
  const tasks = request.tasks || 1;
  let at = 0;
  row[at++] = tasks;
  row[at++] = request.cpus / tasks;
  row[at++] = request.memoryBytes / tasks || NaN;
  row[at++] = request.diskBytes / tasks || NaN;
  row[at++] = request.priority;
  row[at++] = request.gpus;
  row[at++] = request.nodeCount || NaN;
  row[at++] = request.limitSeconds || NaN;
  row[at++] = queueLabel;
  for (let extra = 0; extra < MOST_EXTRAS; extra++) {
    row[at++] = extra < request.extras.length ? request.extras[extra] : NaN;
  }
}

/** What the record of similar jobs is read from, at the moment of a submission. */
export interface Circumstances {
  readonly now: number;
  readonly values: Float64Array;
  readonly records: readonly number[];
  readonly owner: number;
  readonly burstPlace: number;
  readonly usualSeconds: number;
  readonly usualPeakBytes: number;
}

export function writeRecord(request: JobRequest, known: Circumstances, row: Float32Array): void {
  const { now, values, records } = known;
  const owner = records[Kin.owner];
  const logLimit = Math.log1p(request.limitSeconds || NaN);
  let at = RECORD_COLUMN;
  row[at++] = Math.log1p(known.usualSeconds);
  row[at++] = known.burstPlace;
  row[at++] = now % DAY;
  row[at++] = now % (7 * DAY);
  row[at++] = request.memoryBytes / request.cpus || NaN;
  row[at++] = request.memoryBytes / known.usualPeakBytes || NaN;
  row[at++] = known.owner;
  row[at++] = request.cpus / values[owner + Field.lastCpus];
  row[at++] = request.memoryBytes / values[owner + Field.lastMemory] || NaN;
  row[at++] = request.limitSeconds / values[owner + Field.lastLimit] || NaN;
  for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) {
    const record = records[kin];
    row[at++] = logLimit - values[record + Field.completedRun];
    row[at++] = logLimit - values[record + Field.lastRun];
    row[at++] = logLimit - values[record + Field.longestCompletedRun];
    // A similar job that still runs, past the age at which they fail, is good news.
    const runningSeconds =
      values[record + Field.running] > 0 ? now - values[record + Field.lastStart] : NaN;
    row[at++] = Math.log1p(runningSeconds) - values[record + Field.failedRun];
    // A job that follows hard on a failure is often a second try.
    row[at++] =
      Math.sign(values[record + Field.streak]) / (1 + now - values[record + Field.lastEnd]);
  }
  // A job that comes off its usual beat was more likely started by a person than by a timer.
  for (let kin = Kin.name; kin <= Kin.twin; kin++) {
    const gapSeconds = Math.max(0, now - values[records[kin] + Field.lastSubmit]);
    row[at++] = Math.log1p(gapSeconds) - values[records[kin] + Field.submitGap];
  }
  for (let place = 0; place < RECORD_KINS.length; place++) {
    row[at + place] = values[records[RECORD_KINS[place]] + RECORD_FIELDS[place]];
  }
  for (const place of MOMENT_PLACES) {
    row[at + place] = now - values[records[RECORD_KINS[place]] + RECORD_FIELDS[place]];
  }
}

export const LEANING_COLUMN: number = columnNamed("leaning");
const LIMIT = columnNamed("limit");

/** Makes a started job's row describe it at an age. */
export function atAge(row: Float32Array, ageSeconds: number): Float32Array {
  writeAge(ageSeconds, row[LIMIT], row, AGE_COLUMN);
  return row;
}
