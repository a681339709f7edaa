import type { Proposal, Refusal } from "../../core/decisions.ts";
import type { AttemptId } from "../../core/jobs.ts";
import { Random } from "../../core/random.ts";
import type { Engine } from "../../engine/engine.ts";
import type { EarlyStop, StopPlan } from "../../remedy/early-stop.ts";
import { grace } from "../../remedy/grace.ts";
import { stop } from "../../remedy/stop.ts";
import type { Timeline } from "../walk/timeline.ts";

/** By row: the age at which each remedy asked for a stop. */
interface StopAges {
  readonly stopSeconds: Float64Array;
  readonly graceSeconds: Float64Array;
}

/** Runs the real `stop` and `grace` beside a walk. Their stops are noted, and history goes on. */
export class Rehearsal {
  readonly #engine: Engine;
  readonly #actors: readonly { remedy: EarlyStop; plan: StopPlan }[];

  constructor(engine: Engine, timeline: Timeline, wrongShare: number, ages: StopAges) {
    const { view, forecaster } = engine;
    // Every outcome is seen here, so no job need be spared to check the rule.
    const parameters = { "wrong-stops": String(wrongShare), "stop-cancels": "1", spared: "0" };
    const context = { view, forecast: forecaster, random: new Random(0), parameters };
    const notingIn = (column: Float64Array): StopPlan => ({
      wakeAt(): void {},
      propose(proposal: Proposal): Refusal {
        if (proposal.kind === "stop") {
          const row = timeline.rows[view.attempts.job[proposal.attempt]];
          column[row] = view.now - timeline.start[row];
        }
        return "backend-cannot";
      },
    });
    this.#engine = engine;
    this.#actors = [
      { remedy: stop(context), plan: notingIn(ages.stopSeconds) },
      { remedy: grace(context), plan: notingIn(ages.graceSeconds) },
    ];
  }

  lookBefore(time: number): void {
    for (;;) {
      let now = Infinity;
      for (const { remedy } of this.#actors) now = Math.min(now, remedy.nextLook);
      if (now >= time) return;
      this.#engine.apply({ kind: "ticked", now });
      for (const { remedy, plan } of this.#actors) remedy.beforeSchedule(plan);
    }
  }

  started(attempt: AttemptId): void {
    for (const { remedy } of this.#actors) remedy.started(attempt);
  }

  ended(attempt: AttemptId): void {
    for (const { remedy } of this.#actors) remedy.ended(attempt);
  }
}
