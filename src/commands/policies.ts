import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../core/errors.ts";
import type { RemedyPolicy, SchedulePolicy } from "../core/policies.ts";
import { chooseName } from "../core/suggest.ts";
import { Engine } from "../engine/engine.ts";
import { LastForecaster } from "../forecast/last.ts";
import { joined } from "../remedy/joined.ts";
import { REMEDIES } from "../remedy/remedies.ts";
import { SCHEDULES } from "../schedule/schedules.ts";

export type { BudgetLimit } from "../engine/budget.ts";

export interface ScheduleOptions {
  /** The file of a trained agent, for the schedule `agent`. */
  readonly agent?: string;
}

export const SCHEDULE_NAMES: readonly string[] = [...Object.keys(SCHEDULES), "agent"];

/** A user's own policy is named by its file. */
const isFile = (name: string): boolean => /\.[cm]?[jt]s$/.test(name);

/** A built-in schedule by its name, or the default export of a user's file. */
export async function loadSchedule(
  name: string,
  { agent }: ScheduleOptions = {},
): Promise<SchedulePolicy> {
  if (name === "agent") return (await import("./train/agent-file.ts")).loadAgentSchedule(agent);
  if (isFile(name)) return loadPolicyFile<SchedulePolicy>("schedule", name);
  return SCHEDULES[chooseName("schedule", name, SCHEDULE_NAMES)];
}

/** One remedy, or several joined by `+`. Each is a built-in name or a user's file. */
export async function loadRemedy(names: string): Promise<RemedyPolicy> {
  const policies: RemedyPolicy[] = [];
  for (const name of isFile(names) && existsSync(names) ? [names] : new Set(names.split("+"))) {
    policies.push(
      isFile(name)
        ? await loadPolicyFile<RemedyPolicy>("remedy", name)
        : REMEDIES[chooseName("remedy", name.trim(), Object.keys(REMEDIES))],
    );
  }
  return joined(policies);
}

/**
 * Refuses a `--set` name that none of these policies takes, and a value that one cannot take.
 * A policy reads its parameters as it is made, so making each shows which it has.
 */
export function checkParameters(
  given: Readonly<Record<string, string>> | undefined,
  schedules: readonly SchedulePolicy[],
  remedies: readonly RemedyPolicy[],
): void {
  if (given === undefined || Object.keys(given).length === 0) return;
  const known = new Set<string>();
  const parameters = new Proxy(given, {
    get(values, name: string) {
      known.add(name);
      return values[name];
    },
  });
  const nodes = [{ name: "node", cpus: 1, memoryBytes: Infinity, gpus: 0 }];
  const abilities = new Set(["place", "suspend", "avoid", "amend"] as const);
  const pairs = [
    ...schedules.map((schedule) => ({ schedule })),
    ...remedies.map((remedy) => ({ remedy })),
  ];
  for (const pair of pairs) {
    new Engine({ nodes, abilities, parameters, forecaster: new LastForecaster(), ...pair });
  }
  for (const name of Object.keys(given)) {
    if (known.size === 0) throw new InputError(`--set ${name}: these policies take no parameters.`);
    chooseName("parameter", name, [...known].sort());
  }
}

async function loadPolicyFile<Policy>(kind: "schedule" | "remedy", path: string): Promise<Policy> {
  if (!existsSync(path)) throw new InputError(`${path}: there is no such file for a ${kind}.`);
  const { createJiti } = await import("jiti");
  const jiti = createJiti(import.meta.url, {
    fsCache: false,
    // The file may lie outside any project, and must get the Forestall that is running it.
    virtualModules: { forestall: await import("./policy-kit.ts") },
  });
  const policy = await jiti.import(resolve(path), { default: true }).catch((error: Error) => {
    throw new InputError(`${path} could not be loaded: ${error.message}`, { cause: error });
  });
  if (typeof policy !== "function") {
    throw new InputError(
      `${path}: its default export must be a function that makes a ${kind}. See docs/policies.md.`,
    );
  }
  return policy as Policy;
}
