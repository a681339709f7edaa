import { MINUTE } from "../../core/units.ts";
import { callSlurm, ownUserId } from "./commands.ts";
import type { Submission } from "./records.ts";
import { parseSacct, RECORD_FIELDS, type SacctRecord, sacctArguments } from "./sacct/records.ts";
import { type Context, groupBy, now, slurmId, type Task } from "./tasks.ts";

const TIMEOUT_SECONDS = 30;
const FIRST_REST_SECONDS = 10;
const LONGEST_REST_SECONDS = 10 * MINUTE;
/** Allows for clocks that differ. */
const SLACK_SECONDS = 5 * MINUTE;

/** What accounting has on some jobs. */
export class Entries {
  readonly #byId: Map<string, SacctRecord[]>;
  readonly #jobIds: Set<string>;

  constructor(records: readonly SacctRecord[]) {
    this.#byId = groupBy(records, (record) => record.id);
    this.#jobIds = new Set(records.map((record) => record.id.split("_")[0]));
  }

  knows({ jobId }: Submission): boolean {
    return this.#jobIds.has(String(jobId));
  }

  /** A job id has several records if it was requeued, or used again after a controller's crash. */
  finalRecord(task: Task): SacctRecord | undefined {
    const all = (task.chunk && this.#byId.get(slurmId(task.chunk.submission, [task]))) ?? [];
    // A requeued copy that is cancelled as it waits has a start too, but no node.
    const records = all.filter(({ nodes }) => !task.start || nodes.length > 0);
    const distance = ({ start }: SacctRecord): number =>
      Math.abs(start - (task.start?.at ?? now()));
    const record = records.reduce<SacctRecord | undefined>(
      (best, next) => (best && !(distance(next) < distance(best)) && best.start > 0 ? best : next),
      undefined,
    );
    return record?.outcome === "unfinished" ? undefined : record;
  }
}

/** Slurm's accounting, which may be late, down or absent. One that is down is left in peace. */
export class Accounting {
  readonly #context: Context;
  #restSeconds = 0;
  #restsUntil = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** One call for all of these. Nothing if accounting cannot be had. */
  async entriesOf(tasks: readonly Task[]): Promise<Entries | undefined> {
    const jobIds = new Set(tasks.map((task) => task.chunk?.submission.jobId));
    const earliest = tasks.reduce(
      (least, { start, chunk }) => Math.min(least, start?.at ?? chunk?.submission.at ?? least),
      now(),
    );
    const output = await this.#ask(
      [`--jobs=${[...jobIds]}`, ...sacctArguments(RECORD_FIELDS)],
      earliest,
    );
    return output === undefined ? output : new Entries(parseSacct(output));
  }

  /** The id of a submission whose answer was lost, and which the queue has since forgotten. */
  async findJobId(submission: Submission): Promise<string | undefined> {
    const args = ["--allocations", ...sacctArguments(["JobID", "SubmitLine"])];
    const output = await this.#ask(args, submission.at);
    const line = output?.split("\n").find((text) => text.includes(`${submission.name}.`));
    return line && /^\d+/.exec(line)?.[0];
  }

  async #ask(args: readonly string[], since: number): Promise<string | undefined> {
    const { site, env, mention } = this.#context;
    if (!site.hasAccounting || now() < this.#restsUntil) return undefined;
    const age = Math.ceil(now() - since + SLACK_SECONDS);
    const filters = ["--noheader", `--user=${ownUserId()}`, `--starttime=now-${age}seconds`];
    const answer = await callSlurm("sacct", [...filters, ...args], {
      env,
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    if (answer.isOk) {
      this.#restSeconds = 0;
      return answer.stdout;
    }
    this.#restSeconds = Math.min(LONGEST_REST_SECONDS, this.#restSeconds * 2 || FIRST_REST_SECONDS);
    this.#restsUntil = now() + this.#restSeconds;
    mention(
      "Slurm's accounting does not answer. The run goes on, without figures for memory and CPU use.",
    );
    return undefined;
  }
}
