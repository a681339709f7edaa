import { parseState, stepSign } from "../../backend/slurm/sacct/states.ts";
import { slurmBytes } from "../../backend/slurm/sacct/values.ts";
import { Remembered } from "../labels.ts";
import type { Tally } from "../reading.ts";
import type { Cells } from "../table/cells.ts";
import type { Header } from "../table/header.ts";
import type { Row } from "../table/row.ts";
import type { SlurmAttempts } from "./attempts.ts";

const COMMA = 44;
const MEMORY_ITEM = Buffer.from("mem=");

/** The `mem=` item of a list of usage, found with no string made, since each step's differs. */
function memoryItem({ bytes, starts, ends }: Row, column: number): number {
  const end = ends[column];
  for (let at = starts[column]; at < end; at++) {
    const from = at;
    while (at < end && bytes[at] !== COMMA) at++;
    let matched = 0;
    while (matched < 4 && (bytes[from + matched] | 32) === MEMORY_ITEM[matched]) matched++;
    if (matched === 4) return slurmBytes(bytes, from + 4, at);
  }
  return NaN;
}

/** Reads what a step's row shows. */
export class StepRows {
  /** Whether some step's memory had to be bounded from its largest task. */
  hasBoundedMemory: boolean = false;
  readonly #cells: Cells;
  readonly #at: Readonly<
    Record<"state" | "start" | "total" | "most" | "mean" | "tasks" | "nodes", number>
  >;
  readonly #signs = new Remembered((text) => stepSign(parseState(text)));

  constructor(header: Header, cells: Cells) {
    this.#cells = cells;
    const at = (...names: string[]): number => header.find(...names);
    this.#at = {
      ...{ state: at("State"), start: at("Start"), total: at("TRESUsageInTot") },
      ...{ most: at("MaxRSS"), mean: at("AveRSS"), tasks: at("NTasks"), nodes: at("NNodes") },
    };
  }

  sign(row: Row): number {
    return row.parsed(this.#at.state, this.#signs);
  }

  start(row: Row): number {
    return this.#cells.time(row, this.#at.start);
  }

  /** The memory of all the step's tasks. MaxRSS is only that of the largest. */
  peakBytes(row: Row): number {
    const [at, cells] = [this.#at, this.#cells];
    const total = memoryItem(row, at.total);
    if (total > 0) return total;
    const most = cells.bytes(row, at.most);
    const tasks = cells.bytes(row, at.tasks) || cells.bytes(row, at.nodes);
    if (!(tasks > 1 && most > 0)) return most;
    const mean = cells.bytes(row, at.mean);
    this.hasBoundedMemory ||= !(mean > 0);
    return Math.max(most, (mean || most) * tasks);
  }
}

export interface StrayStep {
  readonly start: number;
  readonly sign: number;
  readonly peakBytes: number;
  readonly place: string;
}

/** Steps that did not follow their attempt, as in a sorted dump. They are placed at the end. */
export class StraySteps {
  readonly #byJob = new Map<number, StrayStep[]>();

  add(jobCode: number, step: StrayStep): void {
    const steps = this.#byJob.get(jobCode);
    if (steps) steps.push(step);
    else this.#byJob.set(jobCode, [step]);
  }

  /** Each goes to the attempt of its job that had started last when the step did. */
  place(attempts: SlurmAttempts, tally: Tally): void {
    if (this.#byJob.size === 0) return;
    const { job, length, start } = attempts.table.finish();
    const rowsByJob = new Map<number, number[]>([...this.#byJob.keys()].map((code) => [code, []]));
    for (let row = 0; row < length; row++) rowsByJob.get(job.codes[row])?.push(row);
    for (const [code, steps] of this.#byJob) {
      const rows = rowsByJob.get(code) ?? [];
      rows.sort((one, other) => (start[one] || 0) - (start[other] || 0));
      for (const step of steps) {
        const row = rows.findLast((each) => !(start[each] > step.start));
        if (row === undefined) tally.leaveOut("a step whose job has no row", step.place);
        else attempts.addStep(row, step.sign, step.peakBytes);
      }
    }
  }
}
