import type { Launch } from "../../core/backend.ts";
import { InputError } from "../../core/errors.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import { type Api, statusOf } from "./api.ts";
import { QUEUE_LABEL } from "./labels.ts";
import { linesOfAttempt } from "./launcher.ts";
import { type Manifests, newJobName, settingsOf } from "./manifests.ts";

/** Beyond these, a mistake shows when its Job is made. */
const MOST_DRY_RUNS = 20;
/** The launcher and an attempt's lines are one argument, and Linux takes 128 KiB at most. */
const MOST_SCRIPT_BYTES = 125_000;
const ANYWHERE = { avoided: [], shunned: [], isCopy: false };

/** Names each job's queue as Kueue does, and has the cluster check each kind of Job. */
export async function fitToCluster(
  jobs: readonly JobSpec[],
  batchToken: string,
  manifests: Manifests,
  api: Api,
): Promise<JobSpec[]> {
  const fitted = jobs.map(withQueueLabel);
  const places = new Set<string>();
  const kinds = new Set<string>();
  for (const job of fitted) {
    // The jobs of one entry differ only in their variables.
    if (places.has(job.place)) continue;
    places.add(job.place);
    try {
      const launch = sampleLaunch(job, batchToken);
      refuseUnfit(launch);
      const kind = JSON.stringify([job.command.image, job.command.kubernetes, job.command.folder]);
      if (kinds.has(kind)) continue;
      const body = manifests.jobOf(newJobName(launch), [launch], ANYWHERE);
      if (kinds.add(kind).size <= MOST_DRY_RUNS) await dryRun(api, body);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${job.place}: ${job.key} cannot run on Kubernetes: ${error.message}`);
    }
  }
  return fitted;
}

function withQueueLabel(job: JobSpec): JobSpec {
  if (job.request.queue === "") return job;
  const settings = settingsOf(job);
  const labels = { [QUEUE_LABEL]: job.request.queue, ...settings.labels };
  return { ...job, command: { ...job.command, kubernetes: { ...settings, labels } } };
}

function sampleLaunch({ key, command, request }: JobSpec, batchToken: string): Launch {
  const attempt = { attempt: 0, token: `${batchToken}-0`, number: 1, clearsOutputs: true };
  return { ...request, ...attempt, key, command, nodes: [], shunnedNodes: [], logPath: "" };
}

function refuseUnfit(launch: Launch): void {
  if (launch.nodeCount > 1) throw new InputError('a pod has one node. Remove "nodes:".');
  if (/^SIG(INT|QUIT)$/.test(launch.command.warning?.signal ?? "")) {
    throw new InputError("INT and QUIT do not reach a job in a pod. Use a signal such as USR1.");
  }
  if (Buffer.byteLength(linesOfAttempt(launch).join("")) > MOST_SCRIPT_BYTES) {
    throw new InputError("its command and variables are too long together. Put them in a file.");
  }
}

async function dryRun(api: Api, body: unknown): Promise<void> {
  const query = { dryRun: "All", fieldValidation: "Strict" };
  await api.call({ method: "POST", path: api.pathOf("jobs"), query, body }).catch((error) => {
    if (isFinalRefusal(error)) throw new InputError(`the cluster says: ${error.message}`);
  });
}

/** Whether a Job would be refused again, however long we waited. */
export function isFinalRefusal(error: Error): boolean {
  const status = statusOf(error);
  if (status === 403) return !/quota/.test(error.message);
  return status === 400 || status === 404 || status === 413 || status === 422;
}
