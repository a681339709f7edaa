import { GIB } from "../../core/units.ts";
import type { Accounts } from "./account-limits.ts";
import type { Fields, Site } from "./site.ts";

/** Three nodes of 8 CPUs, 2 GPUs and 64G in the default partition `main`, as Slurm would describe them. */
export function siteWith(partition: Fields = {}, accounts: Partial<Accounts> = {}): Site {
  const node = { cpus: 8, memoryBytes: 64 * GIB, gpus: 2, partitions: ["main"] };
  return {
    config: { DefMemPerCPU: "1024" },
    partitions: [{ PartitionName: "main", Default: "YES", MaxTime: "UNLIMITED", ...partition }],
    nodes: ["n1", "n2", "n3"].map((name) => ({ name, ...node })),
    accounts: { defaultAccount: "lab", associations: [], qosList: [], ...accounts },
    arraySize: 1001,
    mostArrayTasks: 1001,
    hasAccounting: true,
    memorySeconds: 300,
    messageSeconds: 10,
    beatSeconds: 60,
  };
}
