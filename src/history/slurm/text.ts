import { parseState, StepSign } from "../../backend/slurm/sacct/states.ts";
import { parseExitCode } from "../../backend/slurm/sacct/values.ts";
import type { History } from "../../core/history.ts";
import type { Input } from "../input/input.ts";
import { Remembered } from "../labels.ts";
import type { ReadOptions } from "../options.ts";
import type { Reader } from "../reader.ts";
import type { Tally } from "../reading.ts";
import { Cells } from "../table/cells.ts";
import type { Header } from "../table/header.ts";
import { ABSENT, type Row } from "../table/row.ts";
import { type RowHandler, scanRows } from "../table/scan.ts";
import { FULL_COMMAND, SlurmAttempts } from "./attempts.ts";
import { JobRows } from "./job-rows.ts";
import { noteMissingFields, openDump } from "./layout.ts";
import { StepRows, StraySteps } from "./steps.ts";

const POINT = 46;
const PLUS = 43;
const ZERO = 48;
/** Slurm itself keeps no more of a name. */
const LONGEST_NAME = 1024;

/** The text that `sacct` prints, in any of its layouts and with any of its fields. */
export class SacctTextReader implements Reader {
  readonly #options: ReadOptions;
  readonly #tally: Tally;
  readonly #attempts: SlurmAttempts;
  readonly #strays = new StraySteps();
  /** The latest job's row, which its steps follow, even into the next part of a split dump. */
  #lastJob = -1;
  #isLastIdRepeated = false;
  #wasLastRowJob = false;

  constructor(options: ReadOptions, tally: Tally) {
    this.#options = options;
    this.#tally = tally;
    this.#attempts = new SlurmAttempts(options, tally);
  }

  async read(input: Input): Promise<void> {
    const { table } = this.#attempts;
    const { layout, splitter } = openDump(input, this.#options, table, {
      onTail: (line) => {
        const isName = layout.header.find("JobName") === layout.header.names.length - 1;
        if (!isName || !this.#wasLastRowJob) return;
        const { codes, labels } = table.texts("name");
        const name = labels.label(codes[this.#lastJob]);
        if (name.length < LONGEST_NAME) table.setTexts(this.#lastJob, { name: `${name}\n${line}` });
      },
      onDoubt: (column) =>
        this.#tally.note(
          `${input.name}: text with "${layout.delimiter}" in it leaves some rows' ` +
            `${layout.header.names[column]} unknown. Give sacct a --delimiter that no text holds.`,
        ),
    });
    const cells = new Cells(input, layout, this.#options);
    const steps = new StepRows(layout.header, cells);
    this.#attempts.beginFile();
    await scanRows(
      input,
      layout,
      this.#tally,
      this.#handler(layout.header, cells, steps, input),
      splitter,
    );
    noteMissingFields(layout.header, this.#tally);
    cells.noteZone(this.#tally, this.#options);
    if (steps.hasBoundedMemory) {
      this.#tally.note(
        "The memory of a step with several tasks is taken as their number times the largest. " +
          `TRESUsageInTot has the sum: ${FULL_COMMAND}`,
      );
    }
  }

  finish(): History {
    this.#strays.place(this.#attempts, this.#tally);
    return this.#attempts.finish();
  }

  #handler(header: Header, cells: Cells, steps: StepRows, input: Input): RowHandler {
    const attempts = this.#attempts;
    const { table } = attempts;
    const { job } = table;
    const jobs = new JobRows(table, header, cells);
    const [id, stateColumn] = [header.find("JobID", "JobIDRaw"), header.find("State")];
    const derived = header.find("DerivedExitCode");
    const states = new Remembered((text) => attempts.jobState(parseState(text)));
    const exitCodes = new Remembered(parseExitCode);
    const looksLikeStep = stepTest(header);

    const addJob = (row: Row, isIdWhole: boolean): void => {
      const state = row.parsed(stateColumn, states);
      if (attempts.isRevoked(state, input.name, row.line)) return;
      const added = table.add();
      attempts.setState(added, state);
      try {
        jobs.copy(row, added, state.name === "PENDING");
      } catch (error) {
        state.ending.attempts--;
        table.drop();
        throw error;
      }
      const knownIds = job.labels.size;
      if (isIdWhole) row.store(id, job, added);
      else job.codes[added] = job.labels.appendText(row.text(id) || String(added + 1));
      // The highest exit code of any step, which even sacct -X shows.
      if (derived !== ABSENT && row.parsed(derived, exitCodes) > 0)
        attempts.addSign(added, StepSign.failed);
      this.#lastJob = added;
      this.#isLastIdRepeated = job.labels.size === knownIds;
      this.#wasLastRowJob = true;
    };

    return (row) => {
      const { bytes } = row;
      const [start, end] = [row.starts[id], row.ends[id]];
      this.#wasLastRowJob = false;
      if (id !== ABSENT && (start === end || (bytes[start] - ZERO) >>> 0 > 9)) {
        throw cells.badValue(row, id, "a job id");
      }
      let point = start;
      while (point < end && bytes[point] !== POINT) point++;
      // With no id, or one that a narrow column cut short, only the other cells show a step.
      const isIdWhole = point < end || (id !== ABSENT && bytes[end - 1] !== PLUS);
      if (isIdWhole ? point === end : !looksLikeStep(row)) return addJob(row, isIdWhole);

      const [sign, peakBytes, last] = [steps.sign(row), steps.peakBytes(row), this.#lastJob];
      const followsItsJob =
        last >= 0 &&
        (!isIdWhole || job.labels.matches(job.codes[last], bytes, start, point)) &&
        !(this.#isLastIdRepeated && steps.start(row) < table.numbers("start").values[last]);
      if (followsItsJob) return attempts.addStep(last, sign, peakBytes);
      const step = { start: steps.start(row), sign, peakBytes, place: `${input.name}:${row.line}` };
      this.#strays.add(job.labels.intern(bytes, start, point), step);
    };
  }
}

/** Only a job's own row has a partition, a user and a time limit. */
function stepTest(header: Header): (row: Row) => boolean {
  const [own, name] = [header.find("Partition", "User", "Timelimit"), header.find("JobName")];
  return (row) => (own === ABSENT ? /^(batch|extern)$/.test(row.text(name)) : row.isEmpty(own));
}
