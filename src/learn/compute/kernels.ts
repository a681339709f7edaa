import { readFileSync } from "node:fs";

/** The exports of ../assembly, where each is described. Their arrays are passed by address. */
export const KERNEL_NAMES = [
  "binRows",
  "logisticGradients",
  "softmaxNormalisers",
  "softmaxGradients",
  "quantileGradients",
  "findSplits",
  "partitionRows",
  "gatherPairs",
  "addToScores",
  "growForestTree",
  "multiply",
  "slopesToBias",
] as const;

export type KernelName = (typeof KERNEL_NAMES)[number];
export type Kernels = Readonly<Record<KernelName, (...values: number[]) => number>>;

let compiled: WebAssembly.Module | undefined;

export function kernelsOver(memory: WebAssembly.Memory): Kernels {
  compiled ??= new WebAssembly.Module(
    readFileSync(new URL("../../../dist/learn/kernels.wasm", import.meta.url)),
  );
  return new WebAssembly.Instance(compiled, { env: { memory } }).exports as Kernels;
}
