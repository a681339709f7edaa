import { OUTCOME_CODES } from "../../core/outcome.ts";
import { MINUTE } from "../../core/units.ts";
import type { Recipe } from "../../learn/models.ts";
import { atAge, columnNamed, columnsOf, LEANING_COLUMN } from "../features/columns.ts";
import type { Example } from "./examples.ts";
import type { Candidates } from "./training-set.ts";

/** Something that a model is fitted to answer. */
export interface Question {
  readonly columns: readonly number[];
  readonly mostRows: number;
  /** A refit is due when the examples have grown by this share, or else this long after the last. */
  readonly refit: { readonly growth: number } | { readonly everySeconds: number };
  /** Whether the targets are outcomes, of which only those that occur become classes. */
  readonly isOfOutcomes?: boolean;
  candidates(examples: readonly Example[], now: number): Candidates;
  /** `seen` is how many attempts have ended. */
  recipe(rows: number, columns: readonly number[], seen: number): Recipe;
}

export const RUN_TIME_QUANTILES: readonly number[] = [0.1, 0.5, 0.9];

/** Strong regularisation, since a cluster's future is never quite like its past. */
const CAUTIOUS_TREES = {
  featureShare: 0.3,
  l2: 30,
  leafRows: 50,
  randomThresholds: true,
  bins: 32,
} as const;

/** More rows bear more trees; and the pick of a great many, more leaves and longer steps. */
export function cautiousTrees(rows: number, isRich: boolean, mostTrees: number): Recipe {
  const trees = Math.round(Math.min(mostTrees, 20 + Math.sqrt(rows)));
  const learningRate = Math.min(0.2, (isRich ? 12 : 8) / trees);
  return {
    kind: "boosted",
    ...CAUTIOUS_TREES,
    trees,
    learningRate,
    leaves: isRich ? 48 : 24,
  };
}

const REQUEST_AND_RECORD = [...columnsOf("static"), ...columnsOf("record")];
const USUAL_RUN = columnNamed("usualRun");
const LIMIT = columnNamed("limit");

export const hasFailed = (example: Example): boolean => example.outcome !== OUTCOME_CODES.completed;

/** A burst of identical jobs mostly shares one fate, so it is little more evidence than one job. */
export function evidenceIn(example: Example): number {
  return example.standsFor / example.burst.size ** 0.75;
}

const LEAST_INTEREST = 0.05;

/** An attempt that the running regression was sure of, and right about, has little to teach. */
export function interestOf(example: Example): number {
  const chance = example.row[LEANING_COLUMN];
  const surprise = Math.abs(Number(hasFailed(example)) - chance);
  return Math.min(1, LEAST_INTEREST + surprise + 2 * chance * (1 - chance));
}

export function atSubmission(
  examples: readonly Example[],
  weightOf: (example: Example) => number,
  targetOf: (example: Example) => number,
): Candidates {
  return {
    weights: new Float64Array(examples.map(weightOf)),
    rowOf: (index) => examples[index].row,
    targetOf: (index) => targetOf(examples[index]),
  };
}

export const CAUSE: Question = {
  columns: REQUEST_AND_RECORD,
  mostRows: 20_000,
  refit: { growth: 1 },
  isOfOutcomes: true,
  candidates: (examples) =>
    atSubmission(
      examples,
      (example) => (hasFailed(example) ? evidenceIn(example) : 0),
      (example) => example.outcome,
    ),
  recipe: () => ({ kind: "boosted", ...CAUTIOUS_TREES, trees: 24, learningRate: 0.25, leaves: 15 }),
};

/** The logarithm of the run time that similar jobs suggest. The model corrects it. */
export function firstGuessAtRun(row: Float32Array): number {
  return Number.isNaN(row[USUAL_RUN]) ? Math.log1p(row[LIMIT] / 10 || 0) : row[USUAL_RUN];
}

export const RUN_TIME: Question = {
  columns: REQUEST_AND_RECORD,
  mostRows: 20_000,
  refit: { growth: 1 },
  candidates: (examples) =>
    atSubmission(
      examples,
      evidenceIn,
      (example) => Math.log1p(example.seconds) - firstGuessAtRun(example.row),
    ),
  recipe: (rows) => ({
    kind: "quantile",
    quantiles: RUN_TIME_QUANTILES,
    ...CAUTIOUS_TREES,
    // Many trees on few rows would fit their noise, and give ranges that are too narrow.
    trees: Math.min(24, Math.ceil(Math.sqrt(rows) / 6)),
    learningRate: 0.2,
  }),
};

const FIRST_AGE_SECONDS = 10;
const AGE_RATIO = 2;
const MOST_AGE_ROWS = 50_000;
const GOLDEN_SHARE = 0.618034;

/** More time hangs on a forecast for an older job. Weighing by age alone keeps it calibrated. */
function stakeAt(ageSeconds: number): number {
  return Math.min(2, Math.sqrt(ageSeconds / (20 * MINUTE)));
}

/** No ladder begins more than one rung below the first age. */
function mostRungs(seconds: number): number {
  return (
    2 + Math.ceil(Math.log(Math.max(1, seconds / FIRST_AGE_SECONDS)) / Math.log(AGE_RATIO)) || 0
  );
}

/** Each example at every age that it reached, on a ladder that differs from one to the next. */
function atAges(examples: readonly Example[], isHit: (example: Example) => boolean): Candidates {
  const room = examples.reduce((total, { seconds }) => total + mostRungs(seconds), 0);
  const owners = new Int32Array(room);
  const [ages, weights] = [new Float64Array(room), new Float64Array(room)];
  let pairs = 0;
  for (let index = 0; index < examples.length; index++) {
    const example = examples[index];
    const evidence = evidenceIn(example);
    const first = FIRST_AGE_SECONDS * AGE_RATIO ** (((index * GOLDEN_SHARE) % 1) - 1);
    for (let age = first; age < example.seconds; age *= AGE_RATIO) {
      owners[pairs] = index;
      ages[pairs] = age;
      weights[pairs++] = evidence * stakeAt(age);
    }
  }
  return {
    weights: weights.subarray(0, pairs),
    rowOf: (pair) => atAge(examples[owners[pair]].row, ages[pair]),
    targetOf: (pair) => Number(isHit(examples[owners[pair]])),
  };
}

function questionOfAge(isHit: (example: Example) => boolean): Question {
  return {
    columns: [...REQUEST_AND_RECORD, ...columnsOf("age")],
    mostRows: MOST_AGE_ROWS,
    refit: { growth: 0.4 },
    candidates: (examples) => atAges(examples, isHit),
    recipe: (rows) => cautiousTrees(rows, rows > 0.9 * MOST_AGE_ROWS, 80),
  };
}

export const FAILURE_AT_AGE: Question = questionOfAge(hasFailed);
export const CANCEL_AT_AGE: Question = questionOfAge(
  (example) => example.outcome === OUTCOME_CODES.cancelled,
);
