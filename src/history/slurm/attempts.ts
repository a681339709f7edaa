import { isMemoryKill, type SlurmState, StepSign } from "../../backend/slurm/sacct/states.ts";
import type { History } from "../../core/history.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { settleRepeats } from "../attempt-order.ts";
import { HistoryBuilder, type Numbers } from "../builder.ts";
import type { ReadOptions } from "../options.ts";
import { type Ending, OutcomeWords } from "../outcome-words.ts";
import type { Tally } from "../reading.ts";
import { HISTORY_FIELDS } from "./fields.ts";

/** What a job's state means to its steps and to its other rows, as bits. */
const Trait = { hidesMemoryKill: 1, resized: 2 } as const;

export interface JobState {
  readonly name: string;
  readonly ending: Ending;
  readonly traits: number;
}

export const FULL_COMMAND: string = `sacct -P -D -S now-30days -o ${HISTORY_FIELDS.join(",")}`;

/** The attempts of Slurm's accounting, whether it came as text or as JSON. */
export class SlurmAttempts {
  readonly table: HistoryBuilder = new HistoryBuilder();
  readonly #peak: Numbers = this.table.numbers("peakMemoryBytes");
  readonly #hidden: Numbers = this.table.numbers("hiddenFailure");
  readonly #traits: Numbers = this.table.scratch("traits");
  readonly #fileStarts: number[] = [];
  readonly #words: OutcomeWords;
  readonly #tally: Tally;
  #stepCount = 0;

  constructor(options: ReadOptions, tally: Tally) {
    this.#words = new OutcomeWords(options);
    this.#tally = tally;
  }

  beginFile(): void {
    this.#fileStarts.push(this.table.length);
  }

  jobState(state: SlurmState): JobState {
    const { name, outcome } = state;
    const traits =
      (isMemoryKill(state, StepSign.outOfMemory) ? Trait.hidesMemoryKill : 0) |
      (name === "RESIZING" ? Trait.resized : 0);
    return { name, traits, ending: this.#words.ending(name, outcome && OUTCOME_CODES[outcome]) };
  }

  /** Whether the row is a federation's copy of a job that ran elsewhere, and so left out. */
  isRevoked({ name }: JobState, file: string, line: number): boolean {
    if (name !== "REVOKED") return false;
    this.#tally.leaveOut("a copy of a job that ran elsewhere in a federation", `${file}:${line}`);
    return true;
  }

  setState(row: number, { ending, traits }: JobState): void {
    ending.attempts++;
    this.table.outcome[row] = ending.outcome;
    this.#traits.values[row] = traits;
  }

  /** Folds in what one step shows: its `StepSign`, and the memory of all its tasks. */
  addStep(row: number, sign: number, peakBytes: number): void {
    this.#stepCount++;
    if (peakBytes > (this.#peak.values[row] || 0)) this.#peak.values[row] = peakBytes;
    this.addSign(row, sign);
  }

  addSign(row: number, sign: number): void {
    const { outcome } = this.table;
    if (outcome[row] === OUTCOME_CODES.completed) {
      this.#hidden.values[row] = sign === 0 ? this.#hidden.values[row] || 0 : 1;
    } else if (sign === StepSign.outOfMemory && this.#traits.values[row] & Trait.hidesMemoryKill) {
      outcome[row] = OUTCOME_CODES["out-of-memory"];
    }
  }

  finish(): History {
    const { table } = this;
    const user = table.texts("user").codes;
    const rules = {
      fileStarts: this.#fileStarts,
      isAnotherJob: (earlier: number, later: number) => user[earlier] !== user[later],
      join: (earlier: number, later: number) => this.#joinSlices(earlier, later),
    };
    table.remove(settleRepeats(table, this.#tally, rules));
    this.#words.noteUnknown(this.#tally);
    if (this.#stepCount === 0 && table.length > 0) {
      // Without its steps, sacct prints a job's CPU time as 0.
      const cpuSeconds = table.numbers("cpuSeconds").values;
      for (let row = 0; row < table.length; row++) cpuSeconds[row] ||= NaN;
      this.#tally.note(
        "There are no step rows, as after sacct -X, so memory use and failures inside steps are " +
          `unknown. This gives them: ${FULL_COMMAND}`,
      );
    }
    return table.finish();
  }

  /** A job that changed size has a row for each size, and all but the last say RESIZING. */
  #joinSlices(earlier: number, later: number): boolean {
    const { table } = this;
    const { outcome } = table;
    if (!(this.#traits.values[earlier] & Trait.resized)) return false;
    const [start, end, elapsed, cpuSeconds] = (
      ["start", "end", "elapsedSeconds", "cpuSeconds"] as const
    ).map((name) => table.numbers(name).values);
    if (start[later] === start[earlier]) return false;
    if (outcome[earlier] !== OUTCOME_CODES.unfinished) return start[later] < end[earlier];
    outcome[earlier] = outcome[later];
    end[earlier] = end[later];
    elapsed[earlier] = end[later] - start[earlier] >= 0 ? NaN : elapsed[earlier] + elapsed[later];
    cpuSeconds[earlier] = Math.max(cpuSeconds[earlier] || 0, cpuSeconds[later] || 0) || NaN;
    const peak = this.#peak.values;
    peak[earlier] = Math.max(peak[earlier] || 0, peak[later] || 0) || NaN;
    for (const { values } of [this.#hidden, table.numbers("exitCode")])
      values[earlier] = values[later];
    return true;
  }
}
