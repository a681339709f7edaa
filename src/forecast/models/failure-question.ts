import { DAY } from "../../core/units.ts";
import type { Recipe } from "../../learn/models.ts";
import { columnsOf, type FeatureSet } from "../features/columns.ts";
import type { Example } from "./examples.ts";
import {
  atSubmission,
  cautiousTrees,
  evidenceIn,
  hasFailed,
  interestOf,
  type Question,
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

const MOST_TREE_ROWS = 40_000;
const MOST_TREES = 150;
const RICH_HISTORY = 4 * MOST_TREE_ROWS;
const MOST_LINEAR_ROWS = 20_000;

function recipeFor(
  model: FittedModelName,
  rows: number,
  columns: readonly number[],
  seen: number,
): Recipe {
  switch (model) {
    case "boosted":
      return cautiousTrees(rows, seen > RICH_HISTORY, MOST_TREES);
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
  const countOf = (set: FeatureSet): number =>
    columnsOf(set).filter((column) => columns.includes(column)).length;
  const singles = new Array(countOf("record")).fill(1);
  return [countOf("static"), ...singles, countOf("load")].filter((count) => count > 0);
}

/** Will a job that has just been submitted end in anything but `completed`? */
export function failureQuestion(model: FittedModelName, settings: FailureSettings): Question {
  const isOfTrees = model === "boosted" || model === "forest";
  const sets = settings.features ?? ["static", isOfTrees ? "record" : "load"];
  const windowSeconds = settings.windowSeconds ?? (isOfTrees ? Infinity : PAPER_WINDOW_SECONDS);
  const everySeconds = windowSeconds < DAY ? windowSeconds / REFITS_PER_SHORT_WINDOW : DAY;
  // The paper's models count every job alike.
  const weightOf = isOfTrees ? evidenceIn : (example: Example): number => example.standsFor;
  return {
    columns: sets.flatMap(columnsOf).sort((one, other) => one - other),
    mostRows: isOfTrees ? MOST_TREE_ROWS : MOST_LINEAR_ROWS,
    refit: windowSeconds === Infinity ? { growth: 0.2 } : { everySeconds },
    candidates(examples, now) {
      const recent = examples.filter(({ end }) => end >= now - windowSeconds);
      const candidates = atSubmission(recent, weightOf, (example) => Number(hasFailed(example)));
      if (model !== "boosted") return candidates;
      return { ...candidates, interests: new Float64Array(recent.map(interestOf)) };
    },
    recipe: (rows, columns, seen) => recipeFor(model, rows, columns, seen),
  };
}
