import { parseSlurmBytes } from "../../backend/slurm/sacct/values.ts";

export interface MemoryRequest {
  /** 0 is unknown. */
  readonly bytes: number;
  readonly per: "cpu" | "node" | "job";
}

/** Reads ReqMem: `2500Mc` and `4Gn` up to Slurm 20.11, `4G` since. Gives null for other text. */
export function parseMemoryRequest(text: string): MemoryRequest | null {
  if (/^(|0\?|unknown|none|n\/a|invalid|.*\+)$/i.test(text)) return { bytes: 0, per: "job" };
  const match = /^(\d+(?:[.,]\d+)?) ?([KMGTP]?)(?:i?B)?([cn?]?)$/i.exec(text);
  if (!match) return null;
  const [, amount, unit, per] = match;
  const bytes = parseSlurmBytes(amount.replace(",", ".") + (unit || "M")) || 0;
  return { bytes, per: /c/i.test(per) ? "cpu" : /n/i.test(per) ? "node" : "job" };
}
