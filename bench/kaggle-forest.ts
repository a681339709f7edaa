// The failure-type forest of ELkaradwy, Elshenawy and Harb (2025) on the Kaggle sample of Google
// 2019: by the paper's protocol, and by splits that keep a job's rows on one side.
// It reads the sample's raw rows, since the paper's labels are not those of Google's schema.
import { DuckDBInstance } from "@duckdb/node-api";
import { Random } from "../dist/core/random.js";
import { type Dataset, sum } from "../dist/learn/estimator.js";
import { fit } from "../dist/learn/models.js";
import { fitScaling, standardise } from "../dist/learn/scaling.js";
import { smote } from "../dist/learn/smote.js";
import { table } from "../dist/view/terminal.js";
import { predictAll } from "../src/learn/datasets.fixture.ts";
import { sharedPath } from "./measure.ts";

const CLASSES = ["EVICT", "FAIL", "LOST", "KILL"];
const TRAINING_SHARE = 0.7;
/** With so few jobs supplying the rows, one split by job says little. */
const SPLITS_BY_JOB = 5;

const cell = (column: string, key: string): string =>
  `try_cast(regexp_extract(${column}, '${key}'': ([^,}]+)', 1) AS DOUBLE)`;

const AT_SUBMISSION = {
  class: "scheduling_class",
  type: "collection_type",
  priority: "priority",
  "in alloc": "alloc_collection_id > 0",
  index: "instance_index",
  "asked CPU": cell("resource_request", "cpus"),
  "asked RAM": cell("resource_request", "memory"),
};
/** The event's own code is left out: the label is only a renaming of it. */
const ALL_FEATURES = {
  ...AT_SUBMISSION,
  job: "collection_id",
  time: "time",
  start: "start_time",
  end: "end_time",
  assigned: "assigned_memory",
  "peak CPU": cell("maximum_usage", "cpus"),
  "peak RAM": cell("maximum_usage", "memory"),
};

interface Row {
  job: string;
  label: number;
  values: number[];
}

async function readRows(): Promise<Row[]> {
  const database = await (await DuckDBInstance.create()).connect();
  const values = Object.values(ALL_FEATURES).map((sql) => `coalesce((${sql})::DOUBLE, 'nan')`);
  const result = await database.runAndReadAll(
    `SELECT collection_id::VARCHAR, event, ${values} FROM read_parquet($1)`,
    [sharedPath("traces/google-2019/kaggle-sample.parquet")],
  );
  return result
    .getRows()
    .map(([job, event, ...values]) => ({
      job: String(job),
      label: CLASSES.indexOf(String(event)),
      values: values.map(Number),
    }))
    .filter(({ label }) => label >= 0);
}

function datasetOf(rows: readonly Row[], columns: number): Dataset {
  const features = Float32Array.from(rows.flatMap(({ values }) => values.slice(0, columns)));
  const targets = Float32Array.from(rows, ({ label }) => label);
  return { rows: rows.length, columns, features, targets, classes: CLASSES.length };
}

/** Adds to counts by true class and then by predicted class. */
function score(rows: Row[], columns: number, trains: boolean[], confusion: number[][]): void {
  const [training, unseen] = [true, false].map((side) =>
    datasetOf(
      rows.filter((_, index) => trains[index] === side),
      columns,
    ),
  );
  const scaling = fitScaling(training);
  const model = fit({ kind: "forest" }, smote(standardise(training, scaling), 1));
  predictAll(model, standardise(unseen, scaling)).forEach((votes, row) => {
    confusion[unseen.targets[row]][votes.indexOf(Math.max(...votes))]++;
  });
}

const percent = (share: number): string => `${(100 * (share || 0)).toFixed(2)}%`;

function report(title: string, confusion: number[][]): void {
  const totals = confusion.map(sum);
  const right = sum(confusion.map((counts, label) => counts[label]));
  console.log(`\n${title}: ${percent(right / sum(totals))} right`);
  console.log(`Always naming the commonest class: ${percent(Math.max(...totals) / sum(totals))}`);
  const lines = confusion.map((counts, label) => {
    const named = sum(confusion.map((others) => others[label]));
    const shares = [named, totals[label], (named + totals[label]) / 2].map(
      (all) => counts[label] / all,
    );
    return [CLASSES[label], ...counts.map(String), ...shares.map(percent)];
  });
  console.log(table(["True", ...CLASSES, "Precision", "Recall", "F1"], lines));
}

function correlations(data: Dataset): number[][] {
  const { rows, columns, features } = standardise(data, fitScaling(data));
  return Array.from({ length: columns }, (_, one) =>
    Array.from({ length: columns }, (_, other) => {
      let total = 0;
      for (let at = 0; at < features.length; at += columns)
        total += features[at + one] * features[at + other];
      return total / rows;
    }),
  );
}

const rows = await readRows();
const jobs = [...new Set(rows.map(({ job }) => job))];
const names = Object.keys(ALL_FEATURES);
const random = new Random(1);
const noCounts = (): number[][] => CLASSES.map(() => CLASSES.map(() => 0));
console.log(`${rows.length} rows from ${jobs.length} jobs`);

const byRow = noCounts();
score(
  rows,
  names.length,
  rows.map(() => random.chance(TRAINING_SHARE)),
  byRow,
);
report("The paper's protocol (rows split at random, every feature)", byRow);

const byJob = noCounts();
const folds = new Map(random.shuffle(jobs).map((job, index) => [job, index % SPLITS_BY_JOB]));
for (let fold = 0; fold < SPLITS_BY_JOB; fold++) {
  const trains = rows.map(({ job }) => folds.get(job) !== fold);
  score(rows, Object.keys(AT_SUBMISSION).length, trains, byJob);
}
report(`Split by job into ${SPLITS_BY_JOB} folds, on what is known at submission`, byJob);

const lines = correlations(datasetOf(rows, names.length)).map((line, index) => [
  `${index + 1} ${names[index]}`,
  ...line.map((value) => value.toFixed(2)),
]);
console.log(`\n${table(["Correlation", ...names.map((_, index) => String(index + 1))], lines)}`);
