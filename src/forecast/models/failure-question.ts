import { DAY } from "../../core/units.ts";
import type { Recipe } from "../../learn/models.ts";
import { columnsOf, type FeatureSet, LOAD_COLUMN } from "../features/columns.ts";
import {
  atSubmission,
  CAUTIOUS_TREES,
  evidenceIn,
  hasFailed,
  type Question,
  T,
} from "./questions.ts";

export const FITTED_MODELS = ["boosted", "forest", "lda", "elda", "qda", "logistic"] as const;
export type FittedModelName = (typeof FITTED_MODELS)[number];

export interface FailureSettings {
  /** By default the trees use every set, and the paper's models its static and load features. */
  readonly features?: readonly FeatureSet[];
  /** Refit on the jobs that ended within this time, as the paper does. Its models default to 10 days. */
  readonly windowSeconds?: number;
}

const PAPER_WINDOW_SECONDS = 10 * DAY;
/** The paper refits daily. A window of hours is refitted this many times in its length. */
const REFITS_PER_SHORT_WINDOW = 2;

const MOST_ROWS: Readonly<Record<FittedModelName, number>> = {
  boosted: T.rows ?? 150_000,
  forest: 50_000,
  lda: 20_000,
  elda: 20_000,
  qda: 20_000,
  logistic: 20_000,
};

function recipeFor(model: FittedModelName, rows: number, columns: readonly number[]): Recipe {
  switch (model) {
    case "boosted":
      return {
        kind: model,
        ...CAUTIOUS_TREES,
        trees: T.trees ?? 200,
        learningRate: T.eta ?? 0.05,
        leaves: T.leaves ?? (rows > 50_000 ? 63 : 31),
      };
    case "forest":
      return { kind: model, leafRows: 10 };
    case "elda":
      return { kind: model, groups: productGroups(columns) };
    default:
      return { kind: model };
  }
}

/** Products are taken among static features and among load features, never of the record's. */
function productGroups(columns: readonly number[]): number[] {
  const load = columnsOf("load");
  const staticCount = columns.filter((column) => column < LOAD_COLUMN).length;
  const loadCount = columns.filter((column) => load.includes(column)).length;
  const singles = new Array(columns.length - staticCount - loadCount).fill(1);
  return [staticCount, loadCount, ...singles].filter((count) => count > 0);
}

/** Will a job that has just been submitted end in anything but `completed`? */
export function failureQuestion(model: FittedModelName, settings: FailureSettings): Question {
  const isOfTrees = model === "boosted" || model === "forest";
  const sets =
    settings.features ??
    (isOfTrees
      ? T.load
        ? ["static", "load", "record"]
        : ["static", "record"]
      : ["static", "load"]);
  const windowSeconds = settings.windowSeconds ?? (isOfTrees ? Infinity : PAPER_WINDOW_SECONDS);
  const everySeconds = windowSeconds < DAY ? windowSeconds / REFITS_PER_SHORT_WINDOW : DAY;
  return {
    columns: sets.flatMap(columnsOf).sort((one, other) => one - other),
    mostRows: MOST_ROWS[model],
    refit: windowSeconds === Infinity ? { growth: T.growth ?? 0.2 } : { everySeconds },
    candidates: (examples, now) =>
      atSubmission(
        examples,
        (example, index) => {
          if (example.end < now - windowSeconds) return 0;
          return isOfTrees
            ? evidenceIn(example) * (1 + (T.rec ?? 0) * ((2 * index) / examples.length - 1))
            : example.standsFor;
        },
        (example) => Number(hasFailed(example)),
      ),
    recipe: (rows, columns) => recipeFor(model, rows, columns),
  };
}
