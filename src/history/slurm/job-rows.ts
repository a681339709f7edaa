import { expandNodes } from "../../backend/slurm/sacct/node-list.ts";
import { parseExitCode, parseTres, type Tres } from "../../backend/slurm/sacct/values.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { HOUR, MINUTE } from "../../core/units.ts";
import type { HistoryBuilder, Numbers, Texts } from "../builder.ts";
import { Remembered } from "../labels.ts";
import type { Cells } from "../table/cells.ts";
import type { Header } from "../table/header.ts";
import { ABSENT, type Row } from "../table/row.ts";
import { type MemoryRequest, parseMemoryRequest } from "./memory-request.ts";

const NUMBERS = [
  ...["submit", "eligible", "start", "end", "elapsedSeconds", "limitSeconds", "cpus", "gpus"],
  ...["memoryBytes", "nodeCount", "cpuSeconds", "exitCode"],
] as const;
/** In place of a code in `nodes`, where Slurm says that the job had none. */
const NONE_ASSIGNED = -1;

/** Where each field lies in a dump. */
function columnsOf(header: Header) {
  const at = (...names: string[]): number => header.find(...names);
  return {
    ...{ submit: at("Submit"), eligible: at("Eligible"), start: at("Start"), end: at("End") },
    ...{ elapsed: at("ElapsedRaw", "Elapsed"), suspended: at("Suspended") },
    ...{ limit: at("Timelimit", "TimelimitRaw"), exit: at("ExitCode"), nodes: at("NodeList") },
    ...{ askedCpus: at("ReqCPUS"), givenCpus: at("AllocCPUS", "NCPUS"), memory: at("ReqMem") },
    ...{ askedNodes: at("ReqNodes"), givenNodes: at("AllocNodes", "NNodes") },
    ...{ asked: at("ReqTRES"), given: at("AllocTRES"), gres: at("ReqGRES", "AllocGRES") },
    ...{ usedCpu: at("TotalCPU"), heldCpu: at("CPUTimeRAW", "CPUTime"), priority: at("Priority") },
  };
}

/** Copies the cells of a job's own row, as against a step's, into the attempts table. */
export class JobRows {
  readonly #table: HistoryBuilder;
  readonly #cells: Cells;
  readonly #at: ReturnType<typeof columnsOf>;
  readonly #into: Record<(typeof NUMBERS)[number], Numbers>;
  readonly #texts: readonly { column: number; into: Texts }[];
  readonly #nodes: Texts;
  readonly #givenCpus: Numbers;
  readonly #priority: Numbers | undefined;
  readonly #nodeCodes: Remembered<number>;
  readonly #exitCodes = new Remembered(parseExitCode);
  readonly #memories = new Remembered<MemoryRequest | null>(parseMemoryRequest);
  /** A narrow column ends a list with `+`, which leaves its last item in doubt. */
  readonly #resources = new Remembered<Tres>((text) => parseTres(text.replace(/[^,]*\+$/, "")));

  constructor(table: HistoryBuilder, header: Header, cells: Cells) {
    this.#table = table;
    this.#cells = cells;
    this.#at = columnsOf(header);
    this.#into = Object.fromEntries(NUMBERS.map((name) => [name, table.numbers(name)])) as never;
    this.#texts = [...textColumns(table, header)].map(([column, into]) => ({ column, into }));
    this.#nodes = table.texts("nodes");
    this.#givenCpus = table.extraNumbers("allocated_cpus", "afterwards");
    // Slurm keeps a job's last priority, which has grown with its wait.
    this.#priority = header.has("Priority")
      ? table.extraNumbers("last_priority", "afterwards")
      : undefined;
    this.#nodeCodes = new Remembered((list) =>
      /^none assigned$/i.test(list)
        ? NONE_ASSIGNED
        : this.#nodes.labels.internText(expandNodes(list).join(",")),
    );
  }

  /** The row's outcome is already set. */
  copy(row: Row, to: number, isPending: boolean): void {
    const [at, into, cells] = [this.#at, this.#into, this.#cells];
    for (const { column, into } of this.#texts) row.store(column, into, to);
    const nodes = row.parsed(at.nodes, this.#nodeCodes);
    this.#nodes.codes[to] = Math.max(0, nodes);
    const givenCpus = this.#copyRequest(row, to);
    this.#copyTimes(row, to, isPending, nodes === NONE_ASSIGNED, givenCpus);
    if (this.#priority) this.#priority.values[to] = cells.number(row, at.priority);
    if (isPending) return;
    into.cpuSeconds.values[to] = cells.seconds(row, at.usedCpu);
    if (this.#table.outcome[to] !== OUTCOME_CODES.unfinished) {
      into.exitCode.values[to] = row.parsed(at.exit, this.#exitCodes);
    }
  }

  /** Gives the CPUs that the job was allocated. */
  #copyRequest(row: Row, to: number): number {
    const [at, into, cells] = [this.#at, this.#into, this.#cells];
    const asked = row.parsed(at.asked, this.#resources);
    const given = row.parsed(at.given, this.#resources);
    // Large counts are shortened as sizes are: 1.50K.
    const givenCpus = cells.bytes(row, at.givenCpus) || given.cpus;
    const givenNodes = cells.bytes(row, at.givenNodes) || given.nodeCount;
    const cpus = cells.bytes(row, at.askedCpus) || asked.cpus || givenCpus || NaN;
    const nodeCount = cells.bytes(row, at.askedNodes) || asked.nodeCount || givenNodes || NaN;
    const memory = row.parsed(at.memory, this.#memories);
    if (memory === null) throw cells.badValue(row, at.memory, "a size such as 4G or 2500Mc");
    const times =
      memory.per === "cpu"
        ? givenCpus || cpus
        : memory.per === "node"
          ? givenNodes || nodeCount
          : 1;
    into.cpus.values[to] = cpus;
    into.nodeCount.values[to] = nodeCount;
    into.memoryBytes.values[to] =
      memory.bytes * times || asked.memoryBytes || given.memoryBytes || NaN;
    const gres = at.gres === ABSENT ? NaN : row.parsed(at.gres, this.#resources).gpus;
    into.gpus.values[to] = asked.gpus || given.gpus || gres || (asked.cpus || given.cpus ? 0 : NaN);
    into.limitSeconds.values[to] = cells.seconds(row, at.limit, MINUTE) || NaN;
    if (givenCpus > 0 && givenCpus !== cpus) this.#givenCpus.values[to] = givenCpus;
    return givenCpus;
  }

  #copyTimes(
    row: Row,
    to: number,
    isPending: boolean,
    hadNoNodes: boolean,
    givenCpus: number,
  ): void {
    const [at, into, cells] = [this.#at, this.#into, this.#cells];
    const submit = cells.time(row, at.submit) || NaN;
    into.submit.values[to] = submit;
    into.eligible.values[to] = cells.time(row, at.eligible) || NaN;
    if (isPending) return;
    let start = cells.time(row, at.start) || NaN;
    let end = cells.time(row, at.end) || NaN;
    let elapsed = cells.seconds(row, at.elapsed);
    if (at.elapsed === ABSENT && at.heldCpu !== ABSENT) {
      const held = cells.seconds(row, at.heldCpu);
      if (givenCpus > 0) elapsed = held / givenCpus;
      else this.#table.extraNumbers("allocated_cpu_seconds", "afterwards").values[to] = held;
    }
    const isOver = this.#table.outcome[to] !== OUTCOME_CODES.unfinished;
    // Older versions give a job that never ran a start equal to its end.
    const neverRan =
      !(elapsed > 0) && !(end > start) && (hadNoNodes || (at.start !== ABSENT && !start));
    if (neverRan) {
      into.end.values[to] = end;
      return;
    }
    const suspended = cells.seconds(row, at.suspended);
    const span = elapsed + (suspended || 0);
    if (start < submit || Math.abs(end - start - span) > 0) {
      // In the hour that a clock change repeats, the start may be the later of two moments.
      const later = cells.dates.zone.repeatOf(start);
      if (start < submit || end - later === span) start = later;
      const gap = Math.abs(end - start - span);
      if (gap === HOUR || gap === HOUR / 2 || end < start) end = start + span;
    }
    if (at.start === ABSENT) start = end - span;
    if (at.end === ABSENT && isOver) end = start + span;
    into.start.values[to] = start;
    into.end.values[to] = end;
    if (end - start !== elapsed) into.elapsedSeconds.values[to] = elapsed;
  }
}

/** The columns of a dump that are copied as text, each with where it goes. */
export function textColumns(table: HistoryBuilder, header: Header): Map<number, Texts> {
  const columns = new Map([
    [header.find("Cluster"), table.texts("cluster")],
    [header.find("User", "UID"), table.texts("user")],
    [header.find("Account"), table.texts("account")],
    [header.find("JobName"), table.texts("name")],
    [header.find("Partition"), table.texts("queue")],
    [header.find("QOS"), table.extraTexts("qos", "at-submission")],
  ]);
  columns.delete(ABSENT);
  return columns;
}
