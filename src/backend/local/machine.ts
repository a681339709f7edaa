import { readdirSync } from "node:fs";
import { availableParallelism, hostname, totalmem } from "node:os";
import { join } from "node:path";
import type { NodeSpec } from "../../core/nodes.ts";
import { ownCgroup } from "./cgroups.ts";
import { visibleGpus } from "./gpus.ts";
import { readSystemFile } from "./system-files.ts";

/** What this process may use of the machine: less than all of it in a container or a Slurm job. */
export function thisMachine(): NodeSpec {
  return {
    name: hostname(),
    cpus: Math.min(availableParallelism(), cpuQuota()),
    memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    gpus: visibleGpus()?.length ?? gpuDeviceCount(),
  };
}

function cpuQuota(): number {
  const own = ownCgroup("cpu");
  if (!own) return Infinity;
  const names = own.version === 1 ? ["cpu.cfs_quota_us", "cpu.cfs_period_us"] : ["cpu.max"];
  const text = names.map((name) => readSystemFile(join(own.folder, name))).join(" ");
  const [quota, period] = text.split(/\s+/).map(Number);
  return quota > 0 ? Math.ceil(quota / period) : Infinity;
}

function gpuDeviceCount(): number {
  return readdirSync("/dev").filter((name) => /^nvidia\d+$/.test(name)).length;
}
