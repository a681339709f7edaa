/** The comparison fades over about this many jobs. */
const MEMORY_JOBS = 400;
/** The squared disagreement that the first guess at the shares is worth. */
const FIRST_EVIDENCE = 8;

/** Three chances of one job's failing. */
export interface Opinions {
  model: number;
  /** The running regression's, which follows drift sooner than a refit can. */
  leaning: number;
  rule: number;
}

/** Mixes the opinions in the shares that would lately have erred least. The rule has the rest. */
export class DriftGuard {
  modelShare: number;
  #leaningShare: number;
  readonly #first: Omit<Opinions, "rule">;
  /** Fading sums of products of the model's gap from the rule, the leaning's, and the truth's. */
  #modelModel = 0;
  #modelLeaning = 0;
  #leaningLeaning = 0;
  #modelTruth = 0;
  #leaningTruth = 0;

  constructor(firstShares: Omit<Opinions, "rule">) {
    this.#first = firstShares;
    this.modelShare = firstShares.model;
    this.#leaningShare = firstShares.leaning;
  }

  mix({ model, leaning, rule }: Opinions): number {
    return rule + this.modelShare * (model - rule) + this.#leaningShare * (leaning - rule);
  }

  learn({ model, leaning, rule }: Opinions, hasFailed: boolean, weight: number): void {
    const kept = Math.exp(-weight / MEMORY_JOBS);
    const [modelGap, leaningGap, truthGap] = [
      model - rule,
      leaning - rule,
      Number(hasFailed) - rule,
    ];
    this.#modelModel = kept * this.#modelModel + weight * modelGap * modelGap;
    this.#modelLeaning = kept * this.#modelLeaning + weight * modelGap * leaningGap;
    this.#leaningLeaning = kept * this.#leaningLeaning + weight * leaningGap * leaningGap;
    this.#modelTruth = kept * this.#modelTruth + weight * modelGap * truthGap;
    this.#leaningTruth = kept * this.#leaningTruth + weight * leaningGap * truthGap;
    this.#reshare();
  }

  /** One round of coordinate descent on the least squares, which move little with each job. */
  #reshare(): void {
    const best = (pull: number, squares: number, first: number): number =>
      Math.max(0, (pull + first * FIRST_EVIDENCE) / (squares + FIRST_EVIDENCE));
    const modelPull = this.#modelTruth - this.#leaningShare * this.#modelLeaning;
    const model = best(modelPull, this.#modelModel, this.#first.model);
    const leaningPull = this.#leaningTruth - model * this.#modelLeaning;
    const leaning = best(leaningPull, this.#leaningLeaning, this.#first.leaning);
    const total = Math.max(1, model + leaning);
    this.modelShare = model / total;
    this.#leaningShare = leaning / total;
  }
}
