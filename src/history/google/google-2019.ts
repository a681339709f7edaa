import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { Input } from "../input/input.ts";
import type { ReadOptions } from "../options.ts";
import type { Reader } from "../reader.ts";
import type { Tally } from "../reading.ts";
import type { Cells } from "../table/cells.ts";
import type { Header } from "../table/header.ts";
import type { Row } from "../table/row.ts";
import type { RowHandler } from "../table/scan.ts";
import { readTable } from "../table/table.ts";
import { EventCode } from "./events.ts";
import { isGoogle2019Name } from "./layouts.ts";
import type { Subjects } from "./subjects.ts";
import { MACHINE, Trace, wholeNumber } from "./trace.ts";

const TIER_FLOORS = [100, 120, 360];
const ALLOC_SET = 1;

/** Reads one size of a nested cell, such as `{'cpus': 0.02, 'memory': None}`, or of its own. */
function shareReader(
  header: Header,
  cells: Cells,
  name: string,
  size: string,
): (row: Row) => number {
  const [whole, part] = [header.find(name), header.find(`${name}.${size}`)];
  const form = new RegExp(`${size}['"]?: *['"]?(\\d[\\d.eE+-]*)`);
  return (row) =>
    row.isEmpty(whole) ? cells.number(row, part) : Number(form.exec(row.text(whole))?.[1]);
}

/** Google's 2019 trace as JSON lines or a table, and the sample of it on Kaggle. */
export class Google2019Reader implements Reader {
  readonly #options: ReadOptions;
  readonly #tally: Tally;
  readonly #trace: Trace;

  constructor(options: ReadOptions, tally: Tally) {
    this.#options = options;
    this.#tally = tally;
    this.#trace = new Trace(tally, TIER_FLOORS);
  }

  read(input: Input): Promise<void> {
    return readTable(input, this.#options, this.#tally, {
      isKnown: isGoogle2019Name,
      bind: (header, cells) => this.#bind(header, cells, input),
    });
  }

  finish(): History {
    if (this.#trace.isSample) {
      this.#tally.note(
        "The Kaggle sample holds scattered events of instances, so most attempts lack a start or " +
          "an end. Outcomes follow Google's event codes, not the sample's event and failed columns.",
      );
    }
    return this.#trace.finish();
  }

  #bind(header: Header, cells: Cells, input: Input): RowHandler {
    if (!header.has("collection_id")) {
      if (header.has("machine_id")) return this.#machineHandler(header, cells);
      throw new InputError(`${input.name}: a table of Google's 2019 trace needs a collection_id.`);
    }
    this.#trace.isSample ||= header.has("instance_events_type");
    const kind = header.find("collection_type");
    const handle = header.has("instance_index")
      ? this.#instanceHandler(header, cells)
      : this.#collectionHandler(header, cells);
    return (row) => {
      if (cells.number(row, kind) !== ALLOC_SET) handle(row);
      else this.#tally.leaveOut("an alloc set, which is not a job", `${input.name}:${row.line}`);
    };
  }

  #machineHandler(header: Header, cells: Cells): RowHandler {
    const id = header.find("machine_id");
    const [cpus, memory] = ["cpus", "memory"].map((size) =>
      shareReader(header, cells, "capacity", size),
    );
    return (row) => this.#trace.addMachine(wholeNumber(row, id, cells), cpus(row), memory(row));
  }

  #collectionHandler(header: Header, cells: Cells): RowHandler {
    const { jobs } = this.#trace;
    const [id, time, type, after] = [
      "collection_id",
      "time",
      "type",
      "start_after_collection_ids",
    ].map((name) => header.find(name));
    const describe = describer(jobs, header, cells);
    return (row) => {
      const [microseconds, code] = [
        wholeNumber(row, time, cells),
        wholeNumber(row, type, cells, EventCode.last),
      ];
      const job = jobs.rowOf(wholeNumber(row, id, cells));
      jobs.events.add(job, microseconds, code, 0);
      describe(row, job);
      const awaited = row.text(after).match(/\d+/g);
      if (awaited) jobs.table.setTexts(job, { after: JSON.stringify(awaited) });
    };
  }

  #instanceHandler(header: Header, cells: Cells): RowHandler {
    const { tasks } = this.#trace;
    const [id, index, time, machine] = [
      "collection_id",
      "instance_index",
      "time",
      "machine_id",
    ].map((name) => header.find(name));
    const type = header.find("instance_events_type", "type");
    const isEvent = header.has("time");
    const describe = describer(tasks, header, cells);
    const [cpus, memory] = ["cpus", "memory"].map((size) =>
      shareReader(header, cells, "resource_request", size),
    );
    const addUsage = usageReader(tasks, header, cells);
    return (row) => {
      const [jobId, taskIndex] = [wholeNumber(row, id, cells), wholeNumber(row, index, cells)];
      const task = isEvent
        ? this.#trace.addTaskEvent(
            jobId,
            taskIndex,
            wholeNumber(row, time, cells),
            wholeNumber(row, type, cells, EventCode.last),
            cells.number(row, machine) > 0 ? row.code(machine, tasks.nodes) : 0,
          )
        : tasks.find(jobId, taskIndex);
      if (task < 0) return;
      describe(row, task);
      addUsage(row, task);
      if (tasks.cpus.values[task] >= 0) return;
      tasks.cpus.values[task] = cpus(row) * MACHINE.cpus;
      tasks.memory.values[task] = Math.round(memory(row) * MACHINE.memoryBytes);
    };
  }
}

type Copy = (row: Row, subject: number) => void;

/** Copies what every event repeats about its subject, from the first event that has it. */
function describer(subjects: Subjects, header: Header, cells: Cells): Copy {
  const [id, user, name, cluster, priority, kind] = [
    "collection_id",
    "user",
    "collection_logical_name",
    "cluster",
    "priority",
    "scheduling_class",
  ].map((column) => header.find(column));
  const clusters = subjects.table.texts("cluster");
  return (row, subject) => {
    if (subjects.user.codes[subject] === 0) {
      row.store(user, subjects.user, subject);
      row.store(row.isEmpty(name) ? id : name, subjects.name, subject);
      row.store(cluster, clusters, subject);
    }
    if (subjects.priority.values[subject] >= 0) return;
    subjects.priority.values[subject] = cells.number(row, priority);
    subjects.schedulingClass.values[subject] = cells.number(row, kind);
  };
}

/** Usage is measured over windows of up to five minutes. The longest window's average is kept. */
function usageReader({ table }: Subjects, header: Header, cells: Cells): Copy {
  const [from, to] = [header.find("start_time"), header.find("end_time")];
  const most = shareReader(header, cells, "maximum_usage", "memory");
  const [cpus, memory] = ["cpus", "memory"].map((size) =>
    shareReader(header, cells, "average_usage", size),
  );
  const peak = table.numbers("peakMemoryBytes");
  const [window, usedCpus, usedMemory] = [
    "usage_seconds",
    "average_cpus",
    "average_memory_bytes",
  ].map((name) => table.extraNumbers(name, "afterwards"));
  return (row, task) => {
    const peakBytes = Math.round(most(row) * MACHINE.memoryBytes);
    if (peakBytes > (peak.values[task] || 0)) peak.values[task] = peakBytes;
    const seconds = (cells.number(row, to) - cells.number(row, from)) / 1e6;
    if (!(seconds > (window.values[task] || 0))) return;
    window.values[task] = seconds;
    usedCpus.values[task] = cpus(row) * MACHINE.cpus;
    usedMemory.values[task] = Math.round(memory(row) * MACHINE.memoryBytes);
  };
}
