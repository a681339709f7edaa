import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import type { SchedulePolicy } from "../../core/policies.ts";
import type { WaitMeasures } from "../replay/waits.ts";
import { simulationOf, waitsFrom } from "./simulation.ts";
import type { Stretches } from "./stretches.ts";

const HELD_OUT_SHARE = 0.25;
const LEAST_JOBS = 20;
/** More would tell little more, and every trial has to play them. */
const MOST_HELD_OUT_JOBS = 10_000;
/** So many earlier jobs are played first, unscored, to fill the queue and inform the forecasts. */
const LEAD_IN_JOBS = 3000;

/** The last jobs of a history, on which agents are tried but never trained. */
export class HeldOut {
  /** The jobs before them. */
  readonly training: Stretches;
  readonly jobs: number;
  readonly #history: History;
  readonly #nodes: readonly NodeSpec[];
  readonly #leadInJobs: number;

  constructor(all: Stretches, nodes: readonly NodeSpec[]) {
    if (all.jobs < LEAST_JOBS) {
      throw new InputError(
        `Training needs at least ${LEAST_JOBS} jobs that ran, and this history has ${all.jobs}. ` +
          "Give a longer one; some thousands are best.",
      );
    }
    this.jobs = Math.min(Math.round(HELD_OUT_SHARE * all.jobs), MOST_HELD_OUT_JOBS);
    this.training = all.upTo(all.jobs - this.jobs);
    this.#leadInJobs = Math.min(this.training.jobs, LEAD_IN_JOBS);
    this.#history = all.cut(this.training.jobs - this.#leadInJobs, all.jobs);
    this.#nodes = nodes;
  }

  score(schedule: SchedulePolicy): WaitMeasures {
    const simulation = simulationOf(this.#history, this.#nodes, schedule).run();
    const measures = waitsFrom(simulation, this.#leadInJobs);
    if (measures.jobs > 0) return measures;
    throw new InputError("No held-out job fits this capacity. Give more --cpus or --memory.");
  }
}
