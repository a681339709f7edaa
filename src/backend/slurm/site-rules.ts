import { MIB } from "../../core/units.ts";
import type { Limits } from "./account-limits.ts";
import { parseLimit } from "./option-values.ts";
import type { Placement } from "./settings.ts";
import type { Fields, Site, SiteNode } from "./site.ts";

export interface Ceiling {
  readonly most: number;
  /** Who sets it: a partition, a QOS or an account, and which. */
  readonly field: keyof Placement;
  readonly name: string;
}

/** What the site gives and allows a job in one placement. */
export interface Rules {
  /** Empty if the job may go to several, or if the site chooses. */
  readonly partition: string;
  readonly nodes: readonly SiteNode[];
  readonly largestMemoryBytes: number;
  readonly defaultMemory?: { readonly option: "mem" | "mem-per-cpu"; readonly bytes: number };
  readonly defaultLimitSeconds: number;
  readonly ceilings: { readonly [Limit in keyof Limits]-?: Ceiling };
}

type Source = Omit<Ceiling, "most"> & { readonly limits?: Limits };

const NO_CEILING: Ceiling = { most: Infinity, field: "account", name: "" };

const megabytes = (text: string | undefined): number => Number(text) * MIB || 0;
const seconds = (text: string = ""): number => (/^\d/.test(text) ? parseLimit(text) : 0);

function lower(one: Ceiling, other: Ceiling): Ceiling {
  return other.most < one.most ? other : one;
}

function defaultMemoryIn(fields: Fields | undefined): Rules["defaultMemory"] {
  const [perCpu, perNode] = [megabytes(fields?.DefMemPerCPU), megabytes(fields?.DefMemPerNode)];
  if (perCpu > 0) return { option: "mem-per-cpu", bytes: perCpu };
  return perNode > 0 ? { option: "mem", bytes: perNode } : undefined;
}

const known = new WeakMap<Site, Map<string, Rules>>();

/** The same object for the same placement. */
export function rulesFor(site: Site, placement: Placement): Rules {
  const byPlacement = known.get(site) ?? new Map<string, Rules>();
  const key = JSON.stringify(placement);
  const rules = byPlacement.get(key) ?? workOutRules(site, placement);
  known.set(site, byPlacement.set(key, rules));
  return rules;
}

function workOutRules(site: Site, placement: Placement): Rules {
  // A site's plug-in may route a job by its size, so the defaults' limits need not be the job's.
  const isRouted = !/^(\(null\))?$/.test(site.config.JobSubmitPlugins ?? "");
  const named = placement.partition.split(",");
  const partitions = site.partitions.filter((fields) =>
    placement.partition
      ? named.includes(fields.PartitionName ?? "")
      : isRouted || fields.Default === "YES",
  );
  const names = partitions.map((fields) => fields.PartitionName ?? "");
  const [only, partition] = partitions.length === 1 ? [partitions[0], names[0]] : [undefined, ""];

  const { defaultAccount, associations, qosList } = site.accounts;
  const account = placement.account.toLowerCase() || defaultAccount;
  const ofAccount = associations.filter((association) => association.account === account);
  const association =
    ofAccount.find((found) => found.partition === partition) ??
    ofAccount.find((found) => found.partition === "");
  const qosName = placement.qos.toLowerCase() || (isRouted ? "" : (association?.defaultQos ?? ""));
  const [partitionQos, qos] = [only?.QoS, qosName].map((name) =>
    qosList.find((found) => found.name === name),
  );

  // Of these, Slurm applies the first that sets a limit, even if a later one is lower.
  const sources: Source[] = [
    { field: "partition", name: partition, limits: partitionQos },
    { field: "qos", name: qosName, limits: qos },
  ];
  if (qos?.flags.includes("OverPartQOS")) sources.reverse();
  sources.push({ field: "account", name: account, limits: association });
  const accounted = (limit: keyof Limits): Ceiling => {
    const source = sources.find(({ limits }) => limits?.[limit] !== undefined);
    return { ...NO_CEILING, ...source, most: source?.limits?.[limit] ?? Infinity };
  };
  const ofPartitions = (read: (fields: Fields) => number): Ceiling => ({
    most: Math.max(0, ...partitions.map((fields) => read(fields) || Infinity)) || Infinity,
    field: "partition",
    name: names.join(","),
  });
  const mayOverrun = [qos, partitionQos].some((one) => one?.flags.includes("PartitionTimeLimit"));
  const nodes = site.nodes.filter((node) => node.partitions.some((name) => names.includes(name)));

  return {
    partition,
    nodes,
    largestMemoryBytes:
      nodes.reduce((most, node) => Math.max(most, node.memoryBytes), 0) || Infinity,
    defaultMemory: only && (defaultMemoryIn(only) ?? defaultMemoryIn(site.config)),
    defaultLimitSeconds: seconds(only?.DefaultTime),
    ceilings: {
      queuedJobs: accounted("queuedJobs"),
      runningJobs: accounted("runningJobs"),
      memoryBytes: accounted("memoryBytes"),
      limitSeconds: lower(
        accounted("limitSeconds"),
        mayOverrun ? NO_CEILING : ofPartitions((fields) => seconds(fields.MaxTime)),
      ),
      memoryPerNodeBytes: lower(
        accounted("memoryPerNodeBytes"),
        ofPartitions((fields) => megabytes(fields.MaxMemPerNode ?? site.config.MaxMemPerNode)),
      ),
    },
  };
}
