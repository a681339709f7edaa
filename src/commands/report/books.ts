import { InputError } from "../../core/errors.ts";
import { type History, runSeconds } from "../../core/history.ts";
import type { Outcome } from "../../core/outcome.ts";
import { GIB, HOUR } from "../../core/units.ts";
import { extraNumbers } from "../../history/columns.ts";
import { momentOf } from "../../history/order.ts";
import { type Expense, expenseOf, type Rates } from "../rates.ts";

/** Hours are what was held, whether or not it was used. An unknown request adds none. */
export const MEASURES = ["attempts", "runHours", "cpuHours", "gpuHours", "memoryGibHours"] as const;
export type Measure = (typeof MEASURES)[number];
export type Amount = Record<Measure, number> & Expense;

/** Only outcomes that occurred are present. */
export type ByOutcome = Partial<Record<Outcome, Amount>>;

/** With fewer run times than this, hours would describe only a stray part of a history. */
const LEAST_TIMED_SHARE = 0.1;

/** A history with what every part of the report needs of it. */
export class Books {
  readonly history: History;
  readonly rates: Rates;
  /** Each attempt's run time, and 0 where it is not known. */
  readonly hours: Float64Array;
  /** By the CPUs that it was given, which on whole nodes are more than it asked for. */
  readonly cpuHours: Float64Array;
  /** The measure that rankings and shares go by. */
  readonly measure: Measure;

  constructor(history: History, rates: Rates, measure?: Measure) {
    this.history = history;
    this.rates = rates;
    this.hours = new Float64Array(history.length);
    this.cpuHours = new Float64Array(history.length);
    const givenCpus = extraNumbers(history, "allocated_cpus");
    const givenCpuSeconds = extraNumbers(history, "allocated_cpu_seconds");
    let [timedCount, allHours, hoursWithCpus] = [0, 0, 0];
    for (let row = 0; row < history.length; row++) {
      const run = runSeconds(history, row) / HOUR;
      const hours = run > 0 && run < Infinity ? run : 0;
      const cpus = givenCpus?.[row] || history.cpus[row] || 0;
      const cpuHours = hours * cpus || (givenCpuSeconds?.[row] || 0) / HOUR;
      this.hours[row] = hours;
      this.cpuHours[row] = cpuHours;
      allHours += hours;
      if (cpus > 0) hoursWithCpus += hours;
      if (hours > 0 || cpuHours > 0) timedCount++;
    }
    const bestKnown = hoursWithCpus >= allHours / 2 ? "cpuHours" : "runHours";
    const isTimed = timedCount > LEAST_TIMED_SHARE * history.length;
    this.measure = measure ?? (isTimed ? bestKnown : "attempts");
    if (measure !== undefined && !this.hours.some((_, row) => this.weight(row) > 0)) {
      throw new InputError("--measure: this history records none of that. Leave the flag out.");
    }
  }

  /** One attempt, in the report's measure. */
  weight(row: number): number {
    const hours = this.hours[row];
    switch (this.measure) {
      case "cpuHours":
        return this.cpuHours[row];
      case "runHours":
        return hours;
      case "gpuHours":
        return hours * (this.history.gpus[row] || 0);
      case "memoryGibHours":
        return (hours * (this.history.memoryBytes[row] || 0)) / GIB;
      case "attempts":
        return 1;
    }
  }

  moment(row: number): number {
    return momentOf(this.history, row);
  }

  amount(sums: Partial<Record<Measure, number>>): Amount {
    const { attempts = 0, runHours = 0, cpuHours = 0, gpuHours = 0, memoryGibHours = 0 } = sums;
    const amount = { attempts, runHours, cpuHours, gpuHours, memoryGibHours };
    return { ...amount, ...expenseOf(amount, this.rates) };
  }

  sum(amounts: readonly (Amount | undefined)[]): Amount {
    const total = (measure: Measure): number =>
      amounts.reduce((sum, amount) => sum + (amount?.[measure] ?? 0), 0);
    return this.amount(Object.fromEntries(MEASURES.map((measure) => [measure, total(measure)])));
  }

  /** What some attempts held, or a share of each. */
  amountOf(rows: Iterable<number>, shareOf: (row: number) => number = () => 1): Amount {
    const sums = [0, 0, 0, 0, 0];
    for (const row of rows) this.enter(sums, 0, row, 1, shareOf(row));
    return this.amountAt(sums, 0);
  }

  /** Adds an attempt to the sums, one for each of `MEASURES`, that begin at `at`. */
  enter(sums: number[], at: number, row: number, count: number, share: number): void {
    const hours = this.hours[row] * share;
    sums[at] += count;
    sums[at + 1] += hours;
    sums[at + 2] += this.cpuHours[row] * share;
    sums[at + 3] += hours * (this.history.gpus[row] || 0);
    sums[at + 4] += (hours * (this.history.memoryBytes[row] || 0)) / GIB;
  }

  amountAt(sums: readonly number[], at: number): Amount {
    return this.amount({
      attempts: sums[at],
      runHours: sums[at + 1],
      cpuHours: sums[at + 2],
      gpuHours: sums[at + 3],
      memoryGibHours: sums[at + 4],
    });
  }
}
