import { type History, runSeconds } from "../../core/history.ts";
import type { Outcome } from "../../core/outcome.ts";
import { GIB, HOUR } from "../../core/units.ts";
import { type Expense, expenseOf, type Rates } from "../rates.ts";

/** Hours are what was held, whether or not it was used. An unknown request adds none. */
export const MEASURES = ["attempts", "runHours", "cpuHours", "gpuHours", "memoryGibHours"] as const;
export type Measure = (typeof MEASURES)[number];
export type Amount = Record<Measure, number> & Expense;

/** Only outcomes that occurred are present. */
export type ByOutcome = Partial<Record<Outcome, Amount>>;

/** A history with what every part of the report needs of it. */
export class Books {
  readonly history: History;
  readonly rates: Rates;
  /** Each attempt's run time, and 0 where it is not known. */
  readonly hours: Float64Array;
  /** The measure that rankings and shares go by. */
  readonly measure: Measure;

  constructor(history: History, rates: Rates, measure?: Measure) {
    this.history = history;
    this.rates = rates;
    this.hours = new Float64Array(history.length);
    let [allHours, hoursWithCpus] = [0, 0];
    for (let row = 0; row < history.length; row++) {
      const hours = runSeconds(history, row) / HOUR;
      if (!(hours > 0 && hours < Infinity)) continue;
      this.hours[row] = hours;
      allHours += hours;
      if (history.cpus[row] > 0) hoursWithCpus += hours;
    }
    const bestKnown = hoursWithCpus >= allHours / 2 ? "cpuHours" : "runHours";
    this.measure = measure ?? (allHours > 0 ? bestKnown : "attempts");
  }

  /** One attempt, in the report's measure. */
  weight(row: number): number {
    const hours = this.hours[row];
    switch (this.measure) {
      case "cpuHours":
        return hours * (this.history.cpus[row] || 0);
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

  /** When an attempt was submitted, or else the earliest moment known of it, or NaN. */
  moment(row: number): number {
    const { submit, start, end } = this.history;
    if (!Number.isNaN(submit[row])) return submit[row];
    return Number.isNaN(start[row]) ? end[row] : start[row];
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
    sums[at + 2] += hours * (this.history.cpus[row] || 0);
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
