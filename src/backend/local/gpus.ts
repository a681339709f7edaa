import type { Launch } from "../../core/backend.ts";
import { InputError } from "../../core/errors.ts";
import type { NodeSpec } from "../../core/nodes.ts";

/** The GPUs that the caller was given, if it was told. CUDA reads up to the first invalid one. */
export function visibleGpus(): string[] | undefined {
  const listed = process.env.CUDA_VISIBLE_DEVICES?.split(",").map((device) => device.trim());
  const invalid = listed?.findIndex((device) => !/^(\d+|(GPU|MIG)-\S+)$/.test(device)) ?? -1;
  return invalid < 0 ? listed : listed?.slice(0, invalid);
}

/** Deals the machine's GPUs out to its nodes, and a node's to its attempts. */
export class GpuPool {
  readonly #devicesOfNode = new Map<string, string[]>();
  readonly #holders = new Map<string, number>();

  constructor(nodes: readonly NodeSpec[]) {
    const counted = nodes.filter((node) => node.gpus > 0 && Number.isFinite(node.gpus));
    const total = counted.reduce((sum, node) => sum + node.gpus, 0);
    const visible = visibleGpus();
    if (visible && visible.length < total) {
      throw new InputError(
        `CUDA_VISIBLE_DEVICES names ${visible.length} GPUs, but the capacity is ${total}. ` +
          "Lower --gpus, or unset that variable.",
      );
    }
    const devices = visible ?? Array.from({ length: total }, (_, index) => String(index));
    for (const node of counted) this.#devicesOfNode.set(node.name, devices.splice(0, node.gpus));
  }

  /** The least used devices of the attempt's nodes; nothing on a machine without GPUs. */
  choose(launch: Launch): string[] | undefined {
    if (this.#devicesOfNode.size === 0) return undefined;
    return launch.nodes
      .flatMap((node) => this.#devicesOfNode.get(node) ?? [])
      .sort((one, other) => (this.#holders.get(one) ?? 0) - (this.#holders.get(other) ?? 0))
      .slice(0, Math.ceil(launch.gpus));
  }

  /** Counts an attempt in, with 1, or out, with -1. */
  hold(devices: readonly string[] | undefined, change: 1 | -1): void {
    for (const device of devices ?? []) {
      this.#holders.set(device, (this.#holders.get(device) ?? 0) + change);
    }
  }
}
