import { Sign } from "../../core/attempts.ts";
import type { Forecaster } from "../../core/forecaster.ts";
import { type ExtraColumn, type History, textAt } from "../../core/history.ts";
import { fillRequest } from "../../core/history-request.ts";
import { type AttemptId, type JobId, jobRequest } from "../../core/jobs.ts";
import { OUTCOMES } from "../../core/outcome.ts";
import { Engine } from "../../engine/engine.ts";
import { rowsWhere, sortRows } from "../../history/order.ts";
import type { Timeline } from "./timeline.ts";

/** Hears of each event once the forecaster has. */
export interface Witness {
  /** The clock is about to move to this time. */
  approaching?(time: number): void;
  submitted?(job: JobId, row: number): void;
  started?(attempt: AttemptId, row: number): void;
  ended?(attempt: AttemptId, row: number): void;
}

/** The engine keeps failed jobs in a list until a round of decisions gives them up. */
const ENDS_PER_ROUND = 1024;

/**
 * Tells a forecaster a recorded history as it happened, through the real engine. Each row is a job
 * of one attempt. At one instant, submissions come before starts, and starts before ends.
 */
export class Walk {
  readonly engine: Engine;
  readonly #history: History;
  readonly #timeline: Timeline;
  readonly #submission = { kind: "submitted" as const, request: jobRequest() };

  constructor(history: History, timeline: Timeline, forecaster: Forecaster) {
    const extras = history.extras.map((extra) => inOrderOfSubmission(extra, timeline));
    this.#history = { ...history, extras };
    this.#timeline = timeline;
    const expectedJobs = timeline.rows.length;
    this.engine = new Engine({ nodes: [], abilities: new Set(), forecaster, expectedJobs });
  }

  run(witness: Witness): void {
    const { rows, submit, start, end } = this.#timeline;
    const [starters, enders] = [this.#jobsInOrderOf(start), this.#jobsInOrderOf(end)];
    let [submitted, started, ended] = [0, 0, 0];
    for (;;) {
      const submitTime = submitted < rows.length ? submit[rows[submitted]] : Infinity;
      const startTime = started < starters.length ? start[rows[starters[started]]] : Infinity;
      const endTime = ended < enders.length ? end[rows[enders[ended]]] : Infinity;
      const now = Math.min(submitTime, startTime, endTime);
      if (now === Infinity) return;
      witness.approaching?.(now);
      this.engine.apply({ kind: "ticked", now });
      if (submitTime === now) this.#submit(submitted++, witness);
      else if (startTime === now) this.#start(starters[started++], witness);
      else {
        this.#end(enders[ended++], witness);
        if (ended % ENDS_PER_ROUND === 0) this.engine.decide();
      }
    }
  }

  #jobsInOrderOf(times: Float64Array): Int32Array {
    const { rows } = this.#timeline;
    const jobs = rowsWhere(rows.length, (job) => !Number.isNaN(times[rows[job]]));
    return sortRows(jobs, (one, other) => times[rows[one]] - times[rows[other]]);
  }

  #submit(job: JobId, witness: Witness): void {
    const row = this.#timeline.rows[job];
    fillRequest(this.#history, row, this.#submission.request);
    this.engine.apply(this.#submission);
    witness.submitted?.(job, row);
  }

  #adopt(job: JobId): AttemptId {
    this.engine.apply({ kind: "adopted", job });
    return this.engine.view.jobs.lastAttempt[job];
  }

  #start(job: JobId, witness: Witness): void {
    const row = this.#timeline.rows[job];
    const attempt = this.#adopt(job);
    const names = textAt(this.#history.nodes, row);
    const nodes = names === "" ? undefined : names.split(",", 1);
    this.engine.apply({ kind: "started", attempt, at: this.#timeline.start[row], nodes });
    witness.started?.(attempt, row);
  }

  #end(job: JobId, witness: Witness): void {
    const row = this.#timeline.rows[job];
    const hasRun = !Number.isNaN(this.#timeline.start[row]);
    const attempt = hasRun ? this.engine.view.jobs.lastAttempt[job] : this.#adopt(job);
    this.engine.apply({
      kind: "ended",
      attempt,
      at: this.#timeline.end[row],
      outcome: OUTCOMES[this.#history.outcome[row]],
      peakMemoryBytes: this.#history.peakMemoryBytes[row],
      signs: hasRun ? 0 : Sign.cannotStart,
    });
    witness.ended?.(attempt, row);
  }
}

/** Numbers a text column afresh, since its codes follow the file, which may be in order of ending. */
function inOrderOfSubmission(extra: ExtraColumn, { rows }: Timeline): ExtraColumn {
  if (extra.known !== "at-submission" || extra.values instanceof Float64Array) return extra;
  const { codes, labels } = extra.values;
  const numbers = new Int32Array(labels.size);
  const values = new Float64Array(codes.length);
  let count = 0;
  for (const row of rows) {
    numbers[codes[row]] ||= ++count;
    values[row] = numbers[codes[row]];
  }
  return { ...extra, values };
}

/** Fits whatever is due, and waits for it. */
export function refitNow(engine: Engine): void {
  const refit = engine.forecaster.takeRefit?.();
  if (refit) engine.apply({ kind: "refitted", model: refit.now() });
}
