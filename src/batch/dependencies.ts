import { InputError } from "../core/errors.ts";
import type { JobSpec } from "../core/job-spec.ts";
import { closestName } from "../core/suggest.ts";
import { fillVariables, keyMaker, parseSelection, type Selection } from "./job-keys.ts";

/** A job whose `after` is still as it was written. */
export type DraftJob = { -readonly [Key in keyof JobSpec]: JobSpec[Key] };

const CYCLE_STEPS_SHOWN = 8;

/**
 * Turns each `after` into gates. Every named job is a member of the gate of its name, and a
 * selection such as `align[sample=a]` gets a gate of its own once some job waits for it.
 */
export function linkDependencies(jobs: DraftJob[], placeOfAfter: (job: DraftJob) => string): void {
  const waiting = jobs.filter((job) => job.after.length > 0);
  if (waiting.length === 0) return;
  const members = new Map<string, DraftJob[]>();
  for (const job of jobs) for (const gate of job.gates) addTo(members, gate, job);

  const selectable = new Set<string>();
  const select = ({ name, variables }: Selection, job: DraftJob, values: string[]): string => {
    const keyOf = keyMaker(name, variables);
    const kind = keyOf(variables);
    if (!selectable.has(kind)) {
      selectable.add(kind);
      for (const member of members.get(name) ?? []) {
        const { env } = member.command;
        if (!variables.every((variable) => Object.hasOwn(env, variable))) continue;
        addTo(members, keyOf(variables.map((variable) => env[variable])), member);
      }
    }
    const gate = keyOf(values);
    if (members.has(gate)) return gate;
    throw new InputError(`${placeOfAfter(job)}: there is no job ${gate}. Check its each values.`);
  };

  const names = new Set(members.keys());
  const gateOf = (written: string, job: DraftJob): string => {
    if (names.has(written)) return written;
    const selection = parseSelection(written);
    if (!selection || !names.has(selection.name)) {
      const closest = closestName(selection?.name ?? written, names);
      const fix = closest ? `Did you mean "${closest}"?` : "List names as [one, other].";
      throw new InputError(`${placeOfAfter(job)}: there is no job "${written}". ${fix}`);
    }
    const refuse = (name: string): never => {
      throw new InputError(`${placeOfAfter(job)}: this job has no $${name}. Add it to its each.`);
    };
    const values = selection.values.map((value) => fillVariables(value, job.command.env, refuse));
    return select(selection, job, values);
  };

  for (const job of waiting) job.after = [...new Set(job.after.map((name) => gateOf(name, job)))];
  for (const gate of new Set(waiting.flatMap((job) => job.after))) {
    if (names.has(gate)) continue;
    for (const member of members.get(gate) ?? []) member.gates = [...member.gates, gate];
  }
  refuseCycles(waiting, members, placeOfAfter);
}

function addTo(members: Map<string, DraftJob[]>, gate: string, job: DraftJob): void {
  const known = members.get(gate);
  if (known) known.push(job);
  else members.set(gate, [job]);
}

/** A depth-first walk with a stack of its own, since a chain may be 100,000 jobs long. */
function refuseCycles(
  waiting: readonly DraftJob[],
  members: ReadonlyMap<string, readonly DraftJob[]>,
  placeOfAfter: (job: DraftJob) => string,
): void {
  type Step = DraftJob | string;
  const isOnPath = new Map<Step, boolean>();
  const path: { step: Step; next: readonly Step[]; at: number }[] = [
    { step: "", next: waiting, at: 0 },
  ];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const step = top.next[top.at++];
    if (step === undefined) {
      isOnPath.set(top.step, false);
      path.pop();
    } else if (isOnPath.get(step)) {
      const steps = path.map((frame) => frame.step);
      const cycle = steps.slice(steps.indexOf(step)).filter((one) => typeof one !== "string");
      const keys = cycle.slice(0, CYCLE_STEPS_SHOWN).map((job) => job.key);
      if (cycle.length > CYCLE_STEPS_SHOWN) keys.push("...");
      throw new InputError(
        `${placeOfAfter(cycle[0])}: these jobs wait for each other in a cycle: ` +
          `${[...keys, cycle[0].key].join(" -> ")}. Remove one of them from an "after".`,
      );
    } else if (!isOnPath.has(step)) {
      isOnPath.set(step, true);
      const next = typeof step === "string" ? (members.get(step) ?? []) : step.after;
      path.push({ step, next, at: 0 });
    }
  }
}
