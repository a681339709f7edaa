import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Random } from "../../dist/core/random.js";
import type { Dataset } from "../../dist/learn/estimator.js";
import { fit, predict, type Recipe } from "../../dist/learn/models.js";
import { outPath, peerPython } from "../measure.ts";

export interface PeerResult {
  seconds: number;
  cpuSeconds: number;
  ourScore: number;
  peerScore: number;
  /** The mean absolute difference between the two sets of outputs. */
  meanGap: number;
}

/** A noisy number that depends on ten columns, through slopes, curves and products. */
export function signal(row: Float32Array, random: Random): number {
  const [a, b, c, d, e, f, g, h, i, j] = row;
  const value = a * b + Math.sin(2 * c) + d + 0.5 * e * f + Math.abs(g) - 0.8 + 0.3 * (h + i - j);
  for (const column of [3, 7]) if (random.chance(0.1)) row[column] = NaN;
  return value + random.normal();
}

export function askPeer(
  recipe: object,
  data: Dataset,
  files: Record<string, Float32Array>,
): PeerResult {
  const folder = outPath("estimators");
  mkdirSync(folder, { recursive: true });
  const all = { features: data.features, targets: data.targets, ...files };
  for (const [name, values] of Object.entries(all)) writeFileSync(join(folder, name), values);
  const script = fileURLToPath(new URL("peer.py", import.meta.url));
  const words = [script, folder, String(data.columns), JSON.stringify(recipe)];
  return JSON.parse(execFileSync(peerPython(), words, { encoding: "utf8" }));
}

/** Fits a recipe here and then in the peer, and scores both on rows that neither has seen. */
export function fitBoth(
  recipe: Recipe,
  data: Dataset,
  unseen: Dataset,
  peerRecipe: Recipe = recipe,
): { seconds: number; cpuSeconds: number; peer: PeerResult } {
  const [began, beganCpu] = [performance.now(), process.cpuUsage()];
  const model = fit(recipe, data);
  const seconds = (performance.now() - began) / 1000;
  const { user, system } = process.cpuUsage(beganCpu);

  const out = new Float64Array(model.outputs);
  const ours = new Float32Array(unseen.rows * model.outputs);
  for (let row = 0; row < unseen.rows; row++) {
    ours.set(predict(model, unseen.features.subarray(row * unseen.columns), out), row * out.length);
  }
  const files = { ours, "unseen-features": unseen.features, "unseen-targets": unseen.targets };
  return { seconds, cpuSeconds: (user + system) / 1e6, peer: askPeer(peerRecipe, data, files) };
}
