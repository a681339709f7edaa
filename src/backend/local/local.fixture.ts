import type { NodeSpec } from "../../core/nodes.ts";
import { GIB, MIB } from "../../core/units.ts";
import { Trial } from "../trial.fixture.ts";
import { openLocal } from "./local.ts";
import { Records } from "./records.ts";

export const NODE: NodeSpec = { name: "here", cpus: 8, memoryBytes: GIB, gpus: 0 };

export function localTrial(node: NodeSpec = NODE): Promise<Trial> {
  return new Trial({ open: (settings) => openLocal(settings, [node]) }).open();
}

export function keeperOf(trial: Trial): number {
  const records = new Records(trial.recordsFolder);
  return records.read(records.names("keeper")[0], "keeper")?.pid as number;
}

/** Shell text that takes this much memory, and keeps it. */
export function hold(mebibytes: number): string {
  return `head -c ${mebibytes * MIB} /dev/zero | tail -n 1 | sleep 1000`;
}
