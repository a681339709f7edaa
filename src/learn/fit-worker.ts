import { parentPort, workerData } from "node:worker_threads";
import type { FitRequest } from "./background.ts";
import { fit } from "./models.ts";

parentPort?.postMessage((workerData as FitRequest[]).map(({ recipe, data }) => fit(recipe, data)));
