import { setTimeout as sleep } from "node:timers/promises";
import type { NodeSpec } from "../../core/nodes.ts";
import { MIB, MINUTE } from "../../core/units.ts";
import { type Accounts, readAccounts } from "./account-limits.ts";
import {
  askSlurm,
  callSlurm,
  type Environment,
  isUnanswered,
  outputOf,
  rowsOf,
} from "./commands.ts";
import { gpusInGres } from "./option-values.ts";

/** Settings as `scontrol show` names them. */
export type Fields = Readonly<Record<string, string | undefined>>;

export interface SiteNode extends NodeSpec {
  readonly partitions: string[];
}

/** What the cluster says of itself and of this user, read once. */
export interface Site {
  readonly config: Fields;
  readonly partitions: readonly Fields[];
  readonly nodes: readonly SiteNode[];
  readonly accounts: Accounts;
  /** Array indexes stay below this. It is 1 where arrays are switched off. */
  readonly arraySize: number;
  readonly mostArrayTasks: number;
  readonly hasAccounting: boolean;
  /** How long the controller remembers a job that has ended. */
  readonly memorySeconds: number;
  /** How long a request that timed out may still lie with the controller. */
  readonly messageSeconds: number;
  /** How often a running job shows that it lives: a few times before Slurm gives up its node. */
  readonly beatSeconds: number;
}

const RESTART_SECONDS = 10 * MINUTE;
const RETRY_MS = 5000;

function fieldsIn(text: string, pattern: RegExp): Fields {
  return Object.fromEntries([...text.matchAll(pattern)].map(([, name, value]) => [name, value]));
}

async function readConfig(env: Environment, say: (message: string) => void): Promise<Fields> {
  const deadline = Date.now() + RESTART_SECONDS * 1000;
  let answer = await callSlurm("scontrol", ["show", "config"], { env });
  if (isUnanswered(answer)) say("Slurm's controller does not answer. Waiting for it.");
  while (isUnanswered(answer) && Date.now() < deadline) {
    await sleep(RETRY_MS);
    answer = await callSlurm("scontrol", ["show", "config"], { env });
  }
  return fieldsIn(outputOf("scontrol", answer), /^(\w+) *= (.*)$/gm);
}

async function readNodes(env: Environment): Promise<SiteNode[]> {
  const args = ["--all", "--Node", "--noheader", "--format=%N|%R|%c|%m|%G"];
  const listing = await askSlurm("sinfo", args, { env });
  const nodes = new Map<string, SiteNode>();
  for (const [name, partition, cpus, megabytes, gres] of rowsOf(listing)) {
    const node = nodes.get(name) ?? {
      name,
      cpus: Number.parseInt(cpus, 10),
      memoryBytes: Number.parseInt(megabytes, 10) * MIB,
      gpus: gpusInGres(gres),
      partitions: [],
    };
    node.partitions.push(partition);
    nodes.set(name, node);
  }
  return [...nodes.values()];
}

export async function readSite(env: Environment, say: (message: string) => void): Promise<Site> {
  const config = await readConfig(env, say);
  const [partitionLines, nodes, accounts] = await Promise.all([
    askSlurm("scontrol", ["--all", "--oneliner", "show", "partition"], { env }),
    readNodes(env),
    readAccounts(config, env),
  ]);
  const arraySize = Math.max(1, Number(config.MaxArraySize));
  const taskCap = /max_array_tasks=(\d+)/.exec(config.SchedulerParameters ?? "")?.[1];
  const secondsOf = (name: string): number => Number.parseInt(config[name] ?? "0", 10);
  return {
    config,
    partitions: partitionLines
      .trim()
      .split("\n")
      .map((line) => fieldsIn(line, /(\w+)=(\S*)/g)),
    nodes,
    accounts,
    arraySize,
    mostArrayTasks: Math.min(arraySize, Number(taskCap ?? Infinity)),
    hasAccounting: /slurmdbd/.test(config.AccountingStorageType ?? ""),
    memorySeconds: secondsOf("MinJobAge") || Infinity,
    messageSeconds: secondsOf("MessageTimeout"),
    beatSeconds: Math.round(Math.min(MINUTE, Math.max(4, secondsOf("SlurmdTimeout") / 5))),
  };
}
