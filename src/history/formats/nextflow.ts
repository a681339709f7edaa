import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import { addUnder } from "../../core/lists.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { HistoryBuilder } from "../builder.ts";
import type { Input } from "../input/input.ts";
import type { ReadOptions } from "../options.ts";
import { rowsWhere, sortRows } from "../order.ts";
import { OutcomeWords } from "../outcome-words.ts";
import type { Reader } from "../reader.ts";
import { REPEATED_ROW, type Tally } from "../reading.ts";
import type { Cells } from "../table/cells.ts";
import type { Header } from "../table/header.ts";
import type { Row } from "../table/row.ts";
import type { RowHandler } from "../table/scan.ts";
import { readTable } from "../table/table.ts";
import { isNextflowField } from "./nextflow-fields.ts";

const MILLISECOND = 0.001;
const KILLED = 137;
const RETRIED = new Set([OUTCOME_CODES.failed, OUTCOME_CODES["out-of-memory"]]);
const STATUSES = new Map([
  ["COMPLETED", OUTCOME_CODES.completed],
  ["FAILED", OUTCOME_CODES.failed],
  ["ABORTED", OUTCOME_CODES.cancelled],
  ["NEW", OUTCOME_CODES.unfinished],
  ["SUBMITTED", OUTCOME_CODES.unfinished],
  ["RUNNING", OUTCOME_CODES.unfinished],
]);

/** A Nextflow trace. A job is a task with its retries, under the `task_id` of its first attempt. */
export class NextflowReader implements Reader {
  readonly #options: ReadOptions;
  readonly #tally: Tally;
  readonly #words: OutcomeWords;
  readonly #table = new HistoryBuilder();
  /** Each row's full name, such as `align (sample1)`, which is all that a retry need share. */
  readonly #taskNames: string[] = [];
  readonly #seen = new Set<string>();

  constructor(options: ReadOptions, tally: Tally) {
    this.#options = options;
    this.#tally = tally;
    this.#words = new OutcomeWords(options);
  }

  read(input: Input): Promise<void> {
    return readTable(input, this.#options, this.#tally, {
      isKnown: isNextflowField,
      bind: (header, cells) => this.#bind(header, cells, input),
    });
  }

  finish(): History {
    this.#joinRetries();
    this.#words.noteUnknown(this.#tally);
    return this.#table.finish();
  }

  #bind(header: Header, cells: Cells, input: Input): RowHandler {
    if (!header.has("task_id", "hash", "name", "process")) {
      throw new InputError(`${input.name}: a Nextflow trace needs a task_id, hash or name column.`);
    }
    if (!header.has("memory") || !header.has("cpus")) {
      this.#tally.note(
        "The trace lacks the requests. Add cpus, memory, time and attempt to trace.fields.",
      );
    }
    const table = this.#table;
    const columns: Record<string, number> = {};
    const at = (name: string): number => {
      columns[name] ??= header.find(name);
      return columns[name];
    };
    const text = (row: Row, name: string): string => row.text(at(name)).replace(/^-$/, "");
    return (row) => {
      const status = text(row, "status").toUpperCase();
      const place = `${input.name}:${row.line}`;
      if (status === "CACHED")
        return this.#tally.leaveOut("a task cached from an earlier run", place);
      const numbers = numbersOf(row, cells, at);
      const [id, hash, name] = [text(row, "task_id"), text(row, "hash"), text(row, "name")];
      const identity = [id, hash, name, numbers.submit, numbers.attempt, status].join("\n");
      const isNew = this.#seen.size < this.#seen.add(identity).size;
      if (!isNew && id + hash !== "") return this.#tally.leaveOut(REPEATED_ROW, place);

      const added = table.add();
      const process = text(row, "process") || name.replace(/ \(.*\)$/s, "");
      table.setNumbers(added, numbers);
      table.setTexts(added, {
        name: process,
        queue: text(row, "queue"),
        nodes: text(row, "hostname"),
      });
      table.job.codes[added] = table.job.labels.appendText(id || hash || name || String(added + 1));
      this.#taskNames.push(name || `${process} (${text(row, "tag")})`);
      const ending = this.#words.ending(status, STATUSES.get(status));
      ending.attempts++;
      const wasKilled = ending.outcome === OUTCOME_CODES.failed && numbers.exitCode === KILLED;
      table.outcome[added] = wasKilled ? OUTCOME_CODES["out-of-memory"] : ending.outcome;
    };
  }

  /** A row retries the oldest failure of its name that had ended and that nothing has retried. */
  #joinRetries(): void {
    const { length, job, outcome, submit, end } = this.#table.finish();
    const attempt = this.#table.numbers("attempt").values;
    // By attempt too, where the trace numbers them, so that a retry need not search.
    const failures = new Map<string, number[]>();
    const keyOf = (row: number, number: number): string => `${number} ${this.#taskNames[row]}`;
    const rows = rowsWhere(length, () => true);
    for (const row of sortRows(rows, (one, other) => submit[one] - submit[other] || 0)) {
      const given = attempt[row] || NaN;
      const waiting = failures.get(keyOf(row, given - 1)) ?? [];
      const index = waiting.findIndex((earlier) => given > 0 || !(end[earlier] > submit[row] + 1));
      if (index >= 0) {
        const [earlier] = waiting.splice(index, 1);
        job.codes[row] = job.codes[earlier];
        attempt[row] = attempt[earlier] + 1;
      }
      attempt[row] ||= 1;
      if (RETRIED.has(outcome[row])) addUnder(failures, keyOf(row, given), row);
    }
  }
}

type TaskNumbers = Parameters<HistoryBuilder["setNumbers"]>[1];

/** `realtime` is the run, and `duration` counts from submission. Bare numbers are milliseconds. */
function numbersOf(row: Row, cells: Cells, at: (name: string) => number): TaskNumbers {
  const moment = (name: string): number => cells.time(row, at(name)) || NaN;
  const seconds = (name: string): number => cells.seconds(row, at(name), MILLISECOND);
  const [submit, run, exit] = [
    moment("submit"),
    seconds("realtime"),
    cells.number(row, at("exit")),
  ];
  const end = moment("complete") || submit + seconds("duration") || moment("start") + run;
  return {
    submit,
    start: moment("start") || Math.max(end - run, submit || 0),
    end,
    elapsedSeconds: run,
    attempt: cells.number(row, at("attempt")),
    // Nextflow writes the largest integer for a task that left no exit status.
    exitCode: exit < 2 ** 31 - 1 ? exit : NaN,
    cpus: cells.number(row, at("cpus")),
    memoryBytes: cells.bytes(row, at("memory")),
    diskBytes: cells.bytes(row, at("disk")),
    limitSeconds: seconds("time"),
    peakMemoryBytes: cells.bytes(row, at("peak_rss")) || NaN,
    cpuSeconds: (cells.number(row, at("%cpu")) / 100) * run,
  };
}
