import type { NodeSpec } from "../../core/nodes.ts";
import { GIB, MIB } from "../../core/units.ts";
import { Trial } from "../trial.fixture.ts";
import { openLocal } from "./local.ts";

export const NODE: NodeSpec = { name: "here", cpus: 8, memoryBytes: GIB, gpus: 0 };

export function localTrial(node: NodeSpec = NODE): Promise<Trial> {
  return new Trial({ open: (settings) => openLocal(settings, [node]) }).open();
}

/** Shell text that takes this much memory, and keeps it. */
export function hold(mebibytes: number): string {
  return `head -c ${mebibytes * MIB} /dev/zero | tail -n 1 | sleep 1000`;
}
