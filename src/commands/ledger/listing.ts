import type { JobSpec } from "../../core/job-spec.ts";
import { type JobId, JobState, jobRequest } from "../../core/jobs.ts";
import type { StoredSpec } from "../../journal/format.ts";
import type { Ledger } from "./ledger.ts";
import type { LedgerWriter } from "./writer.ts";

const DEFAULTS: JobSpec["request"] = jobRequest();
const FIELDS = Object.keys(DEFAULTS).filter(
  (field) => !["after", "gates", "extras"].includes(field),
);

function beyondDefaults(request: JobSpec["request"]): StoredSpec["request"] {
  const given: Record<string, unknown> = {};
  for (const field of FIELDS as (keyof JobSpec["request"])[]) {
    if (request[field] !== DEFAULTS[field]) given[field] = request[field];
  }
  return given;
}

/** The jobs of a sweep share one request, and go on doing so. */
function toStored(specs: readonly JobSpec[]): StoredSpec[] {
  let request: StoredSpec["request"] = {};
  return specs.map((spec, index) => {
    if (spec.request !== specs[index - 1]?.request) request = beyondDefaults(spec.request);
    return { ...spec, request };
  });
}

/** What a job does, as against what it asks for, which in a Slurm script is its `#SBATCH` lines. */
function workOf({ command: { run, env, shell, image } }: StoredSpec): string {
  const variables = Object.entries(env).sort(([one], [other]) => (one < other ? -1 : 1));
  return JSON.stringify([run.replace(/^#SBATCH.*\n/gm, "").trim(), variables, shell, image]);
}

/** The jobs, and all that have run on their results. */
export function withDependants({ view }: Ledger, jobs: readonly JobId[]): JobId[] {
  const found = new Set(jobs);
  const seenGates = new Set<number>();
  for (const job of found) {
    for (const gate of view.gatesOf(job)) {
      if (seenGates.has(gate)) continue;
      seenGates.add(gate);
      for (const dependant of view.jobsBehind(gate)) {
        if (view.jobs.state[dependant] !== JobState.cancelled) found.add(dependant);
      }
    }
  }
  return [...found];
}

export interface Changes {
  added: number;
  /** Jobs that run again because they, or something that they depend on, changed. */
  rerun: number;
  withdrawn: number;
}

/** Brings the batch into line with a jobs file as it is now. */
export function listJobs(writer: LedgerWriter, source: number, specs: readonly JobSpec[]): Changes {
  const { ledger } = writer;
  const knownCount = ledger.specs.length;
  const known = new Map<string, JobId>();
  for (const [job, { key }] of ledger.specs.entries()) {
    if (ledger.sourceOfJob[job] === source) known.set(key, job);
  }

  const edited: JobId[] = [];
  for (const spec of toStored(specs)) {
    const job = known.get(spec.key) ?? ledger.specs.length;
    const before: StoredSpec | undefined = ledger.specs[job];
    const wasWithdrawn = ledger.withdrawn.has(job);
    known.delete(spec.key);
    if (before !== undefined && !wasWithdrawn && isListedAs(before, spec)) continue;
    const isUndone = wasWithdrawn && ledger.view.jobs.state[job] !== JobState.completed;
    if (before !== undefined && (isUndone || workOf(before) !== workOf(spec))) edited.push(job);
    writer.record({ kind: "listed", job, source, spec });
  }

  const gone = [...known.values()].filter((job) => !ledger.withdrawn.has(job));
  if (gone.length > 0) writer.record({ kind: "withdrawn", jobs: gone });
  const reopened = withDependants(ledger, [
    ...edited,
    ...gatherersOfNew(ledger, knownCount),
  ]).filter((job) => job < knownCount);
  if (reopened.length > 0) writer.record({ kind: "reopened", jobs: reopened });
  const rerun = reopened.filter((job) => ledger.view.jobs.attemptCount[job] > 0).length;
  return { added: ledger.specs.length - knownCount, rerun, withdrawn: gone.length };
}

/**
 * The jobs whose results would lack the new ones'. A sweep that grew too is taken to work sample
 * by sample, so its old members stand.
 */
function gatherersOfNew(ledger: Ledger, knownCount: number): JobId[] {
  if (knownCount === 0) return [];
  const { jobs } = ledger.view;
  const added = [...ledger.specs.keys()].slice(knownCount);
  const grownNames = new Set(added.map((job) => jobs.name[job]));
  const gates = new Set(added.flatMap((job) => ledger.view.gatesOf(job)));
  return [...gates]
    .flatMap((gate) => ledger.view.jobsBehind(gate))
    .filter((job) => !grownNames.has(jobs.name[job]) && jobs.state[job] === JobState.completed);
}

/** A job that only moved in its file keeps what was learned of its size. */
function isListedAs(before: StoredSpec, spec: StoredSpec): boolean {
  return JSON.stringify({ ...before, place: "" }) === JSON.stringify({ ...spec, place: "" });
}
