import { T } from "./models/questions.ts";

/** The comparison fades over about this many jobs, or bursts of jobs. */
const MEMORY_JOBS = T.mem ?? 1000;
/** The model's share before any evidence, and the squared disagreement that this guess is worth. */
const FIRST_TRUST = T.t0 ?? 0.8;
const FIRST_EVIDENCE = T.e0 ?? 1;

/** Mixes the model with the simple rule, in the share that would lately have erred least. */
export class DriftGuard {
  #agreement = 0;
  #disagreement = 0;

  /** From 0, when the simple rule alone speaks, to 1. */
  get trust(): number {
    const best =
      (this.#agreement + FIRST_TRUST * FIRST_EVIDENCE) / (this.#disagreement + FIRST_EVIDENCE);
    return Math.max(0, Math.min(1, best));
  }

  learn(modelChance: number, ruleChance: number, hasFailed: boolean, weight: number): void {
    const kept = Math.exp(-weight / MEMORY_JOBS);
    const gap = modelChance - ruleChance;
    this.#agreement = kept * this.#agreement + weight * gap * (Number(hasFailed) - ruleChance);
    this.#disagreement = kept * this.#disagreement + weight * gap * gap;
  }
}
