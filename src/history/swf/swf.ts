import type { History, NumberColumnName, TextColumn } from "../../core/history.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { KIB } from "../../core/units.ts";
import { HistoryBuilder, type Numbers, type Texts } from "../builder.ts";
import { type Input, LINE_FEED } from "../input/input.ts";
import type { ReadOptions } from "../options.ts";
import { OutcomeWords } from "../outcome-words.ts";
import type { Reader } from "../reader.ts";
import type { Tally } from "../reading.ts";
import { FIELD_COUNT, readOddLine, readPlainLine } from "./lines.ts";
import { joinRepeats, STATUS_OUTCOMES } from "./parts.ts";

const ID = 0;
const SUBMIT = 1;
const WAIT = 2;
const RUN = 3;
const PROCESSORS = 4;
const CPU_TIME = 5;
const USED_MEMORY = 6;
const ASKED_PROCESSORS = 7;
const ASKED_TIME = 8;
const ASKED_MEMORY = 9;
const STATUS = 10;
const USER = 11;
const GROUP = 12;
const PROGRAM = 13;
const QUEUE = 14;
const PARTITION = 15;
const PRECEDING_JOB = 16;

const CANCELLED_STATUS = 5;
/** With more rows than this outside the standard's statuses, the field means something else. */
const MOST_FOREIGN_SHARE = 0.001;
const SMALL_IDS = 1 << 16;
const HEADER_FIELD = /^"?;\s*(UnixStartTime|MaxProcs|MaxNodes)[\s:,;"]+(\d+)/i;

const atLeastZero = (value: number): number => (value >= 0 ? value : NaN);
const aboveZero = (value: number): number => (value > 0 ? value : NaN);

/** A text column whose texts are numbers, looked up with no hashing. */
class NumberedTexts {
  readonly #column: Texts;
  readonly #codes = new Int32Array(SMALL_IDS);

  constructor(column: Texts) {
    this.#column = column;
  }

  set(row: number, id: number): void {
    if (id < 0) return;
    this.#column.codes[row] = this.#codes[id] || this.#intern(id);
  }

  #intern(id: number): number {
    const code = this.#column.labels.internText(String(id));
    this.#codes[id] = code;
    return code;
  }
}

/** A column that many logs leave unknown throughout, and that then takes no memory. */
class OptionalNumbers {
  readonly #table: HistoryBuilder;
  readonly #name: NumberColumnName;
  #column: Numbers | undefined;

  constructor(table: HistoryBuilder, name: NumberColumnName) {
    this.#table = table;
    this.#name = name;
  }

  set(row: number, value: number): void {
    if (Number.isNaN(value)) return;
    this.#column ??= this.#table.numbers(this.#name);
    this.#column.values[row] = value;
  }
}

/** The Standard Workload Format of the Parallel Workloads Archive. */
export class SwfReader implements Reader {
  readonly #tally: Tally;
  readonly #options: ReadOptions;
  readonly #fields = new Float64Array(FIELD_COUNT);
  readonly #table = new HistoryBuilder();
  readonly #id = this.#table.scratch("id");
  readonly #status = this.#table.scratch("status");
  readonly #submit = this.#table.numbers("submit");
  readonly #cpus = this.#table.numbers("cpus");
  readonly #limit = this.#table.numbers("limitSeconds");
  readonly #start = new OptionalNumbers(this.#table, "start");
  readonly #end = new OptionalNumbers(this.#table, "end");
  readonly #elapsed = new OptionalNumbers(this.#table, "elapsedSeconds");
  readonly #memory = new OptionalNumbers(this.#table, "memoryBytes");
  readonly #peak = new OptionalNumbers(this.#table, "peakMemoryBytes");
  readonly #cpuSeconds = new OptionalNumbers(this.#table, "cpuSeconds");
  readonly #user = new NumberedTexts(this.#table.texts("user"));
  readonly #account = new NumberedTexts(this.#table.texts("account"));
  readonly #name = new NumberedTexts(this.#table.texts("name"));
  readonly #queue = new NumberedTexts(this.#table.texts("queue"));
  readonly #partition = new NumberedTexts(this.#table.extraTexts("partition", "afterwards"));
  /** It carries over to the next file, since only the first part of a split log has a header. */
  #originSeconds = 0;
  #lastId = -Infinity;
  #mayRepeatIds = false;
  #foreignRows = 0;
  #line = 0;

  constructor(options: ReadOptions, tally: Tally) {
    this.#options = options;
    this.#tally = tally;
  }

  async read(input: Input): Promise<void> {
    this.#line = 0;
    await input.scan((block) => {
      const usedBytes = block.lastIndexOf(LINE_FEED) + 1;
      for (let at = 0; at < usedBytes; ) {
        at = this.#readPlainLines(block, at, usedBytes);
        if (at === usedBytes) break;
        const lineEnd = block.indexOf(LINE_FEED, at);
        this.#readOtherLine(block.toString("utf8", at, lineEnd).trim(), input);
        at = lineEnd + 1;
      }
      return usedBytes;
    });
  }

  finish(): History {
    const table = this.#table;
    const isStandard = this.#foreignRows <= MOST_FOREIGN_SHARE * table.length;
    if (this.#mayRepeatIds) joinRepeats(table, isStandard, this.#tally);
    if (!isStandard || this.#foreignRows > 0 || this.#options.outcomes)
      this.#mapStatuses(isStandard);
    table.numbers("attempt").values.fill(1, 0, table.length);
    return { ...table.finish(), job: numberedJobs(this.#id.values, table.length) };
  }

  #readPlainLines(block: Buffer, start: number, end: number): number {
    const rowsBefore = this.#table.length;
    let at = start;
    while (at < end) {
      const next = readPlainLine(block, at, this.#fields);
      if (next < 0) break;
      this.#addRow();
      at = next;
    }
    this.#line += this.#table.length - rowsBefore;
    this.#tally.rows += this.#table.length - rowsBefore;
    return at;
  }

  #readOtherLine(line: string, input: Input): void {
    this.#line++;
    const header = HEADER_FIELD.exec(line);
    if (header) this.#readHeader(header[1].toLowerCase(), Number(header[2]));
    const isTitle = this.#tally.rows === 0 && !/^"?-?\d+"?[\s,;|]/.test(line);
    if (isTitle || /^("?[;#]|[\s,;|]*$)/.test(line)) return;
    this.#tally.rows++;
    try {
      readOddLine(line, this.#fields);
      this.#addRow();
    } catch (error) {
      this.#tally.damaged(`${input.name}:${this.#line}`, error);
    }
  }

  #readHeader(name: string, value: number): void {
    const { capacity } = this.#table;
    if (name === "unixstarttime") this.#originSeconds = value;
    else if (value > 0) {
      const key = name === "maxprocs" ? "cpus" : "nodeCount";
      this.#table.capacity = { ...capacity, [key]: Math.max(value, capacity[key] ?? 0) };
    }
  }

  #addRow(): void {
    const fields = this.#fields;
    const row = this.#table.add();
    const status = fields[STATUS];
    const outcome = STATUS_OUTCOMES[status + 1];
    if (outcome === undefined) this.#foreignRows++;
    else this.#table.outcome[row] = outcome;
    if (fields[ID] <= this.#lastId) this.#mayRepeatIds = true;
    this.#id.values[row] = this.#lastId = fields[ID];
    this.#status.values[row] = status;

    const submit = this.#originSeconds + atLeastZero(fields[SUBMIT]);
    const waitEnd = submit + atLeastZero(fields[WAIT]);
    const run = atLeastZero(fields[RUN]);
    const neverRan = status === CANCELLED_STATUS && !(run >= 0 && run + fields[PROCESSORS] > 0);
    this.#submit.values[row] = submit;
    if (!neverRan) this.#start.set(row, waitEnd);
    this.#end.set(row, neverRan ? waitEnd : waitEnd + run);
    if (!neverRan && waitEnd + run - waitEnd !== run) this.#elapsed.set(row, run);

    const asked = fields[ASKED_PROCESSORS];
    const cpus = asked > 0 ? asked : aboveZero(fields[PROCESSORS]);
    const given = fields[PROCESSORS] > 0 ? fields[PROCESSORS] : cpus;
    this.#cpus.values[row] = cpus;
    this.#limit.values[row] = aboveZero(fields[ASKED_TIME]);
    this.#memory.set(row, aboveZero(fields[ASKED_MEMORY]) * KIB * cpus);
    this.#peak.set(row, atLeastZero(fields[USED_MEMORY]) * KIB * given);
    this.#cpuSeconds.set(row, atLeastZero(fields[CPU_TIME]) * given);

    this.#user.set(row, fields[USER]);
    this.#account.set(row, fields[GROUP]);
    this.#name.set(row, fields[PROGRAM]);
    this.#queue.set(row, fields[QUEUE]);
    this.#partition.set(row, fields[PARTITION]);
    if (fields[PRECEDING_JOB] > 0) {
      const after = this.#table.texts("after");
      after.codes[row] = after.labels.internText(`["${fields[PRECEDING_JOB]}"]`);
    }
  }

  #mapStatuses(isStandard: boolean): void {
    const table = this.#table;
    const words = new OutcomeWords(this.#options);
    const exitCode = table.numbers("exitCode").values;
    for (let row = 0; row < table.length; row++) {
      const status = this.#status.values[row];
      const byRule = isStandard ? STATUS_OUTCOMES[status + 1] : undefined;
      const ending = words.ending(String(status), status === -1 ? OUTCOME_CODES.unknown : byRule);
      ending.attempts++;
      table.outcome[row] = ending.outcome;
      if (!isStandard) exitCode[row] = atLeastZero(status);
    }
    if (!isStandard) {
      this.#tally.note(
        "This log's status field does not follow the standard, so 0 and 1 are not read as failed " +
          "and completed. If it holds exit codes, add --outcomes '0=completed,*=failed'.",
      );
    }
    words.noteUnknown(this.#tally);
  }
}

/** Each row is a job of its own, and its label is made only if someone asks. */
function numberedJobs(ids: Float64Array, length: number): TextColumn {
  const codes = new Int32Array(length);
  for (let row = 0; row < length; row++) codes[row] = row + 1;
  const label = (code: number): string => (code === 0 ? "" : String(ids[code - 1]));
  return { codes, labels: { size: length + 1, label } };
}
