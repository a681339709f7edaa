import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Dataset } from "./estimator.ts";
import type { Model, Recipe } from "./models.ts";

const WORKER = new URL("../../dist/learn/fit-worker.js", import.meta.url);

export interface FitRequest {
  readonly recipe: Recipe;
  readonly data: Dataset;
}

/**
 * What `fit` gives for each request, worked out on a thread that then ends and frees its memory.
 * The features move to that thread, and are empty here afterwards. It does not keep the process alive.
 */
export async function fitInBackground(requests: readonly FitRequest[]): Promise<Model[]> {
  if (requests.length === 0) return [];
  const transferList = [
    ...new Set(requests.map(({ data }) => data.features.buffer as ArrayBuffer)),
  ];
  const worker = new Worker(WORKER, { workerData: requests, transferList, execArgv: [] });
  const message = once(worker, "message");
  worker.unref();
  const [models] = await message;
  return models;
}
