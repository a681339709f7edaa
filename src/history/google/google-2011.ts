import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { Input } from "../input/input.ts";
import type { ReadOptions } from "../options.ts";
import type { Reader } from "../reader.ts";
import type { Tally } from "../reading.ts";
import { Cells } from "../table/cells.ts";
import type { Row } from "../table/row.ts";
import { scanRows } from "../table/scan.ts";
import { layoutOf2011 } from "./layouts.ts";
import { MACHINE, Trace, wholeNumber } from "./trace.ts";

const TIME = 0;
const JOB = { id: 2, event: 3, user: 4, schedulingClass: 5, logicalName: 7 } as const;
const TASK = {
  ...{ job: 2, index: 3, machine: 4, event: 5, user: 6, schedulingClass: 7, priority: 8 },
  ...{ cpus: 9, memory: 10, disk: 11 },
} as const;
const HOST = { id: 1, cpus: 4, memory: 5 } as const;
const LAST_CODE = 8;
/** Google calls 0 and 1 free, 9 production, and those above it monitoring and infrastructure. */
const TIER_FLOORS = [2, 9, 10];

/** The event's code in the numbering of 2019, which put two more after SUBMIT. */
function eventCode(row: Row, column: number, cells: Cells): number {
  const code = wholeNumber(row, column, cells, LAST_CODE);
  return code === 0 ? 0 : code + 2;
}

/** The parts of Google's 2011 trace: the events of jobs, tasks and machines. */
export class Google2011Reader implements Reader {
  readonly #options: ReadOptions;
  readonly #tally: Tally;
  readonly #trace: Trace;

  constructor(options: ReadOptions, tally: Tally) {
    this.#options = options;
    this.#tally = tally;
    this.#trace = new Trace(tally, TIER_FLOORS);
  }

  read(input: Input): Promise<void> {
    const layout = layoutOf2011(input);
    if (!layout) {
      throw new InputError(
        `${input.name}:1: this is no part of job_events, task_events or machine_events.`,
      );
    }
    const cells = new Cells(input, layout, this.#options);
    const handlers = {
      jobs: (row: Row) => this.#readJob(row, cells),
      tasks: (row: Row) => this.#readTask(row, cells),
      machines: (row: Row) => this.#readMachine(row, cells),
    };
    return scanRows(input, layout, this.#tally, handlers[layout.table]);
  }

  finish(): History {
    return this.#trace.finish();
  }

  #readJob(row: Row, cells: Cells): void {
    const { jobs } = this.#trace;
    const microseconds = wholeNumber(row, TIME, cells);
    const code = eventCode(row, JOB.event, cells);
    const schedulingClass = cells.number(row, JOB.schedulingClass);
    const job = jobs.rowOf(wholeNumber(row, JOB.id, cells));
    jobs.events.add(job, microseconds, code, 0);
    if (jobs.user.codes[job] !== 0) return;
    row.store(JOB.user, jobs.user, job);
    row.store(JOB.logicalName, jobs.name, job);
    jobs.schedulingClass.values[job] = schedulingClass;
  }

  #readTask(row: Row, cells: Cells): void {
    const { tasks } = this.#trace;
    const task = this.#trace.addTaskEvent(
      wholeNumber(row, TASK.job, cells),
      wholeNumber(row, TASK.index, cells),
      wholeNumber(row, TIME, cells),
      eventCode(row, TASK.event, cells),
      row.code(TASK.machine, tasks.nodes),
    );
    if (tasks.cpus.values[task] >= 0) return;
    row.store(TASK.user, tasks.user, task);
    // The tasks of one job are what is similar here.
    row.store(TASK.job, tasks.name, task);
    tasks.schedulingClass.values[task] = cells.number(row, TASK.schedulingClass);
    tasks.priority.values[task] = cells.number(row, TASK.priority);
    tasks.cpus.values[task] = cells.number(row, TASK.cpus) * MACHINE.cpus;
    tasks.memory.values[task] = Math.round(cells.number(row, TASK.memory) * MACHINE.memoryBytes);
    tasks.disk.values[task] = Math.round(cells.number(row, TASK.disk) * MACHINE.diskBytes);
  }

  #readMachine(row: Row, cells: Cells): void {
    const [cpus, memory] = [cells.number(row, HOST.cpus), cells.number(row, HOST.memory)];
    this.#trace.addMachine(wholeNumber(row, HOST.id, cells), cpus, memory);
  }
}
