import { InputError } from "../../core/errors.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import { callSlurm, complaintOf, type Environment } from "./commands.ts";
import { optionWords, type SbatchOptions, without } from "./options.ts";
import { refusalIn, sbatchOptions } from "./sbatch-call.ts";

/** A batch of ever so many sizes is not worth a call for each. */
const MOST_TRIALS = 8;

/** Jobs that sbatch would be asked the same for. */
export interface Kind {
  readonly options: SbatchOptions;
  readonly jobs: JobSpec[];
}

/** Sorts fitted jobs by name and by what sbatch would be asked for. */
export function kindsOf(jobs: readonly JobSpec[]): Kind[] {
  const kinds = new Map<string, Kind>();
  let kind: Kind | undefined;
  for (const job of jobs) {
    const { request, command } = job;
    if (kind?.jobs[0].request !== request || kind.jobs[0].command.slurm !== command.slurm) {
      const options = sbatchOptions({ ...request, command });
      const key = JSON.stringify([request.name, options]);
      kind = kinds.get(key) ?? { options, jobs: [] };
      kinds.set(key, kind);
    }
    kind.jobs.push(job);
  }
  return [...kinds.values()];
}

/** Asks Slurm whether it would take these jobs. What may pass, such as a full queue, is let go. */
export async function checkWithSlurm(kinds: readonly Kind[], env: Environment): Promise<void> {
  const distinct = new Map(kinds.toReversed().map((kind) => [JSON.stringify(kind.options), kind]));
  const trials = [...distinct.values()]
    .slice(-MOST_TRIALS)
    .map(async ({ jobs: [first], options }) => {
      // A batch that resumes may depend on a job that Slurm has since forgotten.
      const args = ["--test-only", ...optionWords(without(options, ["dependency"])), "--wrap=true"];
      const answer = await callSlurm("sbatch", args, { env, cwd: first.command.folder });
      if (answer.isOk || refusalIn(answer) !== "final") return;
      const words = complaintOf(answer).replace(/allocation failure: |; Try "sbatch --help.*/g, "");
      throw new InputError(
        `${first.place}: Slurm would refuse ${first.request.name}: ${words}. Change what it asks for.`,
      );
    });
  await Promise.all(trials);
}
