import { parentPort, workerData } from "node:worker_threads";
import { unpackHistory } from "./portable-history.ts";
import { type WorkerInput, workThrough } from "./trials.ts";

const input: WorkerInput = workerData;
parentPort?.postMessage(await workThrough(unpackHistory(input.history), input));
