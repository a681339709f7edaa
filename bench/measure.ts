import { execFileSync, type SpawnSyncOptions, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export { sharedPath } from "../test/shared.ts";

export const MAIN: string = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

/** A path under bench/out, where benchmarks keep their inputs and results. */
export function outPath(name: string): string {
  const folder = fileURLToPath(new URL("out", import.meta.url));
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

/** Python with the peers, from the environment that FORESTALL_PEERS names or one made here. */
export function peerPython(): string {
  const prefix = process.env.FORESTALL_PEERS ?? outPath("peers");
  const packages = ["python=3.12", "pandas", "pyarrow", "scikit-learn", "lightgbm", "pytorch-cpu"];
  if (!existsSync(join(prefix, "bin/python"))) {
    execFileSync("micromamba", [
      "create",
      "-y",
      "-q",
      "-p",
      prefix,
      "-c",
      "conda-forge",
      ...packages,
    ]);
  }
  return join(prefix, "bin/python");
}

export interface Timing {
  wallSeconds: number;
  cpuSeconds: number;
  peakBytes: number;
  stdout: string;
}

/** Times a whole process with GNU time. It must succeed. */
export function timeCommand(command: string[], options: SpawnSyncOptions = {}): Timing {
  const record = outPath(`time-${process.pid}`);
  const began = performance.now();
  const ended = spawnSync("time", ["-f", "%U %S %M", "-o", record, ...command], {
    maxBuffer: 2 ** 30,
    ...options,
  });
  const wallSeconds = (performance.now() - began) / 1000;
  if (ended.status !== 0) {
    throw new Error(`${command.join(" ")} failed: ${ended.error ?? ended.stderr}`);
  }
  const [user, system, peakKib] = readFileSync(record, "utf8").split(" ").map(Number);
  const stdout = String(ended.stdout);
  return { wallSeconds, cpuSeconds: user + system, peakBytes: peakKib * 1024, stdout };
}

export function timeForestall(args: string[], options: SpawnSyncOptions = {}): Timing {
  return timeCommand([process.execPath, MAIN, ...args], options);
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
