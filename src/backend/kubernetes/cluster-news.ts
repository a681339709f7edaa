import type { CoreV1Event, V1Node, V1Pod } from "@kubernetes/client-node";
import { visibleNodes } from "./access.ts";
import type { Api } from "./api.ts";
import type { ClusterJob } from "./cluster-job.ts";
import { creationObstacle, type Obstacle, podObstacle, promisesNodes } from "./obstacles.ts";

/** Every pod has these, and they tell nothing that its status does not. */
const ROUTINE = ["Scheduled", "Pulling", "Pulled", "Created", "Started", "SuccessfulCreate"];
export const EVENT_SELECTOR: string = ROUTINE.map((reason) => `reason!=${reason}`).join(",");

const NEW_NODES_MS = 15 * 60_000;
const NODES_STALE_MS = 120_000;

/** What only events and nodes tell: why a pod is not made, or does not start. */
export class ClusterNews {
  nodes: readonly V1Node[] = [];
  readonly #api: Api;
  readonly #batchToken: string;
  /** The last warning about each of the batch's objects, by name. */
  readonly #warnings = new Map<string, CoreV1Event>();
  #promisedAtMs = -Infinity;
  #nodesAtMs = -Infinity;

  constructor(api: Api, batchToken: string) {
    this.#api = api;
    this.#batchToken = batchToken;
  }

  async refreshNodes(): Promise<void> {
    this.#nodesAtMs = performance.now();
    this.nodes = await visibleNodes(this.#api);
  }

  see(event: CoreV1Event, isGone: boolean): void {
    const { name = "" } = event.involvedObject;
    if (!name.includes(this.#batchToken)) return;
    if (isGone) {
      if (this.#warnings.get(name)?.metadata.uid === event.metadata.uid)
        this.#warnings.delete(name);
    } else if (promisesNodes(event)) this.#promisedAtMs = performance.now();
    else if (event.type === "Warning") this.#warnings.set(name, event);
  }

  /** Why some of a Job's pods have not been made. */
  creationObstacle({ record }: ClusterJob): Obstacle | undefined {
    const warning = this.#warnings.get(record.name);
    return warning?.reason === "FailedCreate" ? creationObstacle(warning.message ?? "") : undefined;
  }

  podObstacle(pod: V1Pod): Obstacle | undefined {
    const nowMs = performance.now();
    const obstacle = podObstacle(pod, {
      warning: this.#warnings.get(pod.metadata?.name ?? ""),
      nodes: this.nodes,
      expectsNodes: nowMs - this.#promisedAtMs < NEW_NODES_MS,
    });
    const restsOnNodes = obstacle && obstacle.patience < Infinity && this.nodes.length > 0;
    if (restsOnNodes && nowMs - this.#nodesAtMs > NODES_STALE_MS) void this.refreshNodes();
    return obstacle;
  }
}
