import type { JobRequest } from "../../core/jobs.ts";
import { DAY } from "../../core/units.ts";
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
  "timeoutShare",
  "lastOutcome",
  "newestOutcome",
  "streak",
  "lastSubmit",
  "lastFailure",
  "lastSuccess",
  "submitGap",
  "lastRun",
  "completedRun",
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

const NAMES: Readonly<Record<FeatureSet, readonly string[]>> = {
  static: [
    ...["tasks", "taskCpus", "taskMemory", "taskDisk", "priority", "gpus", "nodeCount", "limit"],
    "queue",
    ...Array.from({ length: MOST_EXTRAS }, (_, extra) => `extra${extra}`),
  ],
  load: LOAD_FEATURES,
  record: [
    ...["usualRun", "burstPlace", "timeOfDay", "timeOfWeek", "memoryPerCpu", "memoryHeadroom"],
    ...["cpusChange", "memoryChange", "limitChange"],
    ...["owner", "name", "twin"].flatMap((kin) => [`${kin}.timeHeadroom`, `${kin}.lastHeadroom`]),
    ...["name.lateness", "twin.lateness"],
    ...RECORD_COLUMNS.map(({ name }) => name),
  ],
};

const ALL_NAMES: readonly string[] = FEATURE_SETS.flatMap((set) => NAMES[set]);
export const ROW_WIDTH: number = ALL_NAMES.length;
export const LOAD_COLUMN: number = NAMES.static.length;
const RECORD_COLUMN = LOAD_COLUMN + NAMES.load.length;

export function columnNamed(name: string): number {
  return ALL_NAMES.indexOf(name);
}

export function columnsOf(set: FeatureSet): number[] {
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
  row[at++] = request.cpus / values[owner + Field.lastCpus];
  row[at++] = request.memoryBytes / values[owner + Field.lastMemory] || NaN;
  row[at++] = request.limitSeconds / values[owner + Field.lastLimit] || NaN;
  for (let kin = 0; kin < CLOSE_KINSHIPS; kin++) {
    row[at++] = logLimit - values[records[kin] + Field.completedRun];
    row[at++] = logLimit - values[records[kin] + Field.lastRun];
  }
  // A job that comes off its usual beat was more likely started by a person than by a timer.
  for (let kin = Kin.name; kin <= Kin.twin; kin++) {
    const gapSeconds = Math.max(0, now - values[records[kin] + Field.lastSubmit]);
    row[at++] = Math.log1p(gapSeconds) - values[records[kin] + Field.submitGap];
  }
  for (const { kin, field, isMoment } of RECORD_COLUMNS) {
    const value = values[records[kin] + field];
    row[at++] = isMoment ? now - value : value;
  }
}
