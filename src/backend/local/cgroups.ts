import { accessSync, constants, existsSync, mkdirSync, rmdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { numberAfter, readSystemFile } from "./system-files.ts";

const FILES = {
  1: { limit: "memory.limit_in_bytes", events: "memory.oom_control", entrance: "tasks" },
  2: { limit: "memory.max", events: "memory.events", entrance: "cgroup.procs" },
} as const;

/** A cgroup under which we may make others with memory limits. */
export interface CgroupHome {
  readonly version: 1 | 2;
  readonly folder: string;
}

/** This process's cgroup for a controller, if it is mounted in the usual place under `root`. */
export function ownCgroup(controller: string, root = ""): CgroupHome | undefined {
  const lines = readSystemFile(`${root}/proc/self/cgroup`);
  const older = new RegExp(`^\\d+:(?:[^:]*,)?${controller}(?:,[^:]*)?:(.*)$`, "m").exec(lines);
  const path = (older ?? /^0::(.*)$/m.exec(lines))?.[1];
  if (path === undefined) return undefined;
  const mount = join(root, "/sys/fs/cgroup", older ? controller : "");
  // A container may have its own cgroup mounted as the top, and still be told the whole path.
  const folder = existsSync(join(mount, path)) ? join(mount, path) : mount;
  return { version: older ? 1 : 2, folder };
}

/** Any setting of FORESTALL_LIMITS does without cgroups. */
export function findCgroupHome(root = ""): CgroupHome | undefined {
  const own = process.env.FORESTALL_LIMITS ? undefined : ownCgroup("memory", root);
  if (!own) return undefined;
  const folder = own.version === 1 ? own.folder : delegatingFolder(own.folder);
  if (folder === undefined) return undefined;
  try {
    accessSync(join(folder, "cgroup.procs"), constants.W_OK);
    return { version: own.version, folder };
  } catch {
    return undefined;
  }
}

/**
 * Under version 2, only the top cgroup may hold both processes and limited children. Elsewhere
 * jobs go beside ours, unless that would let them out of limits that were set on ours.
 */
function delegatingFolder(own: string): string | undefined {
  const delegates = (folder: string): boolean =>
    /\bmemory\b/.test(readSystemFile(join(folder, "cgroup.subtree_control")));
  if (delegates(own)) return own;
  const isLimited = ["memory.max", "memory.high", "cpu.max", "cpuset.cpus"].some((name) =>
    /^\d/.test(readSystemFile(join(own, name))),
  );
  return !isLimited && delegates(dirname(own)) ? dirname(own) : undefined;
}

/** One attempt's cgroup, in which the kernel holds the memory limit exactly. */
export class Cgroup {
  /** A process joins by writing 0 to this file. */
  readonly entrance: string;
  readonly #folder: string;
  readonly #version: 1 | 2;

  constructor(home: CgroupHome, token: string) {
    this.#version = home.version;
    this.#folder = join(home.folder, `forestall-${token}`);
    this.entrance = join(this.#folder, FILES[home.version].entrance);
  }

  /** Whether it could be made, on a kernel that counts its memory kills. */
  create(limitBytes: number): boolean {
    try {
      mkdirSync(this.#folder, { recursive: true });
      const limit = String(Math.ceil(limitBytes));
      writeFileSync(join(this.#folder, FILES[this.#version].limit), limit);
      // With swap to spill into, a job over its limit would crawl instead of failing.
      const [swapFile, swapLimit] =
        this.#version === 1 ? ["memory.memsw.limit_in_bytes", limit] : ["memory.swap.max", "0"];
      const swapPath = join(this.#folder, swapFile);
      if (existsSync(swapPath)) writeFileSync(swapPath, swapLimit);
      if (this.memoryKills() >= 0) return true;
    } catch {
      // Samples hold the limit instead.
    }
    this.remove();
    return false;
  }

  memoryKills(): number {
    return numberAfter(
      "oom_kill ",
      readSystemFile(join(this.#folder, FILES[this.#version].events)),
    );
  }

  pids(): number[] {
    return readSystemFile(join(this.#folder, "cgroup.procs"))
      .split("\n")
      .map(Number)
      .filter(Boolean);
  }

  remove(): void {
    try {
      rmdirSync(this.#folder);
    } catch {
      // It was never made, or the job made cgroups of its own in it. Empty ones do no harm.
    }
  }
}
