import type { History } from "../../core/history.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { formatSize, GIB, MINUTE } from "../../core/units.ts";
import type { Tally } from "../reading.ts";
import type { Cells } from "../table/cells.ts";
import type { Row } from "../table/row.ts";
import { Subjects } from "./subjects.ts";

/** Google gives sizes as shares of its largest machine, which we take to be this one. */
export const MACHINE = { cpus: 64, memoryBytes: 256 * GIB, diskBytes: 4096 * GIB } as const;
/** Tasks that a job gains later were not known at its submission. */
const FIRST_TASKS_MICROSECONDS = MINUTE * 1e6;

/** A cell that must hold a whole number from 0 to `most`. */
export function wholeNumber(row: Row, column: number, cells: Cells, most = Infinity): number {
  const value = cells.number(row, column);
  if (value >= 0 && value <= most && Number.isInteger(value)) return value;
  throw cells.badValue(
    row,
    column,
    most < Infinity ? `a code from 0 to ${most}` : "a whole number",
  );
}

/**
 * What the two Google traces share. With the events of jobs, each attempt is a job's, and tasks
 * only add up to its request. With those of tasks alone, each attempt is a task's.
 */
export class Trace {
  readonly jobs: Subjects = new Subjects();
  readonly tasks: Subjects = new Subjects();
  /** Whether the events are a sample, so that an attempt with no end may well have had one. */
  isSample: boolean = false;
  readonly #machines = new Map<number, { cpus: number; memory: number }>();
  readonly #tally: Tally;
  /** The lowest priority of the medium, the high and the critical tier. */
  readonly #tierFloors: readonly number[];

  constructor(tally: Tally, tierFloors: readonly number[]) {
    this.#tally = tally;
    this.#tierFloors = tierFloors;
  }

  /** Gives the task's row. Its request is the first that any event names. */
  addTaskEvent(
    jobId: number,
    index: number,
    microseconds: number,
    code: number,
    machine: number,
  ): number {
    const { tasks } = this;
    const row = tasks.rowOf(jobId, index);
    if (!(tasks.firstSeen.values[row] <= microseconds)) tasks.firstSeen.values[row] = microseconds;
    if (this.jobs.table.length === 0) tasks.events.add(row, microseconds, code, machine);
    return row;
  }

  addMachine(id: number, cpus: number, memory: number): void {
    if (cpus >= 0 && memory >= 0) this.#machines.set(id, { cpus, memory });
  }

  finish(): History {
    const hasJobs = this.jobs.table.length > 0;
    if (hasJobs) this.#addUpTasks();
    const { table, events, priority, schedulingClass, cpus } = hasJobs ? this.jobs : this.tasks;
    const [tier, queue] = [table.numbers("tier").values, table.texts("queue")];
    const classCodes: number[] = [];
    for (let row = 0; row < table.length; row++) {
      const [rank, kind] = [priority.values[row], schedulingClass.values[row]];
      if (rank >= 0) tier[row] = this.#tierFloors.findLastIndex((floor) => rank >= floor) + 1;
      if (kind >= 0)
        queue.codes[row] = classCodes[kind] ??= queue.labels.internText(`class ${kind}`);
    }
    events.fold(table, this.#tally, OUTCOME_CODES[this.isSample ? "unknown" : "unfinished"]);
    this.#tally.note(
      cpus.values.subarray(0, table.length).some((amount) => amount >= 0)
        ? "Google's sizes are shares of its largest machine, taken as " +
            `${MACHINE.cpus} CPUs, ${formatSize(MACHINE.memoryBytes)} of memory and ` +
            `${formatSize(MACHINE.diskBytes)} of disk.`
        : "Requests are unknown: Google gives them only in the events of tasks or instances.",
    );
    if (this.#machines.size > 0) {
      const machines = [...this.#machines.values()];
      const total = (size: "cpus" | "memory"): number =>
        machines.reduce((sum, one) => sum + one[size], 0);
      table.capacity = {
        cpus: Math.round(total("cpus") * MACHINE.cpus),
        memoryBytes: Math.round(total("memory") * MACHINE.memoryBytes),
        nodeCount: machines.length,
      };
    }
    return { ...table.finish(), hasDates: false };
  }

  #addUpTasks(): void {
    const { jobs, tasks } = this;
    const count = jobs.table.numbers("tasks").values;
    const [jobFirst, taskFirst] = [jobs.firstSeen.values, tasks.firstSeen.values];
    const owners = Int32Array.from({ length: tasks.table.length }, (_, task) =>
      jobs.find(tasks.jobId.values[task]),
    );
    for (const [task, job] of owners.entries()) {
      if (job >= 0 && !(jobFirst[job] <= taskFirst[task])) jobFirst[job] = taskFirst[task];
    }
    const sizes = (["cpus", "memory", "disk"] as const).map((size) => [jobs[size], tasks[size]]);
    for (const [task, job] of owners.entries()) {
      if (!(taskFirst[task] - jobFirst[job] <= FIRST_TASKS_MICROSECONDS)) continue;
      count[job] = (count[job] || 0) + 1;
      if (!(jobs.priority.values[job] >= 0))
        jobs.priority.values[job] = tasks.priority.values[task];
      for (const [{ values: sums }, { values }] of sizes) {
        if (values[task] >= 0) sums[job] = (sums[job] || 0) + values[task];
      }
    }
  }
}
