import { NONE } from "../../core/jobs.ts";
import { Random } from "../../core/random.ts";
import type { FitRequest } from "../../learn/background.ts";
import { type Model, predict } from "../../learn/models.ts";
import type { Dossier } from "../features/dossier.ts";
import type { Example, Examples } from "./examples.ts";
import type { Question } from "./questions.ts";
import type { Steps } from "./steps.ts";
import { drawTrainingSet, pickColumns } from "./training-set.ts";

const FEWEST_NEW_EXAMPLES = 200;
/** However long the history, a model is refitted after this many new examples. */
const MOST_NEW_EXAMPLES = 100_000;

/** A fit to be made, and what to do with its model. */
export interface Order extends FitRequest {
  install(model: Model): void;
}

/** Holds the current model for one question, and knows when to replace it. */
export class Answerer {
  /** Nothing is fitted for a question that nobody has asked. */
  isAsked: boolean = false;
  /** For a question of outcomes: the outcome of each class. */
  outcomes: readonly number[] = [];
  /** How many models it has had. */
  fits: number = 0;
  readonly #question: Question;
  readonly #seed: number;
  #model: Model | undefined;
  #columns: Int32Array = new Int32Array(0);
  #row = new Float32Array(0);
  #out = new Float64Array(0);
  #lastSerial = NONE;
  #dueAtCount = FEWEST_NEW_EXAMPLES;
  #dueAtTime = -Infinity;

  constructor(question: Question, seed: number) {
    this.#question = question;
    this.#seed = seed;
  }

  /** Each class's probability or each quantile's value, good until the next call. */
  answer(row: Float32Array): Float64Array | undefined {
    this.isAsked = true;
    this.#lastSerial = NONE;
    if (this.#model === undefined) return undefined;
    pickColumns(row, this.#columns, this.#row, 0);
    return predict(this.#model, this.#row, this.#out);
  }

  /** The same for a dossier's row, so that asking again costs nothing. */
  recall({ row, serial }: Dossier): Float64Array | undefined {
    if (serial === this.#lastSerial) return this.#out;
    const answer = this.answer(row);
    if (answer) this.#lastSerial = serial;
    return answer;
  }

  isDue(examples: Examples, now: number): boolean {
    return this.isAsked && examples.seen >= this.#dueAtCount && now >= this.#dueAtTime;
  }

  /**
   * Orders a fit on the examples as they are now, whenever its steps are taken. They give nothing
   * if the examples cannot teach anything yet, as when every job has completed.
   */
  order({ all, seen }: Examples, now: number): Steps<Order | undefined> {
    this.#postpone(seen, now);
    return this.#prepare(all, seen, now);
  }

  *#prepare(examples: readonly Example[], seen: number, now: number): Steps<Order | undefined> {
    const question = this.#question;
    const candidates = question.candidates(examples, now);
    yield;
    const random = new Random(this.#seed + seen);
    const set = yield* drawTrainingSet(candidates, question.columns, question.mostRows, random);
    if (set === undefined) return undefined;

    const { data, columns } = set;
    const outcomes = question.isOfOutcomes ? [...new Set(data.targets)] : [];
    if (question.isOfOutcomes) data.targets.set(data.targets.map((one) => outcomes.indexOf(one)));
    return {
      recipe: { ...question.recipe(data.rows, [...columns], seen), seed: this.#seed },
      data,
      install: (model) => {
        this.#model = model;
        this.fits++;
        this.#lastSerial = NONE;
        this.outcomes = outcomes;
        this.#columns = columns;
        this.#row = new Float32Array(columns.length);
        this.#out = new Float64Array(model.outputs);
      },
    };
  }

  #postpone(seen: number, now: number): void {
    const { refit } = this.#question;
    const growth = "growth" in refit ? Math.min(MOST_NEW_EXAMPLES, refit.growth * seen) : 0;
    this.#dueAtCount = seen + Math.max(FEWEST_NEW_EXAMPLES, growth);
    if ("everySeconds" in refit) {
      this.#dueAtTime = (Math.floor(now / refit.everySeconds) + 1) * refit.everySeconds;
    }
  }
}
