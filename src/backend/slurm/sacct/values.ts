import { DAY, KIB, MINUTE } from "../../../core/units.ts";

const ZERO = 48;
const POINT = 46;
const DASH = 45;
const COLON = 58;
const LONGEST_VALUE = 24;
const UNIT_BYTES = new Float64Array(256).fill(NaN);
for (const [index, letter] of [..."KMGTP"].entries()) {
  UNIT_BYTES[letter.charCodeAt(0)] = UNIT_BYTES[letter.toLowerCase().charCodeAt(0)] =
    KIB ** (index + 1);
}

/** Reads `2-01:24:56`, `01:24:56` or `25:34.179`, which is minutes and seconds. Otherwise NaN. */
export function slurmSeconds(bytes: Uint8Array, start: number, end: number): number {
  if (end - start > LONGEST_VALUE) return NaN;
  let days = 0;
  let sixties = 0;
  let part = 0;
  let digits = 0;
  let colons = 0;
  let scale = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if ((byte - ZERO) >>> 0 <= 9) {
      part = part * 10 + byte - ZERO;
      scale *= 10;
      digits++;
    } else if (digits === 0 || scale > 0) {
      return NaN;
    } else if (byte === POINT) {
      scale = 1;
    } else {
      if (byte === COLON) sixties = (sixties + part) * MINUTE;
      else if (byte === DASH && colons === 0 && days === 0) days = part;
      else return NaN;
      if (byte === COLON) colons++;
      part = digits = 0;
    }
  }
  if (digits === 0 || colons === 0 || colons > 2 || (days > 0 && colons < 2)) return NaN;
  return days * DAY + sixties + (scale > 0 ? part / scale : part);
}

/** Reads `204K`, `1.50G`, or a bare number of bytes. K is 1024. Otherwise NaN. */
export function slurmBytes(bytes: Uint8Array, start: number, end: number): number {
  if (start === end || end - start > LONGEST_VALUE) return NaN;
  let value = 0;
  let scale = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if ((byte - ZERO) >>> 0 <= 9) {
      value = value * 10 + byte - ZERO;
      scale *= 10;
    } else if (byte === POINT && scale === 0 && at > start) {
      scale = 1;
    } else {
      const isUnit = at === end - 1 && at > start;
      return isUnit ? Math.round((value / (scale || 1)) * UNIT_BYTES[byte]) : NaN;
    }
  }
  return Math.round(value / (scale || 1));
}

function ofText(parse: typeof slurmBytes): (text: string) => number {
  return (text) => {
    const bytes = Buffer.from(text);
    return parse(bytes, 0, bytes.length);
  };
}

export const parseSlurmSeconds: (text: string) => number = ofText(slurmSeconds);
export const parseSlurmBytes: (text: string) => number = ofText(slurmBytes);

/** What a list of trackable resources holds. NaN is not listed. */
export interface Tres {
  readonly cpus: number;
  readonly memoryBytes: number;
  readonly gpus: number;
  readonly nodeCount: number;
}

/** Reads `cpu=4,mem=16G,node=1,gres/gpu=2`, and the `gpu:2` of older versions. */
export function parseTres(text: string): Tres {
  const amounts = new Map<string, string>();
  let typedGpus = NaN;
  for (const item of text.toLowerCase().split(",")) {
    const [name, amount = ""] = item.split("=");
    amounts.set(name, amount);
    // A total, where listed, repeats the counts by type: `gres/gpu=2,gres/gpu:a100=2`.
    const typed = /^(?:gres\/gpu:[^=]+=|gpu(?::[^:]+)?:)(\d+)$/.exec(item);
    if (typed) typedGpus = (typedGpus || 0) + Number(typed[1]);
  }
  const amountOf = (name: string): number => parseSlurmBytes(amounts.get(name) ?? "");
  return {
    cpus: amountOf("cpu"),
    memoryBytes: amountOf("mem"),
    gpus: amounts.has("gres/gpu") ? amountOf("gres/gpu") : typedGpus,
    nodeCount: amountOf("node"),
  };
}

/** Reads `3:0` or `0:9` as a shell would show it: the status, or 128 plus the signal. */
export function parseExitCode(text: string): number {
  const match = /^(\d{1,9}):(\d{1,3})(?::00)?$/.exec(text);
  if (!match) return /^\d{1,9}$/.test(text) ? Number(text) : NaN;
  const [status, signal] = [Number(match[1]), Number(match[2])];
  if (status > 0 || signal === 0) return status;
  return signal === OUT_OF_MEMORY_MARK ? KILLED : 128 + signal;
}

/** What Slurm puts in the place of a signal after a memory kill. */
const OUT_OF_MEMORY_MARK = 125;
const KILLED = 137;
