import { arrivalOf, recordedJobs } from "../../backend/simulated/recorded-jobs.ts";
import { type History, runSeconds } from "../../core/history.ts";
import { NONE } from "../../core/jobs.ts";
import { selectRows } from "../../history/combine.ts";
import type { Scales } from "../../schedule/agent/sight.ts";
import { jobsWithin, type Period } from "../replay/period.ts";

/** The jobs of a history in order of arrival, from which any run of them can be cut. */
export class Stretches {
  readonly #history: History;
  readonly #firstRows: Int32Array;
  readonly #nextRows: Int32Array | undefined;

  private constructor(history: History, firstRows: Int32Array, nextRows: Int32Array | undefined) {
    this.#history = history;
    this.#firstRows = firstRows;
    this.#nextRows = nextRows;
  }

  static of(history: History, period: Period): Stretches {
    const { firstRows, nextRows } = recordedJobs(history);
    const [first, end] = jobsWithin(period, history, (job) => firstRows[job], firstRows.length);
    return new Stretches(history, firstRows.subarray(first, end), nextRows);
  }

  /** Only the first so many jobs. */
  upTo(end: number): Stretches {
    return new Stretches(this.#history, this.#firstRows.subarray(0, end), this.#nextRows);
  }

  get jobs(): number {
    return this.#firstRows.length;
  }

  /** The jobs from `first` up to `end`, each with all its attempts. */
  cut(first: number, end: number): History {
    const rows: number[] = [];
    for (let row of this.#firstRows.subarray(first, end)) {
      for (; row !== NONE; row = this.#nextRows?.[row] ?? NONE) rows.push(row);
    }
    return selectRows(this.#history, Int32Array.from(rows));
  }

  scales(): Scales {
    const history = this.#history;
    const runs = Float64Array.from(this.#firstRows, (row) => runSeconds(history, row));
    const arrivals = Float64Array.from(this.#firstRows, (row) => arrivalOf(history, row));
    const gaps = arrivals.map((time, job) => time - arrivals[job - 1]).filter((gap) => gap > 0);
    const meanSeconds = runs.reduce((mean, seconds) => mean + seconds / runs.length, 0) || 1;
    return {
      gapSeconds: gaps.sort()[gaps.length >> 1] ?? meanSeconds,
      runSeconds: meanSeconds,
      longestSeconds: runs.reduce((longest, seconds) => Math.max(longest, seconds), meanSeconds),
    };
  }
}
