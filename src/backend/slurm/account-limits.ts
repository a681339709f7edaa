import { userInfo } from "node:os";
import { callSlurm, type Environment, rowsOf } from "./commands.ts";
import { parseLimit, parseMemory } from "./option-values.ts";

/** What an association or a QOS allows. A limit that it does not set is left out. */
export interface Limits {
  readonly queuedJobs?: number;
  readonly runningJobs?: number;
  readonly limitSeconds?: number;
  readonly memoryBytes?: number;
  readonly memoryPerNodeBytes?: number;
}

export interface Association extends Limits {
  readonly account: string;
  readonly partition: string;
  readonly defaultQos: string;
}

export interface Qos extends Limits {
  readonly name: string;
  readonly flags: readonly string[];
}

export interface Accounts {
  readonly defaultAccount: string;
  readonly associations: readonly Association[];
  readonly qosList: readonly Qos[];
}

const TIMEOUT_SECONDS = 20;
const SIZE_FIELDS = "MaxWall,MaxTRES,MaxTRESPerNode";

function memoryIn(resources: string): number | undefined {
  const size = /(?:^|,)mem=([^,]+)/.exec(resources)?.[1];
  return size === undefined ? size : parseMemory(size);
}

function limitsIn([wall, perJob, perNode, running, ...queued]: readonly string[]): Limits {
  const caps = queued.filter(Boolean).map(Number);
  return {
    queuedJobs: caps.length > 0 ? Math.min(...caps) : undefined,
    runningJobs: running ? Number(running) : undefined,
    limitSeconds: wall ? parseLimit(wall) : undefined,
    memoryBytes: memoryIn(perJob),
    memoryPerNodeBytes: memoryIn(perNode),
  };
}

/** A site may hide its limits, or its database may be down. Refusals then teach them. */
export async function readAccounts(
  config: Readonly<Record<string, string | undefined>>,
  env: Environment,
): Promise<Accounts> {
  const show = async (...query: string[]): Promise<string[][]> => {
    if (!config.AccountingStorageEnforce?.includes("limits")) return [];
    const args = ["--noheader", "--parsable", "show", ...query];
    const answer = await callSlurm("sacctmgr", args, { env, timeoutSeconds: TIMEOUT_SECONDS });
    return answer.isOk ? rowsOf(answer.stdout) : [];
  };
  const user = userInfo().username;
  const [users, associations, qosList] = await Promise.all([
    show("user", user, "format=DefaultAccount"),
    show(
      "assoc",
      `user=${user}`,
      `cluster=${config.ClusterName}`,
      `format=Account,Partition,DefaultQOS,QOS,${SIZE_FIELDS},MaxJobs,MaxSubmit,GrpSubmit`,
    ),
    show("qos", `format=Name,Flags,${SIZE_FIELDS},MaxJobsPU,MaxSubmitPU,MaxSubmitPA,GrpSubmit`),
  ]);
  return {
    defaultAccount: users[0]?.[0] ?? "",
    associations: associations.map(([account, partition, defaultQos, allowed, ...limits]) => ({
      account,
      partition,
      defaultQos: defaultQos || (allowed.includes(",") ? "normal" : allowed),
      ...limitsIn(limits),
    })),
    qosList: qosList.map(([name, flags, ...limits]) => ({
      name,
      flags: flags.split(","),
      ...limitsIn(limits),
    })),
  };
}
