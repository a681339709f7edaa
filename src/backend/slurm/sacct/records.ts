import type { Outcome } from "../../../core/outcome.ts";
import { expandNodes } from "./node-list.ts";
import { isMemoryKill, parseState, StepSign, stepSign } from "./states.ts";
import { parseExitCode, parseSlurmBytes, parseSlurmSeconds, parseTres } from "./values.ts";

/** No name holds it by chance, so a `|` in one does no harm. */
const DELIMITER = "\x1f";

/** The arguments that print these fields for every attempt and step, exactly and unabridged. */
export function sacctArguments(fields: readonly string[], delimiter: string = DELIMITER): string[] {
  const format = `--format=${fields.join(",")}`;
  return ["--parsable2", "--duplicates", "--noconvert", `--delimiter=${delimiter}`, format];
}

/** What `parseSacct` reads. The name is last, since it alone may hold a line break. */
export const RECORD_FIELDS: readonly string[] = [
  ...["JobID", "JobIDRaw", "State", "ExitCode", "Submit", "Start", "End", "NodeList", "TotalCPU"],
  ...["MaxRSS", "TRESUsageInTot", "ReqTRES", "TimelimitRaw", "User", "Account", "Partition"],
  "JobName",
];

/** One attempt of a Slurm job, with its steps folded in. NaN is unknown. */
export interface SacctRecord {
  /** As Slurm writes it: `12`, `12_7`, or `12_[1-9%2]` for tasks that have not started. */
  id: string;
  rawId: string;
  /** In full and alone, such as `CANCELLED`. */
  state: string;
  /** Who cancelled it, as a user id. */
  cancelledBy: string | undefined;
  outcome: Outcome;
  /** Whether any step ran out of memory, or failed, even if the job says COMPLETED. */
  stepRanOutOfMemory: boolean;
  stepFailed: boolean;
  exitCode: number;
  submit: number;
  start: number;
  end: number;
  nodes: string[];
  cpuSeconds: number;
  peakMemoryBytes: number;
  cpus: number;
  memoryBytes: number;
  gpus: number;
  nodeCount: number;
  limitSeconds: number;
  user: string;
  account: string;
  partition: string;
  name: string;
}

const wholeNumber = (text: string): number => (/^\d+$/.test(text) ? Number(text) : NaN);

function rowsOf(output: string): Record<string, string>[] {
  const rows: Record<string, string>[] = [];
  for (const line of output.replace(/\n$/, "").split("\n")) {
    const cells = line.split(DELIMITER);
    const last = rows.at(-1);
    if (cells.length >= RECORD_FIELDS.length && /^\d/.test(line)) {
      rows.push(Object.fromEntries(RECORD_FIELDS.map((field, index) => [field, cells[index]])));
    } else if (last) {
      last.JobName += `\n${line}`;
    }
  }
  return rows;
}

function recordOf(row: Record<string, string>): SacctRecord {
  const state = parseState(row.State);
  return {
    ...parseTres(row.ReqTRES),
    id: row.JobID,
    rawId: row.JobIDRaw,
    state: state.name,
    cancelledBy: / by (\d+)/.exec(row.State)?.[1],
    outcome: state.outcome ?? "unknown",
    stepRanOutOfMemory: false,
    stepFailed: false,
    exitCode: parseExitCode(row.ExitCode),
    submit: wholeNumber(row.Submit),
    start: wholeNumber(row.Start),
    end: wholeNumber(row.End),
    nodes: expandNodes(row.NodeList),
    cpuSeconds: parseSlurmSeconds(row.TotalCPU),
    peakMemoryBytes: NaN,
    limitSeconds: wholeNumber(row.TimelimitRaw) * 60,
    user: row.User,
    account: row.Account,
    partition: row.Partition,
    name: row.JobName,
  };
}

function addStep(record: SacctRecord, row: Record<string, string>): void {
  const sign = stepSign(parseState(row.State));
  record.stepRanOutOfMemory ||= sign === StepSign.outOfMemory;
  record.stepFailed ||= sign === StepSign.failed;
  if (isMemoryKill(parseState(record.state), sign)) record.outcome = "out-of-memory";
  const peakBytes = parseTres(row.TRESUsageInTot).memoryBytes || parseSlurmBytes(row.MaxRSS);
  if (peakBytes > (record.peakMemoryBytes || 0)) record.peakMemoryBytes = peakBytes;
}

/** Reads the output of `sacct` called with `sacctArguments(RECORD_FIELDS)`, oldest attempt first. */
export function parseSacct(output: string): SacctRecord[] {
  const records: SacctRecord[] = [];
  for (const row of rowsOf(output)) {
    const last = records.at(-1);
    if (!row.JobID.includes(".")) records.push(recordOf(row));
    else if (last && row.JobID.startsWith(`${last.id}.`)) addStep(last, row);
  }
  return records;
}
