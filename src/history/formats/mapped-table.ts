import { parseState } from "../../backend/slurm/sacct/states.ts";
import { parseTres } from "../../backend/slurm/sacct/values.ts";
import type { History } from "../../core/history.ts";
import { OUTCOME_CODES, OUTCOMES, type Outcome, TIERS } from "../../core/outcome.ts";
import { settleRepeats } from "../attempt-order.ts";
import { HistoryBuilder, type Texts } from "../builder.ts";
import {
  CAPACITY_COLUMNS,
  EXTRA_COLUMN_NAME,
  FORMULA_START,
  ID_REUSE_COLUMN,
  isAlwaysWritten,
  type NumberKind,
  TABLE_COLUMNS,
} from "../columns.ts";
import type { Input } from "../input/input.ts";
import { Remembered } from "../labels.ts";
import type { ReadOptions } from "../options.ts";
import { OutcomeWords } from "../outcome-words.ts";
import type { Reader } from "../reader.ts";
import { BAD_VALUE, RowError, type Tally } from "../reading.ts";
import type { Cells } from "../table/cells.ts";
import { type Header, keyOf } from "../table/header.ts";
import { looksLikeJson } from "../table/json.ts";
import { ABSENT, type Row } from "../table/row.ts";
import type { RowHandler } from "../table/scan.ts";
import { readTable } from "../table/table.ts";
import { Mapping, mappableTest, type Source } from "./mapping.ts";

/** Copies a cell of the user's row into the attempt at `at`. */
type Copy = (row: Row, at: number) => void;

const APOSTROPHE = 39;
const COMMON_ENDINGS = new Map<string, Outcome>([
  ...OUTCOMES.map((outcome) => [keyOf(outcome), outcome] as const),
  ...["complete", "success", "succeeded", "done", "ok", "pass", "passed"].map(
    (word) => [word, "completed"] as const,
  ),
  ...["fail", "failure", "error"].map((word) => [word, "failed"] as const),
  ["canceled", "cancelled"],
  ["oomkilled", "out-of-memory"],
  ["evicted", "preempted"],
]);

function commonOutcome(word: string): number | undefined {
  // Slurm's short codes are left out: S may as well be a success as a suspension.
  const outcome =
    COMMON_ENDINGS.get(keyOf(word)) ?? (word.length > 2 ? parseState(word).outcome : undefined);
  return outcome === undefined ? undefined : OUTCOME_CODES[outcome];
}

/** Forestall's own attempts table, and any other table whose columns can be mapped to it. */
export class MappedTableReader implements Reader {
  readonly #options: ReadOptions;
  readonly #tally: Tally;
  readonly #table = new HistoryBuilder();
  readonly #words: OutcomeWords;
  readonly #fileStarts: number[] = [];

  constructor(options: ReadOptions, tally: Tally) {
    this.#options = options;
    this.#tally = tally;
    this.#words = new OutcomeWords(options);
  }

  read(input: Input): Promise<void> {
    this.#fileStarts.push(this.#table.length);
    return readTable(input, this.#options, this.#tally, {
      isKnown: mappableTest(this.#options),
      bind: (header, cells) => this.#bind(header, cells, input),
    });
  }

  finish(): History {
    const table = this.#table;
    const scope = table.scratch(ID_REUSE_COLUMN).values;
    table.remove(settleRepeats(table, this.#tally, { fileStarts: this.#fileStarts, scope }));
    this.#words.noteUnknown(this.#tally);
    return table.finish();
  }

  #bind(header: Header, cells: Cells, input: Input): RowHandler {
    const table = this.#table;
    const isJson = looksLikeJson(input.head);
    const mapping = new Mapping(header, this.#options, input.name, isJson);
    const isOurOwn = TABLE_COLUMNS.filter(isAlwaysWritten).every(({ name }) => header.has(name));
    if (isOurOwn) cells.ruleOutSpreadsheetDays();
    if (mapping.guesses.length > 0) {
      this.#tally.note(`Columns were taken as --map ${mapping.guesses.join(",")}.`);
    }
    const copies = [
      ...[...mapping.entries()].flatMap(
        ([name, source]) => this.#copyOf(name, source, cells, input.isExact || isJson) ?? [],
      ),
      ...this.#bookkeeping(header, cells),
      ...this.#derivations(mapping, cells),
      this.#idCheck(mapping.get("job").column),
      this.#outcomeCopy(mapping.get("outcome").column),
    ];
    return (row) => {
      const at = table.add();
      try {
        for (const copy of copies) copy(row, at);
      } catch (error) {
        table.drop();
        throw error;
      }
    };
  }

  #copyOf(name: string, source: Source, cells: Cells, isExact: boolean): Copy | undefined {
    const table = this.#table;
    const [, when, holds, extraName] = EXTRA_COLUMN_NAME.exec(name) ?? [];
    const known = when === "submission" ? "at-submission" : "afterwards";
    const ours = TABLE_COLUMNS.find((column) => column.name === name);
    if (holds === "text") return textCopy(source, table.extraTexts(extraName, known), isExact);
    if (ours?.kind === "text") return textCopy(source, table.texts(ours.field), isExact);
    if (ours?.kind === "outcome" || (!ours && !holds)) return undefined;
    const into = ours ? table.numbers(ours.field) : table.extraNumbers(extraName, known);
    const read = numberReader(ours?.kind ?? "number", source, cells);
    const mayBeNegative = !ours || ours.kind === "time" || /^(priority|exit_code)$/.test(name);
    return (row, at) => {
      const value = read(row);
      // Many tables write -1 for unknown.
      into.values[at] =
        value >= 0 || (mayBeNegative && (value !== -1 || ours?.kind !== "time")) ? value : NaN;
    };
  }

  /** The columns that `--attempts` adds so that nothing is lost. */
  #bookkeeping(header: Header, cells: Cells): Copy[] {
    const table = this.#table;
    const [reuse, reuseColumn] = [table.scratch(ID_REUSE_COLUMN), header.find(ID_REUSE_COLUMN)];
    const copies = Object.entries(CAPACITY_COLUMNS)
      .filter(([, name]) => header.has(name))
      .map(([key, name]): Copy => {
        const column = header.find(name);
        let largest = Reflect.get(table.capacity, key) ?? -1;
        return (row) => {
          const amount = cells.number(row, column);
          if (!(amount > largest)) return;
          largest = amount;
          table.capacity = { ...table.capacity, [key]: amount };
        };
      });
    if (reuseColumn === ABSENT) return copies;
    return [...copies, (row, at) => (reuse.values[at] = cells.number(row, reuseColumn))];
  }

  /** What follows from a wait, a run time or a list of resources, where a column is missing. */
  #derivations(mapping: Mapping, cells: Cells): Copy[] {
    const table = this.#table;
    const lacks = (name: string): boolean => mapping.get(name).column === ABSENT;
    const [submit, start, end] = [
      table.numbers("submit"),
      table.numbers("start"),
      table.numbers("end"),
    ];
    const copies: Copy[] = [];
    if (lacks("start") && !lacks("wait_seconds")) {
      const { column, unit } = mapping.get("wait_seconds");
      copies.push((row, at) => {
        const wait = cells.seconds(row, column, unit);
        if (wait >= 0) start.values[at] = submit.values[at] + wait;
      });
    }
    if (!lacks("elapsed_seconds") && (lacks("end") || (lacks("start") && lacks("wait_seconds")))) {
      const elapsed = table.numbers("elapsedSeconds");
      const [from, to, sign] = lacks("end") ? [start, end, 1] : [end, start, -1];
      copies.push((_, at) => (to.values[at] = from.values[at] + sign * elapsed.values[at]));
    }
    if (!lacks("tres")) {
      const [lists, { column }] = [new Remembered(parseTres), mapping.get("tres")];
      for (const field of ["cpus", "memoryBytes", "gpus", "nodeCount"] as const) {
        const into = table.numbers(field);
        copies.push((row, at) => {
          if (Number.isNaN(into.values[at])) into.values[at] = row.parsed(column, lists)[field];
        });
      }
    }
    return copies;
  }

  #idCheck(column: number): Copy {
    const { job } = this.#table;
    if (column === ABSENT) {
      this.#tally.note("No column is mapped to job, so each row is a job, numbered from 1.");
      return (_, at) => (job.codes[at] = job.labels.internText(String(at + 1)));
    }
    return (row) => {
      if (row.isEmpty(column)) throw new RowError(BAD_VALUE, "the row has no job id");
    };
  }

  #outcomeCopy(column: number): Copy {
    const endings = new Remembered((word) => this.#words.ending(word, commonOutcome(word)));
    return (row, at) => {
      const ending = row.parsed(column, endings);
      ending.attempts++;
      this.#table.outcome[at] = ending.outcome;
    };
  }
}

function textCopy({ column }: Source, into: Texts, isExact: boolean): Copy {
  return (row, at) => {
    const isGuarded = !isExact && row.bytes[row.starts[column]] === APOSTROPHE;
    if (isGuarded && FORMULA_START.test(row.text(column))) {
      into.codes[at] = into.labels.internText(row.text(column).slice(1));
    } else row.store(column, into, at);
  };
}

function numberReader(
  kind: NumberKind,
  { column, unit }: Source,
  cells: Cells,
): (row: Row) => number {
  if (kind !== "tier") return (row) => cells[kind](row, column, unit);
  const tiers = new Remembered((word) => (TIERS as readonly string[]).indexOf(word.toLowerCase()));
  return (row) => {
    const tier = row.parsed(column, tiers);
    if (tier >= 0 || row.isEmpty(column)) return tier;
    throw cells.badValue(row, column, `one of ${TIERS.join(", ")}`);
  };
}
